package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
)

// JournalPosition implements visit.Sink.
func (s *Store) JournalPosition(ctx context.Context, journalID string) (int64, error) {
	return journalPosition(s.read(ctx), journalID)
}

func journalPosition(db *gorm.DB, journalID string) (position int64, err error) {
	err = db.Raw("SELECT position FROM journals WHERE id = ?", journalID).Scan(&position).Error
	return position, err
}

// CommitVisits implements visit.Sink.
func (s *Store) CommitVisits(ctx context.Context, batch visit.Batch) error {
	if err := s.write(ctx, func(t *tx) error { return t.commitVisits(batch) }); err != nil {
		return fmt.Errorf("storing %d visits: %w", len(batch.Records), err)
	}
	return nil
}

func (t *tx) commitVisits(batch visit.Batch) error {
	records := batch.Records
	last, err := t.advance("visits", len(records))
	if err != nil {
		return err
	}
	first := visit.ID(last) - visit.ID(len(records)) + 1
	if err := t.moveJournal(batch); err != nil {
		return err
	}
	if records, err = t.withoutDeletedWorkspaces(records); err != nil {
		return err
	}
	return inOrder(
		func() error { return t.insertVisits(first, records) },
		func() error { return t.noteQuarters(first, records) },
		func() error { return t.queueVisitEvents(first, records) },
		// Last, because a click on a capped link waits for these rows.
		func() error { return t.countClicks(records) },
	)
}

// moveJournal fails if the batch was committed before, by a try whose answer was lost.
func (t *tx) moveJournal(batch visit.Batch) error {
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
	{"language", func(f *visit.Facts) *string { return &f.Language }},
	{"variant", func(f *visit.Facts) *string { return &f.Variant }},
	{"utm_source", func(f *visit.Facts) *string { return &f.UTM.Source }},
	{"utm_medium", func(f *visit.Facts) *string { return &f.UTM.Medium }},
	{"utm_campaign", func(f *visit.Facts) *string { return &f.UTM.Campaign }},
	{"utm_term", func(f *visit.Facts) *string { return &f.UTM.Term }},
	{"utm_content", func(f *visit.Facts) *string { return &f.UTM.Content }},
}

// insertVisits stores the records under ids that count up from first.
func (t *tx) insertVisits(first visit.ID, records []visit.Record) error {
	texts, err := t.storeTexts(records)
	if err != nil {
		return err
	}
	newVisitors, err := t.markVisitors(records)
	if err != nil {
		return err
	}
	rows := into("visits", len(records)).
		number("id", func(i int) int64 { return int64(first) + int64(i) }).
		number("workspace_id", func(i int) int64 { return int64(records[i].WorkspaceID) }).
		number("link_id", func(i int) int64 { return int64(records[i].LinkID) }).
		number("at", func(i int) int64 { return records[i].At.UnixMilli() }).
		number("visitor", func(i int) int64 { return int64(records[i].Visitor) }).
		number("destination_id", func(i int) int64 { return texts[i].destination.id }).
		number("referrer_id", func(i int) int64 { return texts[i].referrer.id }).
		number("user_agent_id", func(i int) int64 { return texts[i].userAgent.id }).
		number("new_on_link", func(i int) int64 { return newVisitors[i].onLink }).
		number("new_in_workspace", func(i int) int64 { return newVisitors[i].inWorkspace }).
		flag("bot", func(i int) bool { return records[i].Bot }).
		flag("qr", func(i int) bool { return records[i].QR }).
		optionalText("referrer_host", func(i int) string { return weburl.ReferrerHost(records[i].Referrer) })
	for _, column := range textColumns {
		rows.optionalText(column.name, func(i int) string { return *column.field(&records[i].Facts) })
	}
	return t.insert(rows)
}

// quarterOf returns the start of a time's quarter of an hour, in the seconds of visit_quarters.
func quarterOf(at time.Time) int64 {
	return at.Truncate(stats.Quarter).Unix()
}

func (t *tx) noteQuarters(first visit.ID, records []visit.Record) error {
	quarters := map[int64]idRange{}
	for i := range records {
		start, id := quarterOf(records[i].At), first+visit.ID(i)
		ids, seen := quarters[start]
		if !seen {
			ids.first = id
		}
		quarters[start] = idRange{ids.first, id}
	}
	starts := numbersOf(quarters)
	return t.insert(into("visit_quarters", len(starts)).
		number("start", func(i int) int64 { return starts[i] }).
		number("first_id", func(i int) int64 { return int64(quarters[starts[i]].first) }).
		number("last_id", func(i int) int64 { return int64(quarters[starts[i]].last) }).
		ending("ON CONFLICT (start) DO UPDATE SET last_id = excluded.last_id"))
}

func (t *tx) countClicks(records []visit.Record) error {
	type count struct{ workspace, clicks int64 }
	counts := map[link.ID]count{}
	for i := range records {
		if record := &records[i]; record.IsClick() {
			counts[record.LinkID] = count{int64(record.WorkspaceID), counts[record.LinkID].clicks + 1}
		}
	}
	ids := numbersOf(counts)
	return t.insert(into("link_counts", len(ids)).
		number("link_id", func(i int) int64 { return ids[i] }).
		number("workspace_id", func(i int) int64 { return counts[link.ID(ids[i])].workspace }).
		number("clicks", func(i int) int64 { return counts[link.ID(ids[i])].clicks }).
		ending("ON CONFLICT (link_id) DO UPDATE SET clicks = link_counts.clicks + excluded.clicks"))
}
