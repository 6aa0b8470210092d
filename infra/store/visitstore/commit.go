package visitstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// JournalPosition implements visit.Sink.
func (s *Store) JournalPosition(ctx context.Context, journalID string) (int64, error) {
	return JournalPosition(s.Read(ctx), journalID)
}

// JournalPosition returns how far a journal has been stored, as a transaction sees it.
func JournalPosition(q *gorm.DB, journalID string) (position int64, err error) {
	err = q.Raw("SELECT position FROM journals WHERE id = ?", journalID).Scan(&position).Error
	return position, err
}

// CommitVisits implements visit.Sink.
func (s *Store) CommitVisits(ctx context.Context, batch visit.Batch) error {
	s.committing.Lock()
	defer s.committing.Unlock()
	if err := s.Write(ctx, func(t *db.Tx) error { return s.commitVisits(t, batch) }); err != nil {
		s.texts = knownTexts{} // the database may have failed over to a copy that lacks some
		return fmt.Errorf("storing %d visits: %w", len(batch.Records), err)
	}
	return nil
}

func (s *Store) commitVisits(t *db.Tx, batch visit.Batch) error {
	records := batch.Records
	last, err := t.Advance("visits", len(records))
	if err != nil {
		return err
	}
	first := visit.ID(last) - visit.ID(len(records)) + 1
	if err := moveJournal(t, batch); err != nil {
		return err
	}
	if records, err = withoutDeletedWorkspaces(t, records); err != nil {
		return err
	}
	return db.InOrder(
		func() error { return s.insertVisits(t, first, records) },
		func() error { return noteQuarters(t, first, records) },
		func() error { return s.trackClicks(t, first, records) },
		func() error { return s.queueEvents(t, first, records) },
		// Last, because a click on a capped link and an edit of tags wait for these rows.
		func() error { return countClicks(t, records) },
		func() error { return noteDays(t, first, records) },
	)
}

// moveJournal fails if the batch was committed before, by a try whose answer was lost.
func moveJournal(t *db.Tx, batch visit.Batch) error {
	moved := t.Exec(`
		INSERT INTO journals (id, position) VALUES (?, ?)
		ON CONFLICT (id) DO UPDATE SET position = excluded.position WHERE journals.position = ?`,
		batch.JournalID, batch.To, batch.From)
	if moved.Error == nil && moved.RowsAffected == 0 {
		return errors.New("the journal's stored position has moved")
	}
	return moved.Error
}

// textColumns are the short texts of a visit, which stand in its row.
var textColumns = []struct {
	name  string
	field func(*visit.Facts) *string
}{
	{"kind", func(f *visit.Facts) *string { return (*string)(&f.Kind) }},
	{"platform", func(f *visit.Facts) *string { return (*string)(&f.Platform) }},
	{"os", func(f *visit.Facts) *string { return &f.OS }},
	{"browser", func(f *visit.Facts) *string { return &f.Browser }},
	{"in_app", func(f *visit.Facts) *string { return &f.InApp }},
	{"country", func(f *visit.Facts) *string { return &f.Country }},
	{"region", func(f *visit.Facts) *string { return &f.Region }},
	{"city", func(f *visit.Facts) *string { return &f.City }},
	{"language", func(f *visit.Facts) *string { return &f.Language }},
	{"variant", func(f *visit.Facts) *string { return &f.Variant }},
	{"utm_source", func(f *visit.Facts) *string { return &f.UTM.Source }},
	{"utm_medium", func(f *visit.Facts) *string { return &f.UTM.Medium }},
	{"utm_campaign", func(f *visit.Facts) *string { return &f.UTM.Campaign }},
	{"utm_term", func(f *visit.Facts) *string { return &f.UTM.Term }},
	{"utm_content", func(f *visit.Facts) *string { return &f.UTM.Content }},
	{"click_id", func(f *visit.Facts) *string { return &f.ClickID }},
	{"shared_by", func(f *visit.Facts) *string { return &f.SharedBy }},
	{"params", func(f *visit.Facts) *string { return (*string)(&f.Params) }},
}

// insertVisits stores the records under ids that count up from first.
func (s *Store) insertVisits(t *db.Tx, first visit.ID, records []visit.Record) error {
	texts, err := s.texts.storeTexts(t, records)
	if err != nil {
		return err
	}
	suspects, err := markSuspects(t, first, records)
	if err != nil {
		return err
	}
	newOnLink, err := countedByFirstRelease(t, records)
	if err != nil {
		return err
	}
	rows := db.Into("visits", len(records)).
		Number("id", func(i int) int64 { return int64(first) + int64(i) }).
		Number("workspace_id", func(i int) int64 { return int64(records[i].WorkspaceID) }).
		Number("link_id", func(i int) int64 { return int64(records[i].LinkID) }).
		Number("at", func(i int) int64 { return records[i].At.UnixMilli() }).
		Number("day", func(i int) int64 { return int64(records[i].Day()) }).
		Number("destination_id", func(i int) int64 { return texts[i].destination.id }).
		Number("referrer_id", func(i int) int64 { return texts[i].referrer.id }).
		Number("user_agent_id", func(i int) int64 { return texts[i].userAgent.id }).
		Flag("bot", func(i int) bool { return records[i].Bot }).
		Flag("qr", func(i int) bool { return records[i].QR }).
		OptionalText("suspect", func(i int) string { return suspects[i] }).
		OptionalText("referrer_site", func(i int) string { return texts[i].referrer.site() })
	db.Add(rows, "visitor", "bigint", func(i int) *int64 {
		if _, counted := newOnLink[i]; counted || !records[i].IsClick() {
			return nil
		}
		return new(int64(records[i].Visitor))
	})
	if len(newOnLink) > 0 {
		rows.Number("new_on_link", func(i int) int64 { return newOnLink[i] })
	}
	for _, column := range textColumns {
		rows.OptionalText(column.name, func(i int) string { return *column.field(&records[i].Facts) })
	}
	return t.InsertRows(rows)
}

// quarterOf returns the start of a time's quarter of an hour, in the seconds of visit_quarters.
func quarterOf(at time.Time) int64 {
	return at.Truncate(stats.Quarter).Unix()
}

func noteQuarters(t *db.Tx, first visit.ID, records []visit.Record) error {
	quarters := map[int64]idRange{}
	for i := range records {
		start, id := quarterOf(records[i].At), first+visit.ID(i)
		ids, seen := quarters[start]
		if !seen {
			ids.first = id
		}
		quarters[start] = idRange{ids.first, id}
	}
	starts := db.NumbersOf(quarters)
	return t.InsertRows(db.Into("visit_quarters", len(starts)).
		Number("start", func(i int) int64 { return starts[i] }).
		Number("first_id", func(i int) int64 { return int64(quarters[starts[i]].first) }).
		Number("last_id", func(i int) int64 { return int64(quarters[starts[i]].last) }).
		Ending("ON CONFLICT (start) DO UPDATE SET last_id = excluded.last_id"))
}

func countClicks(t *db.Tx, records []visit.Record) error {
	type count struct{ workspace, clicks int64 }
	counts := map[link.ID]count{}
	for i := range records {
		if record := &records[i]; record.IsClick() {
			counts[record.LinkID] = count{int64(record.WorkspaceID), counts[record.LinkID].clicks + 1}
		}
	}
	ids := db.NumbersOf(counts)
	return t.InsertRows(db.Into("link_counts", len(ids)).
		Number("link_id", func(i int) int64 { return ids[i] }).
		Number("workspace_id", func(i int) int64 { return counts[link.ID(ids[i])].workspace }).
		Number("clicks", func(i int) int64 { return counts[link.ID(ids[i])].clicks }).
		Ending("ON CONFLICT (link_id) DO UPDATE SET clicks = link_counts.clicks + excluded.clicks"))
}

// withoutDeletedWorkspaces drops the visits that outlasted their workspace in a journal.
// The caller holds the visits counter.
func withoutDeletedWorkspaces(t *db.Tx, records []visit.Record) ([]visit.Record, error) {
	visited := map[account.WorkspaceID]struct{}{}
	for i := range records {
		visited[records[i].WorkspaceID] = struct{}{}
	}
	var deleted []account.WorkspaceID
	err := t.Table("workspaces").Where("deleted").Where(t.Conn.In("id", db.NumbersOf(visited))).Pluck("id", &deleted).Error
	if len(deleted) == 0 {
		return records, err
	}
	return slices.DeleteFunc(slices.Clone(records), func(r visit.Record) bool { return slices.Contains(deleted, r.WorkspaceID) }), err
}
