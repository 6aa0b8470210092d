package visitstore

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// MayBecomeSuspect is how many of the newest visits a later batch can still mark. Nothing else in a visit changes.
const MayBecomeSuspect = burstLookBack

// movedBefore selects the time before which some visits are in ClickHouse alone, or 0.
const movedBefore = "SELECT COALESCE(MAX(value), 0) FROM counters WHERE name = 'moved_before'"

// LastIDs say how far each table goes. Ids follow the order of commits, so no row below one is yet to come.
type LastIDs struct {
	Visits, ExpiredVisits, Conversions int64
	// Moved and MovedBefore bound the ids and the times of the visits that DeleteShipped has deleted.
	Moved       int64
	MovedBefore db.Millis
}

// LastIDs reads them at one moment.
func (s *Store) LastIDs(ctx context.Context) (last LastIDs, err error) {
	err = s.Read(ctx).Raw(`
		SELECT (SELECT value FROM counters WHERE name = 'visits') AS visits,
			(SELECT COALESCE(MAX(id), 0) FROM expired_visits) AS expired_visits,
			(SELECT COALESCE(MAX(id), 0) FROM conversions) AS conversions,
			(SELECT COALESCE(MAX(value), 0) FROM counters WHERE name = 'moved_visits') AS moved,
			(` + movedBefore + `) AS moved_before`).Scan(&last).Error
	return last, err
}

// DividesADay reports whether the visits of one of a query's days lie in more than one of the periods with these starts.
func (s *Store) DividesADay(ctx context.Context, query *stats.Query, starts []int64) (bool, error) {
	days, err := readDays(s.Read(ctx), query.WorkspaceID, visit.DayOf(query.From)-1, visit.DayOf(query.To)+1)
	return slices.ContainsFunc(days, periods(starts[1:]).divide), err
}

// LastIDBefore returns an id that no visit from before a time exceeds.
func (s *Store) LastIDBefore(ctx context.Context, before time.Time) (int64, error) {
	ids, err := idsBetween(s.Read(ctx), time.Time{}, before)
	return int64(ids.last), err
}

// DeleteShipped is ExpireVisits where ClickHouse has the visits up to an id. It spares later ones, and keeps no expired_visits.
func (s *Store) DeleteShipped(ctx context.Context, before time.Time, shipped int64) error {
	return s.removeVisits(ctx, before, visit.ID(shipped), func(t *db.Tx, which clause.Expr, last visit.ID) error {
		err := t.Exec(`
			INSERT INTO counters (name, value) VALUES ('moved_visits', ?), ('moved_before', ?)
			ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE excluded.value > counters.value`, last, before.UnixMilli()).Error
		if err != nil {
			return err
		}
		return t.Exec("DELETE FROM visits WHERE ?", which).Error
	})
}
