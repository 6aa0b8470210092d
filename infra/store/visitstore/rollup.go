package visitstore

import (
	"context"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// maxRollUpLines bounds a roll-up's memory. Reports read a period with more values from its visits.
const maxRollUpLines = 250_000

// countedPeriod is a roll-up that has yet to be stored.
type countedPeriod struct {
	lastID   visit.ID
	tagEdits int64
	lines    []line
	quarters []quarter
}

// quarter is a row of rollup_quarters.
type quarter struct {
	start, previous int64
	stats.Counts
}

// makeRollUp counts a period for one link or all, by a dimension or by time. It counts as a report does, and on a
// reading connection, where INSERT … SELECT would keep SQLite's other writers waiting for as long as it took.
func (s *Store) makeRollUp(ctx context.Context, p period, id link.ID, by dimension.Name) error {
	// A date begins and ends within a day of when it does in UTC.
	query := &stats.Query{
		WorkspaceID: p.workspace, Filters: dimension.OnlyLink(id),
		From: time.Unix(0, 0).UTC().AddDate(0, 0, int(p.first)-1), To: time.Unix(0, 0).UTC().AddDate(0, 0, int(p.first+p.days)+1),
	}
	var counted countedPeriod
	err := s.readReport(ctx, query, "a period", func(r *report) (err error) {
		if r.days = r.daysFrom(p.first, p.days); len(r.days) > 0 {
			counted, err = s.countPeriod(r, p, by)
		}
		return err
	})
	if err != nil || len(counted.lines) > maxRollUpLines {
		return err
	}
	return s.Write(ctx, func(t *db.Tx) error { return saveRollUp(t, p, id, by, &counted) })
}

func (s *Store) countPeriod(r *report, p period, by dimension.Name) (counted countedPeriod, err error) {
	days := spanOf(r.days)
	counted.lastID = days.LastID
	if err := r.q.Raw("?", tagEdits(p.workspace)).Scan(&counted.tagEdits).Error; err != nil {
		return counted, err
	}
	var statement clause.Expr
	switch {
	case by == "":
		var next quarter
		err = s.ScanEach(r.q.Raw("?", r.quarters(days)), func() { counted.quarters = append(counted.quarters, next) },
			append([]any{&next.start, &next.previous}, figureFields(&next.Counts)...)...)
		counted.lines = []line{{lineKey: lineKey{valueID: days.FirstAt}, Counts: sumOf(counted.quarters)}}
		return counted, err
	case p.days == 1:
		// Not from the day's last roll-up, since clicks in it may have been marked as suspect since.
		statement = r.outside(nil, byDimension(by))[0]
	default:
		parts, err := r.byDimension(by)
		if err != nil {
			return counted, err
		}
		statement = summedBy("value_id, value", parts...)
	}
	counted.lines, err = s.readLines(r, gorm.Expr("? LIMIT ?", statement, maxRollUpLines+1))
	return counted, err
}

// quarters selects a day's figures by quarter of an hour, and by the quarter in which their visitors last clicked
// before it, or 0. From those, the distinct visitors of any part of the day are a sum.
func (r *report) quarters(days span) clause.Expr {
	rows := r.rows(byTime(truncated("at", stats.Quarter)), days, idRange{days.FirstID, days.LastID})
	withPrevious := gorm.Expr(`
		SELECT value_id, `+eachFigure("%[1]s")+`,
			CASE WHEN visitor IS NULL THEN 0 ELSE COALESCE(LAG(value_id) OVER (PARTITION BY visitor ORDER BY value_id), 0) END AS previous
		FROM (?) AS by_visitor`, countedBy("visitor, value_id", rows))
	return summedBy("value_id, previous", withPrevious)
}

func sumOf(quarters []quarter) (sum stats.Counts) {
	for _, one := range quarters {
		if one.previous != 0 {
			one.Visitors = 0
		}
		sum.Add(one.Counts)
	}
	return sum
}

func saveRollUp(t *db.Tx, p period, id link.ID, by dimension.Name, counted *countedPeriod) error {
	// Taking an id also keeps other replicas out until this one has replaced the roll-up.
	rollUp, err := t.Advance("rollups", 1)
	if err != nil {
		return err
	}
	if err := t.Exec("DELETE FROM visit_rollups WHERE link_id = ? AND dimension = ? AND ?", id, by, p.condition()).Error; err != nil {
		return err
	}
	added := t.Exec(`
		INSERT INTO visit_rollups (id, workspace_id, link_id, dimension, first_day, days, last_id, tag_edits)
		SELECT ?, id, ?, ?, ?, ?, ?, ? FROM workspaces WHERE id = ? AND NOT deleted`,
		rollUp, id, by, p.first, p.days, counted.lastID, counted.tagEdits, p.workspace)
	if added.Error != nil || added.RowsAffected == 0 {
		return added.Error
	}
	lines, quarters := counted.lines, counted.quarters
	err = t.InsertRows(withFigures("rollup_lines", rollUp, len(lines), func(i int) *stats.Counts { return &lines[i].Counts }).
		Number("line", func(i int) int64 { return int64(i) }).
		Number("value_id", func(i int) int64 { return lines[i].valueID }).
		Text("value", func(i int) string { return lines[i].value }))
	if err != nil {
		return err
	}
	return t.InsertRows(withFigures("rollup_quarters", rollUp, len(quarters), func(i int) *stats.Counts { return &quarters[i].Counts }).
		Number("start", func(i int) int64 { return quarters[i].start }).
		Number("previous", func(i int) int64 { return quarters[i].previous }))
}

func withFigures(table string, rollUp int64, count int, counts func(row int) *stats.Counts) *db.Rows {
	rows := db.Into(table, count).Number("rollup_id", func(int) int64 { return rollUp })
	for _, figure := range figures {
		rows.Number(figure.column, func(i int) int64 { return *figure.field(counts(i)) })
	}
	return rows
}
