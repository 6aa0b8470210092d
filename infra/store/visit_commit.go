package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"

	"signpost/domain/link"
	"signpost/domain/stats"
	"signpost/domain/visit"
	"signpost/domain/weburl"
)

// maxRemembered bounds each part of ingestMemory. Forgetting only costs a look in the database.
const maxRemembered = 50_000

// ingestMemory spares a batch from asking again what the batches before it have settled.
type ingestMemory struct {
	mutex sync.Mutex
	day   visit.Day
	// texts have been marked as used on day, so no expiry can take them.
	texts    map[text]textID
	visitors map[visitorMark]struct{}
}

func (m *ingestMemory) forget() {
	m.texts, m.visitors = map[text]textID{}, map[visitorMark]struct{}{}
}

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
	memory := &s.ingest
	memory.mutex.Lock()
	defer memory.mutex.Unlock()
	if today := visit.DayOf(time.Now()); today != memory.day || max(len(memory.texts), len(memory.visitors)) > maxRemembered {
		memory.day = today
		memory.forget()
	}
	err := s.write(ctx, func(t *tx) error { return t.commitVisits(batch, memory) })
	if err != nil {
		memory.forget() // it holds rows that were rolled back
	}
	return err
}

func (t *tx) commitVisits(batch visit.Batch, memory *ingestMemory) error {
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
	texts, err := t.textsOf(records, memory)
	if err != nil {
		return err
	}
	return inOrder(
		func() error { return t.insertVisits(first, records, texts) },
		func() error { return t.noteQuarters(first, records) },
		func() error { return t.rollUp(records, texts, memory) },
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

func (t *tx) textsOf(records []visit.Record, memory *ingestMemory) ([]visitTexts, error) {
	// Until it is stored, a new text goes by minus its place in fresh, counted from 1.
	var fresh []text
	lookUp := func(record *visit.Record, field field, value string) textID {
		if value == "" {
			return 0
		}
		wanted := text{workspace: record.WorkspaceID, value: value, rawOnly: field >= fieldUserAgent}
		id, known := memory.texts[wanted]
		if !known {
			fresh = append(fresh, wanted)
			id = textID(-len(fresh))
			memory.texts[wanted] = id
		}
		return id
	}
	texts := make([]visitTexts, len(records))
	for i := range records {
		record := &records[i]
		for _, kept := range visitFields {
			texts[i][kept.field] = lookUp(record, kept.field, *kept.of(&record.Facts))
		}
		texts[i][fieldReferrerHost] = lookUp(record, fieldReferrerHost, weburl.ReferrerHost(record.Referrer))
	}

	ids, err := t.storeTexts(fresh, memory.day)
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		memory.texts[fresh[i]] = id
	}
	for i := range texts {
		for field, id := range texts[i] {
			if id < 0 {
				texts[i][field] = ids[-id-1]
			}
		}
	}
	return texts, nil
}

func (t *tx) noteQuarters(first visit.ID, records []visit.Record) error {
	type idRange struct{ first, last visit.ID }
	quarters := map[int64]idRange{}
	for i := range records {
		start, id := startOf(records[i].At, stats.Quarter), first+visit.ID(i)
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
	ids := slices.Sorted(maps.Keys(counts))
	return t.insert(into("link_counts", len(ids)).
		number("link_id", func(i int) int64 { return int64(ids[i]) }).
		number("workspace_id", func(i int) int64 { return counts[ids[i]].workspace }).
		number("clicks", func(i int) int64 { return counts[ids[i]].clicks }).
		ending("ON CONFLICT (link_id) DO UPDATE SET clicks = link_counts.clicks + excluded.clicks"))
}
