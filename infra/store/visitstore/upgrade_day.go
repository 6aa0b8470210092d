package visitstore

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// The first release stored no hash with a visit. It noted in the table visitors whom it had counted on each day,
// for a workspace and for each link. Those people's later clicks of the same day are stored as that release's are,
// with no hash, so that the upgrade does not count them twice.

// markOf returns a click's row in visitors. subject is the id of its link, or that of its workspace with a minus.
func markOf(record *visit.Record, subject int64) int64 {
	const spread = 0x9e3779b97f4a7c15
	return int64(record.Visitor + uint64(subject)*spread)
}

// countedByFirstRelease returns the places of such clicks among the records, each with its value for new_on_link.
func countedByFirstRelease(t *db.Tx, records []visit.Record) (newOnLink map[int]int64, err error) {
	var lastDay int64
	if err := t.Raw("SELECT COALESCE(MAX(day), 0) FROM visitors").Scan(&lastDay).Error; err != nil {
		return nil, err
	}
	days, byPerson := map[visit.Day]bool{}, map[int64][]int{}
	for i := range records {
		if r := &records[i]; r.IsClick() && int64(r.Day()) <= lastDay {
			person := markOf(r, -int64(r.WorkspaceID))
			days[r.Day()], byPerson[person] = true, append(byPerson[person], i)
		}
	}
	if len(byPerson) == 0 {
		return nil, nil
	}
	var counted []int64
	err = t.Table("visitors").Where("day IN ?", db.NumbersOf(days)).Where(t.Conn.In("mark", db.NumbersOf(byPerson))).
		Pluck("mark", &counted).Error
	if err != nil {
		return nil, err
	}

	newOnLink, firstOnLink := map[int]int64{}, map[int64]int{}
	for _, person := range counted {
		for _, i := range slices.Backward(byPerson[person]) {
			newOnLink[i], firstOnLink[markOf(&records[i], int64(records[i].LinkID))] = 0, i
		}
	}
	marks := db.NumbersOf(firstOnLink)
	added, err := t.InsertReturning(db.Into("visitors", len(marks)).
		Number("day", func(i int) int64 { return int64(records[firstOnLink[marks[i]]].Day()) }).
		Number("mark", func(i int) int64 { return marks[i] }).
		Ending("ON CONFLICT DO NOTHING RETURNING mark"))
	for _, mark := range added {
		newOnLink[firstOnLink[mark]] = 1
	}
	return newOnLink, err
}

// SweepVisitors empties that table once there are visits from three days later, which leaves time for a replica's journal.
func (s *Store) SweepVisitors(ctx context.Context) error {
	return s.DeleteInSteps(ctx, "visitors", "day, mark", gorm.Expr("day < (SELECT MAX(day) FROM visit_days) - 3"))
}
