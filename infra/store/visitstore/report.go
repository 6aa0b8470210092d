package visitstore

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// maxSpans keeps each union within SQLite's limit of 500 selects.
const maxSpans = 40

// report finds the rows that answer a query. Each day is read from a roll-up where one fits, and otherwise from its visits.
type report struct {
	*stats.Query
	q *gorm.DB
	// from and to are the range in milliseconds, and ids those of its stored visits.
	from, to int64
	ids      idRange
	// days go beyond the range, as far as any roll-up that touches it.
	days    []day
	busyDay int64
	// lagging is the earliest roll-up whose later visitors were left out.
	lagging *rollUp
}

// readReport runs read on one snapshot, so that no visit is missed or counted twice as it is rolled up or expires.
func (s *Store) readReport(ctx context.Context, query *stats.Query, what string, read func(*report) error) error {
	err := s.Read(ctx).Transaction(func(q *gorm.DB) (err error) {
		if s.IsPostgres() {
			// PostgreSQL overrates what a report reads by index, and would compile the query or scan every roll-up.
			if err := q.Exec("SELECT set_config('jit', 'off', TRUE), set_config('random_page_cost', '1.1', TRUE)").Error; err != nil {
				return err
			}
		}
		r := &report{Query: query, q: q, from: query.From.UnixMilli(), to: query.To.UnixMilli(), busyDay: s.RollUpFrom.BusyDay}
		if r.ids, err = idsBetween(q, query.From, query.To); err != nil {
			return err
		}
		margin := rollUpLengths[len(rollUpLengths)-1] + 1
		if r.days, err = readDays(q, query.WorkspaceID, visit.DayOf(query.From)-margin, visit.DayOf(query.To)+margin); err != nil {
			return err
		}
		return read(r)
	}, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return fmt.Errorf("reading %s: %w", what, s.Translate(err))
	}
	return nil
}

// rollUp is a row of visit_rollups, with the days that it covers.
type rollUp struct {
	ID       int64
	FirstDay visit.Day
	Days     visit.Day
	LastID   visit.ID
	// ByQuarter is set where it has rows in rollup_line_quarters.
	ByQuarter bool
	covers    span
}

// rollUps returns those that hold the query's figures for a dimension, or for time, the longest first.
func (r *report) rollUps(by dimension.Name) (usable []rollUp, err error) {
	if len(r.days) == 0 || len(r.Filters) > 1 || len(r.Filters) == 1 && r.Link() == 0 {
		return nil, nil
	}
	var stored []rollUp
	err = r.q.Raw(`
		SELECT id, first_day, days, last_id, (SELECT MIN(line) FROM rollup_line_quarters WHERE rollup_id = id) IS NOT NULL AS by_quarter
		FROM visit_rollups WHERE workspace_id = ? AND link_id = ? AND dimension = ? AND first_day BETWEEN ? AND ?
			AND (dimension <> 'tag' OR tag_edits = (?))
		ORDER BY days DESC`,
		r.WorkspaceID, r.Link(), by, visit.DayOf(r.From)-1, visit.DayOf(r.To)+1, tagEdits(r.WorkspaceID)).Scan(&stored).Error
	for _, one := range stored {
		days := r.daysFrom(one.FirstDay, one.Days)
		if len(days) == 0 {
			continue
		}
		one.covers = spanOf(days)
		// Adding a few visits to a day's roll-up is cheap, but many are faster read with the rest.
		lacks, holds := one.covers.LastID-one.LastID, one.LastID-one.covers.FirstID
		if lacks == 0 || one.Days == 1 && lacks < holds/4 {
			usable = append(usable, one)
		}
	}
	return usable, err
}

func (r *report) daysFrom(first, count visit.Day) []day {
	place := func(wanted visit.Day) int {
		at, _ := slices.BinarySearchFunc(r.days, wanted, func(d day, wanted visit.Day) int { return int(d.Day - wanted) })
		return at
	}
	return r.days[place(first):place(first+count)]
}

func (r *report) holds(d day) bool {
	return d.FirstAt >= r.from && d.LastAt < r.to
}

func (r *report) touches(d day) bool {
	return d.LastAt >= r.from && d.FirstAt < r.to
}

// byDimension returns the roll-ups that lie within the range, the longest first, and selects like linesOf for the rest of it.
func (r *report) byDimension(by dimension.Name) (parts []clause.Expr, whole []rollUp, err error) {
	candidates, err := r.rollUps(by)
	var used []rollUp
	for _, one := range candidates {
		covered := slices.ContainsFunc(used, func(longer rollUp) bool {
			return one.FirstDay >= longer.FirstDay && one.FirstDay < longer.FirstDay+longer.Days
		})
		switch d := one.covers.day; {
		case covered || !r.touches(d):
		case r.holds(d):
			used, whole = append(used, one), append(whole, one)
		case one.ByQuarter && one.LastID == d.LastID && (d.FirstAt >= r.from || d.LastAt < r.to):
			used, parts = append(used, one), append(parts, r.partOfDay(one))
		}
	}
	return append(parts, r.outside(used, byDimension(by))...), whole, err
}

// partOfDay counts the start or the end of a day. Its start has the visitors whose first click is in it,
// and its end those whose last one is.
func (r *report) partOfDay(one rollUp) clause.Expr {
	sums := sumOfEachFigure
	if one.covers.FirstAt < r.from {
		sums = strings.Replace(sums, "visitors", "last_visitors", 1)
	}
	return gorm.Expr("SELECT value_id, value, "+sums+
		" FROM rollup_line_quarters WHERE rollup_id = ? AND start >= ? AND start < ? GROUP BY value_id, value", one.ID, r.from, r.to)
}

// linesOf selects value_id, value and the figures of some roll-ups.
func linesOf(rollUps []rollUp) clause.Expr {
	return gorm.Expr("SELECT value_id, value, "+eachFigure("%[1]s")+" FROM rollup_lines WHERE rollup_id IN ?", idsOf(rollUps))
}

func idsOf(rollUps []rollUp) (ids []int64) {
	for _, one := range rollUps {
		ids = append(ids, one.ID)
	}
	return ids
}

// byPeriod returns selects that together count each visit once, with the start of its period in value_id.
// The first period starts with the range.
func (r *report) byPeriod(starts periods) ([]clause.Expr, error) {
	candidates, err := r.rollUps("")
	var whole, cutOnce, byHour []rollUp
	bounds := append(slices.Clone(starts), r.to)
	hourly := bounds.longest() <= time.Hour
	for _, one := range candidates {
		switch cuts := bounds.cuts(one.covers.day); {
		case !r.touches(one.covers.day):
		case cuts == 0:
			whole = append(whole, one)
		case cuts == 1 && one.ByQuarter:
			cutOnce = append(cutOnce, one)
		case hourly:
			byHour = append(byHour, one)
		}
	}
	period := starts.startOf("start")
	quartersOf := func(table string, rollUps []rollUp, visitors string) clause.Expr {
		counts := strings.Replace(eachFigure("%[1]s"), "visitors", visitors+" AS visitors", 1)
		return gorm.Expr("SELECT "+period+" AS value_id, '' AS value, "+counts+
			" FROM "+table+" WHERE rollup_id IN ? AND start >= ? AND start < ?", idsOf(rollUps), r.from, r.to)
	}
	return append(r.outside(slices.Concat(whole, cutOnce, byHour), byTime(starts.startOf("at"))),
		gorm.Expr("SELECT "+starts.startOf("value_id")+" AS value_id, value, "+eachFigure("%[1]s")+
			" FROM rollup_lines WHERE rollup_id IN ?", idsOf(whole)),
		// As in partOfDay: the first period of a day has the visitors' first clicks, and the second their last.
		quartersOf("rollup_line_quarters", cutOnce, "CASE WHEN "+period+" <= value_id THEN visitors ELSE last_visitors END"),
		// A visitor is new to an hour unless their click before was in it too.
		quartersOf("rollup_quarters", byHour, "CASE WHEN previous < "+period+" THEN visitors ELSE 0 END"),
	), err
}

// outside counts the visits that some roll-ups lack.
func (r *report) outside(used []rollUp, g grouping) (parts []clause.Expr) {
	covered := map[visit.Day]bool{}
	var lacked, runs [][]clause.Expr
	for _, one := range used {
		for day := range one.Days {
			covered[one.FirstDay+day] = true
		}
		if one.LastID < one.covers.LastID && r.touches(one.covers.day) {
			lacked = append(lacked, r.lackedBy(one, g))
		}
	}
	var run []day
	for i, d := range r.days {
		wanted := r.touches(d) && !covered[d.Day]
		if wanted {
			run = append(run, d)
		}
		if len(run) > 0 && (!wanted || i == len(r.days)-1) {
			days := spanOf(run)
			runs, run = append(runs, r.rows(g, days, idRange{days.FirstID, days.LastID})), nil
		}
	}
	for some := range slices.Chunk(lacked, maxSpans) {
		parts = append(parts, countRows(slices.Concat(some...), laterVisitors))
	}
	for some := range slices.Chunk(runs, maxSpans) {
		parts = append(parts, countRows(slices.Concat(some...), allVisitors))
	}
	return parts
}

// lackedBy selects the visits since a roll-up. On a busy day it leaves out their visitors, if those may lag.
func (r *report) lackedBy(one rollUp, g grouping) []clause.Expr {
	if !r.VisitorsMayLag || one.covers.Visits < r.busyDay {
		return r.rowsAfterRollUp(g, one.covers, one.LastID)
	}
	if r.lagging == nil || one.LastID < r.lagging.LastID {
		r.lagging = &one
	}
	return withoutVisitors(r.rows(g, one.covers, idRange{one.LastID + 1, one.covers.LastID}))
}

// visitorsUntil returns the time up to which the visitors were counted, or the zero time if they all were.
func (r *report) visitorsUntil() (time.Time, error) {
	if r.lagging == nil {
		return time.Time{}, nil
	}
	at := r.lagging.covers.FirstAt // in case the visit has expired
	err := r.q.Raw("SELECT at FROM visits WHERE id = ?", r.lagging.LastID).Scan(&at).Error
	return time.UnixMilli(at).In(r.Zone), err
}

// CompleteFrom returns the end of the visits that a report lacks, or the zero time. Those are the ones before
// missingBefore, and the first release's counts where the query's filters cannot be applied to them.
func CompleteFrom(q *gorm.DB, query *stats.Query, missingBefore db.Millis) (time.Time, error) {
	if missingBefore != 0 && query.From.Before(missingBefore.Time()) {
		return missingBefore.Time().In(query.Zone), nil
	}
	if !slices.ContainsFunc(query.Filters, func(f dimension.Filter) bool { return !followsLink(f.Dimension) }) {
		return time.Time{}, nil
	}
	var last sql.NullInt64
	err := q.Raw("SELECT MAX(at) FROM expired_visits WHERE visit_id = 0 AND workspace_id = ? AND at >= ? AND at < ?",
		query.WorkspaceID, query.From.UnixMilli(), query.To.UnixMilli()).Row().Scan(&last)
	if !last.Valid {
		return time.Time{}, err
	}
	return time.UnixMilli(last.Int64).Add(stats.Quarter).In(query.Zone), err
}
