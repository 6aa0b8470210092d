package visitstore

import (
	"cmp"
	"maps"
	"slices"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// day is a row of visit_days. No visitor's hash is in two days, so the figures of days can be added up.
type day struct {
	WorkspaceID account.WorkspaceID
	Day         visit.Day
	// FirstAt and LastAt are the quarters of an hour of its first and last visit.
	FirstAt, LastAt int64
	FirstID, LastID visit.ID
	Visits          int64
}

func (d day) add(other day) day {
	d.FirstAt, d.LastAt = min(d.FirstAt, other.FirstAt), max(d.LastAt, other.LastAt)
	d.FirstID, d.LastID = min(d.FirstID, other.FirstID), max(d.LastID, other.LastID)
	d.Visits += other.Visits
	return d
}

// span is a run of days, of which day holds the first, with the bounds and the visits of all.
type span struct {
	day
	last visit.Day
}

// spanOf takes days in their order.
func spanOf(days []day) span {
	all := span{day: days[0], last: days[len(days)-1].Day}
	for _, next := range days[1:] {
		all.day = all.add(next)
	}
	return all
}

func readDays(q *gorm.DB, workspace account.WorkspaceID, first, last visit.Day) (days []day, err error) {
	err = q.Table("visit_days").Where("workspace_id = ? AND day BETWEEN ? AND ?", workspace, first, last).Order("day").Find(&days).Error
	return days, err
}

// noteDays adds records, whose ids count up from first, to their workspaces' days.
func noteDays(t *db.Tx, first visit.ID, records []visit.Record) error {
	type key struct {
		workspace account.WorkspaceID
		day       visit.Day
	}
	byKey := map[key]day{}
	for i := range records {
		record, id := &records[i], first+visit.ID(i)
		at := record.At.Truncate(stats.Quarter).UnixMilli()
		one := day{WorkspaceID: record.WorkspaceID, Day: record.Day(), FirstAt: at, LastAt: at, FirstID: id, LastID: id, Visits: 1}
		if earlier, seen := byKey[key{one.WorkspaceID, one.Day}]; seen {
			one = one.add(earlier)
		}
		byKey[key{one.WorkspaceID, one.Day}] = one
	}
	days := slices.SortedFunc(maps.Values(byKey), func(a, b day) int { return cmp.Compare(a.FirstID, b.FirstID) })
	return t.InsertRows(db.Into("visit_days", len(days)).
		Number("workspace_id", func(i int) int64 { return int64(days[i].WorkspaceID) }).
		Number("day", func(i int) int64 { return int64(days[i].Day) }).
		Number("first_at", func(i int) int64 { return days[i].FirstAt }).
		Number("last_at", func(i int) int64 { return days[i].LastAt }).
		Number("first_id", func(i int) int64 { return int64(days[i].FirstID) }).
		Number("last_id", func(i int) int64 { return int64(days[i].LastID) }).
		Number("visits", func(i int) int64 { return days[i].Visits }).
		Ending(`ON CONFLICT (workspace_id, day) DO UPDATE SET
			first_at = CASE WHEN excluded.first_at < visit_days.first_at THEN excluded.first_at ELSE visit_days.first_at END,
			last_at = CASE WHEN excluded.last_at > visit_days.last_at THEN excluded.last_at ELSE visit_days.last_at END,
			last_id = excluded.last_id, visits = visit_days.visits + excluded.visits, rolled_up = FALSE`))
}
