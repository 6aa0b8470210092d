package visitstore

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
)

// tagSeparator is in no tag.
const tagSeparator = "\n"

// dayVisit is what a roll-up reads of a visit, stored or expired.
type dayVisit struct {
	visitor sql.NullInt64
	quarter int64
	// counts has no Visitors, which figures works out.
	counts stats.Counts
	// These three are for the rows of the first release. See KnownFor and UnhashedVisitors.
	onlyFor                   string
	newOnLink, newInWorkspace int64
}

// countDay counts a day by several dimensions, and by time, in one reading of its visits. A GROUP BY for each
// would read and sort them two dozen times. They are sorted by visitor, so a line counts distinct visitors by
// comparing each with its previous one.
func (s *Store) countDay(r *report, dimensions []dimension.Name) ([]rollUpContent, error) {
	var next dayVisit
	var columns []string
	var counters []*dimensionCounter
	var visits int64
	firstAt := spanOf(r.days).FirstAt
	fields := []any{&next.visitor, &next.quarter, &next.onlyFor, &next.newOnLink, &next.newInWorkspace}
	for _, figure := range figures {
		if figure.counts != "" {
			columns, fields = append(columns, visitsWhere(figure.counts)), append(fields, figure.field(&next.counts))
		}
	}
	for _, by := range dimensions {
		one := newDimensionCounter(by, countsLinkVisitors(r.Filters, by))
		counters, columns, fields = append(counters, one), append(columns, columnOf(by, firstAt)), append(fields, &one.value)
	}
	quarters := quarterCounter{ofLink: countsLinkVisitors(r.Filters, ""), quarters: map[quarterKey]*quarter{}}
	err := s.ScanEach(r.q.Raw("?", r.dayVisits(columns)), func() {
		visits++
		quarters.add(&next)
		for _, one := range counters {
			one.add(&next)
		}
	}, fields...)

	var counted []rollUpContent
	for _, one := range counters {
		if one.by.Name != "" && visits < max(s.RollUpFrom.ByQuarter, s.RollUpFrom.PerLineQuarter*int64(len(one.quarters))) {
			one.quarters = nil
		}
		if one.lines == nil {
			continue
		}
		content := one.content()
		if content.by == "" {
			content.quarters = slices.Collect(maps.Values(quarters.quarters))
		}
		counted = append(counted, content)
	}
	return counted, err
}

func (r *report) dayVisits(columns []string) clause.Expr {
	days := spanOf(r.days)
	ids, filters := idRange{days.FirstID, days.LastID}, Where(r.WorkspaceID, r.Filters)
	shared := "visitor, at, new_on_link, new_in_workspace, link_id, kind, bot, " + strings.Join(DimensionColumns(), ", ")
	return gorm.Expr(fmt.Sprintf(`
		SELECT visitor, %[1]s, only_for, new_on_link, new_in_workspace, %[2]s FROM (
			SELECT %[3]s, 1 AS visits, '' AS only_for FROM visits WHERE ? AND ?
			UNION ALL SELECT %[3]s, visits, only_for FROM expired_visits WHERE ? AND ?
		) AS visited ORDER BY visitor, at`, truncated("at", stats.Quarter), strings.Join(columns, ", "), shared),
		filters, r.inStored(days, ids), filters, r.inExpired(days, ids))
}

// columnOf returns the SQL for a visit's value. Unlike a grouping it joins nothing, so that a visit stays one row.
// By time, a day has one line, whose value is its start.
func columnOf(by dimension.Name, firstAt int64) string {
	switch by {
	case "":
		return strconv.FormatInt(firstAt, 10)
	case dimension.Domain:
		return "(SELECT domain_id FROM links WHERE links.id = visited.link_id)"
	case dimension.Tag:
		return "COALESCE((SELECT string_agg(tag, '" + tagSeparator + "') FROM link_tags WHERE link_tags.link_id = visited.link_id), '')"
	}
	return ValueOf(by)
}

// figures returns what the visit adds to a line. isNew is set if the line has no earlier visit of the same visitor.
func (v *dayVisit) figures(isNew, ofLink bool) stats.Counts {
	counts := v.counts
	switch {
	case v.visitor.Valid && isNew:
		counts.Visitors = 1
	case ofLink:
		counts.Visitors = v.newOnLink
	default:
		counts.Visitors = v.newInWorkspace
	}
	return counts
}

// quarterCounter counts by quarter of an hour, and by the quarter of the visitor's last click in the hour before, or 0.
// From those, the distinct visitors of any hour are a sum.
type quarterCounter struct {
	ofLink      bool
	quarters    map[quarterKey]*quarter
	last        quarterKey
	lastVisitor sql.NullInt64
}

func (t *quarterCounter) add(v *dayVisit) {
	if v.onlyFor != "" {
		return
	}
	returning := v.visitor.Valid && v.visitor == t.lastVisitor
	isNew := !returning || v.quarter != t.last.start
	if !returning || v.quarter-t.last.start >= time.Hour.Milliseconds() {
		t.last, t.lastVisitor = quarterKey{start: v.quarter}, v.visitor
	} else if isNew {
		t.last = quarterKey{start: v.quarter, previous: t.last.start}
	}
	if t.quarters[t.last] == nil {
		t.quarters[t.last] = &quarter{quarterKey: t.last}
	}
	t.quarters[t.last].Add(v.figures(isNew, t.ofLink))
}
