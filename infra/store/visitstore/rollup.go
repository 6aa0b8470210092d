package visitstore

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

const (
	// maxRollUpLines bounds a roll-up's memory. Reports read a period with more values from its visits.
	maxRollUpLines = 250_000
	// linesPerWrite lets small roll-ups share a transaction, without keeping other writers waiting.
	linesPerWrite = 5000
)

// rollUpVersion says what some roll-ups were counted from.
type rollUpVersion struct {
	lastID   visit.ID
	tagEdits int64
}

// rollUpContent is a roll-up that has yet to be stored. It is by time where by is empty.
type rollUpContent struct {
	by           dimension.Name
	lines        []*line
	quarters     []*quarter
	lineQuarters []*lineQuarter
}

// lineQuarter is a row of rollup_line_quarters.
type lineQuarter struct {
	line
	start, lastVisitors int64
}

// quarter is a row of rollup_quarters.
type quarter struct {
	quarterKey
	stats.Counts
}

type quarterKey struct {
	start, previous int64
}

// makeRollUps counts a period for one link or all, by each of some dimensions. It counts on a reading connection,
// where INSERT … SELECT would keep SQLite's other writers waiting for as long as it took.
func (s *Store) makeRollUps(ctx context.Context, p period, id link.ID, dimensions []dimension.Name) error {
	// A date begins and ends within a day of when it does in UTC.
	query := &stats.Query{
		WorkspaceID: p.workspace, Filters: dimension.OnlyLink(id),
		From: time.Unix(0, 0).UTC().AddDate(0, 0, int(p.first)-1), To: time.Unix(0, 0).UTC().AddDate(0, 0, int(p.first+p.days)+1),
	}
	var version rollUpVersion
	var counted []rollUpContent
	err := s.readReport(ctx, query, "a period", func(r *report) (err error) {
		if r.days = r.daysFrom(p.first, p.days); len(r.days) == 0 {
			return nil
		}
		if p.days == 1 {
			if r.days[0].LastID, err = lastSettled(r.q, r.days[0]); err != nil {
				return err
			}
		}
		version.lastID = spanOf(r.days).LastID
		if err := r.q.Raw("?", tagEdits(p.workspace)).Scan(&version.tagEdits).Error; err != nil {
			return err
		}
		if p.days == 1 {
			// Not from the day's last roll-up, since clicks in it may have been marked as suspect since.
			counted, err = s.countDay(r, dimensions)
		} else {
			counted, err = s.sumDays(r, dimensions)
		}
		return err
	})
	counted = slices.DeleteFunc(counted, func(c rollUpContent) bool { return len(c.lines) > maxRollUpLines })
	for err == nil && len(counted) > 0 {
		err = s.Write(ctx, func(t *db.Tx) (err error) {
			for lines := 0; err == nil && len(counted) > 0 && lines < linesPerWrite; counted = counted[1:] {
				lines, err = lines+len(counted[0].lines)+len(counted[0].lineQuarters), saveRollUp(t, p, id, version, &counted[0])
			}
			return err
		})
	}
	return err
}

// sumDays adds up shorter roll-ups, as a report does.
func (s *Store) sumDays(r *report, dimensions []dimension.Name) (counted []rollUpContent, err error) {
	for _, by := range dimensions {
		recent, rollUps, err := r.byDimension(by)
		if err != nil {
			return nil, err
		}
		sums := summedBy("value_id, value", append(recent, linesOf(rollUps))...)
		lines, err := s.readLines(r, gorm.Expr("? LIMIT ?", sums, maxRollUpLines+1))
		if err != nil {
			return nil, err
		}
		content := rollUpContent{by: by}
		for i := range lines {
			content.lines = append(content.lines, &lines[i])
		}
		counted = append(counted, content)
	}
	return counted, nil
}

func saveRollUp(t *db.Tx, p period, id link.ID, version rollUpVersion, counted *rollUpContent) error {
	// Taking an id also keeps other replicas out until this one has replaced the roll-up.
	rollUp, err := t.Advance("rollups", 1)
	if err != nil {
		return err
	}
	if err := t.Exec("DELETE FROM visit_rollups WHERE link_id = ? AND dimension = ? AND ?", id, counted.by, p.condition()).Error; err != nil {
		return err
	}
	added := t.Exec(`
		INSERT INTO visit_rollups (id, workspace_id, link_id, dimension, first_day, days, last_id, tag_edits)
		SELECT ?, id, ?, ?, ?, ?, ?, ? FROM workspaces WHERE id = ? AND NOT deleted`,
		rollUp, id, counted.by, p.first, p.days, version.lastID, version.tagEdits, p.workspace)
	if added.Error != nil || added.RowsAffected == 0 {
		return added.Error
	}
	return counted.insert(t, rollUp)
}

func (c *rollUpContent) insert(t *db.Tx, rollUp int64) error {
	return t.InsertRows(
		withLines("rollup_lines", rollUp, len(c.lines), func(i int) *line { return c.lines[i] }),
		withLines("rollup_line_quarters", rollUp, len(c.lineQuarters), func(i int) *line { return &c.lineQuarters[i].line }).
			Number("start", func(i int) int64 { return c.lineQuarters[i].start }).
			Number("last_visitors", func(i int) int64 { return c.lineQuarters[i].lastVisitors }),
		withFigures("rollup_quarters", rollUp, len(c.quarters), func(i int) *stats.Counts { return &c.quarters[i].Counts }).
			Number("start", func(i int) int64 { return c.quarters[i].start }).
			Number("previous", func(i int) int64 { return c.quarters[i].previous }),
	)
}

func withLines(table string, rollUp int64, count int, lines func(row int) *line) *db.Rows {
	return withFigures(table, rollUp, count, func(i int) *stats.Counts { return &lines(i).Counts }).
		Number("line", func(i int) int64 { return int64(i) }).
		Number("value_id", func(i int) int64 { return lines(i).valueID }).
		Text("value", func(i int) string { return lines(i).value })
}

func withFigures(table string, rollUp int64, count int, counts func(row int) *stats.Counts) *db.Rows {
	rows := db.Into(table, count).Number("rollup_id", func(int) int64 { return rollUp })
	for _, figure := range figures {
		rows.Number(figure.column, func(i int) int64 { return *figure.field(counts(i)) })
	}
	return rows
}
