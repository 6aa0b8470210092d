package visitstore

import (
	"context"
	"time"

	"gorm.io/gorm"

	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// visitorDaysKept leaves time for a journal that is drained late.
const visitorDaysKept = 3

// SweepVisitors forgets who came on past days.
func (s *Store) SweepVisitors(ctx context.Context) error {
	return s.DeleteInSteps(ctx, "visitors", "day, mark", gorm.Expr("day < ?", visit.DayOf(time.Now())-visitorDaysKept))
}

// newVisitor holds 1 where a click is its visitor's first of the day, and otherwise 0.
type newVisitor struct {
	onLink, inWorkspace int64
}

// markOf stands for one person on one link, or with minus a workspace's id in one workspace.
// It is part of the stored format.
func markOf(visitor uint64, scope int64) int64 {
	const spread = 0x9e3779b97f4a7c15 // odd, so that no two scopes give one visitor the same mark
	return int64(visitor + uint64(scope)*spread)
}

// markVisitors adds the records' people to the table visitors, and returns for each record whether they were new there.
func markVisitors(t *db.Tx, records []visit.Record) ([]newVisitor, error) {
	news := make([]newVisitor, len(records))
	// Only the first click with a mark can be new, and is told through this pointer.
	firsts := map[visit.Day]map[int64]*int64{}
	note := func(day visit.Day, mark int64, isNew *int64) {
		if firsts[day] == nil {
			firsts[day] = map[int64]*int64{}
		}
		if firsts[day][mark] == nil {
			firsts[day][mark] = isNew
		}
	}
	for i := range records {
		if record := &records[i]; record.IsClick() {
			note(visit.DayOf(record.At), markOf(record.Visitor, int64(record.LinkID)), &news[i].onLink)
			note(visit.DayOf(record.At), markOf(record.Visitor, -int64(record.WorkspaceID)), &news[i].inWorkspace)
		}
	}
	for day, byMark := range firsts {
		marks := db.NumbersOf(byMark)
		added, err := t.InsertReturning(db.Into("visitors", len(marks)).
			Number("day", func(int) int64 { return int64(day) }).
			Number("mark", func(i int) int64 { return marks[i] }).
			Ending("ON CONFLICT DO NOTHING RETURNING mark"))
		if err != nil {
			return nil, err
		}
		for _, mark := range added {
			*byMark[mark] = 1
		}
	}
	return news, nil
}
