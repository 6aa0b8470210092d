package visitstore

import (
	"context"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// line is a row of a count.
type line struct {
	lineKey
	stats.Counts
}

type lineKey struct {
	valueID int64
	value   string
}

// readLines runs a select of value_id, value and the figures.
func (s *Store) readLines(r *report, statement clause.Expr) (lines []line, err error) {
	var next line
	err = s.ScanEach(r.q.Raw("?", statement), func() { lines = append(lines, next) },
		append([]any{&next.valueID, &next.value}, figureFields(&next.Counts)...)...)
	return lines, err
}

// Totals implements stats.Store.
func (s *Store) Totals(ctx context.Context, query *stats.Query, series []stats.Point) (totals stats.Totals, err error) {
	starts := make(periods, len(series))
	for i := range series {
		starts[i] = max(series[i].Start.UnixMilli(), query.From.UnixMilli())
	}
	totals.Series = series
	err = s.readReport(ctx, query, "totals", func(r *report) error {
		lines, err := s.countPeriods(r, starts)
		if err != nil {
			return err
		}
		converted, err := s.readConversions(r, byTime(starts.startOf("at")))
		if err != nil {
			return err
		}
		for _, counted := range slices.Concat(lines, converted) {
			at, _ := slices.BinarySearch(starts, counted.valueID)
			series[at].Add(counted.Counts)
			totals.Add(counted.Counts)
		}
		// Where a day is divided, one visitor can be in several points.
		if len(lines) > 1 && slices.ContainsFunc(r.days, func(d day) bool { return r.touches(d) && starts.divide(d) }) {
			if lines, err = s.countPeriods(r, starts[:1]); err != nil {
				return err
			}
			totals.Visitors = lines[0].Visitors
		}
		if totals.VisitorsUntil, err = r.visitorsUntil(); err != nil {
			return err
		}
		var moved db.Millis
		if err := r.q.Raw(movedBefore).Scan(&moved).Error; err != nil {
			return err
		}
		totals.CompleteFrom, err = CompleteFrom(r.q, query, moved)
		return err
	})
	return totals, err
}

func (s *Store) countPeriods(r *report, starts periods) ([]line, error) {
	parts, err := r.byPeriod(starts)
	if err != nil {
		return nil, err
	}
	return s.readLines(r, summedBy("value_id, value", parts...))
}

// Breakdown implements stats.Store.
func (s *Store) Breakdown(ctx context.Context, query *stats.Query) (named []stats.Line, err error) {
	err = s.readReport(ctx, query, "a breakdown", func(r *report) error {
		top, err := s.topLines(r)
		if err != nil {
			return err
		}
		converted, err := s.readConversions(r, byDimension(query.By))
		if err != nil {
			return err
		}
		lines, err := s.readLines(r, top)
		if err != nil {
			return err
		}
		var ids []int64
		for _, counted := range withConversions(lines, converted) {
			named, ids = append(named, stats.Line{Value: counted.value, Counts: counted.Counts}), append(ids, counted.valueID)
		}
		return s.NameLines(r.q, query.By, named, ids)
	})
	return named, err
}

// NameLines looks up the values that are rows of other tables. ids has one for each line.
func (s *Store) NameLines(q *gorm.DB, by dimension.Name, lines []stats.Line, ids []int64) error {
	byID := map[int64]*stats.Line{}
	for i, id := range ids {
		if byID[id] = &lines[i]; by == dimension.Domain {
			lines[i].DomainID = domains.ID(id)
		}
	}
	var id, domain int64
	var value string
	among := s.In("id", db.NumbersOf(byID))
	switch by {
	case dimension.Link:
		return s.ScanEach(q.Raw("SELECT id, domain_id, key FROM links WHERE ?", among), func() {
			byID[id].LinkID, byID[id].DomainID, byID[id].Value = link.ID(id), domains.ID(domain), value
		}, &id, &domain, &value)
	case dimension.Destination:
		return s.ScanEach(q.Raw("SELECT id, value FROM texts WHERE ?", among), func() { byID[id].Value = value }, &id, &value)
	}
	return nil
}
