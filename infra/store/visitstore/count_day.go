package visitstore

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	// counts has no Visitors, which addTo works out.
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
	fields := []any{&next.visitor, &next.quarter, &next.onlyFor, &next.newOnLink, &next.newInWorkspace}
	for _, figure := range figures {
		if figure.counts != "" {
			columns, fields = append(columns, visitsWhere(figure.counts)), append(fields, figure.field(&next.counts))
		}
	}
	for _, by := range dimensions {
		if by != "" {
			one := &dimensionCounter{by: by.Definition(), ofLink: countsLinkVisitors(r.Filters, by), lines: map[string]*countedLine{}}
			counters, columns, fields = append(counters, one), append(columns, columnOf(by)), append(fields, &one.value)
		}
	}
	quarters := quarterCounter{ofLink: countsLinkVisitors(r.Filters, ""), quarters: map[quarterKey]*quarter{}}
	err := s.ScanEach(r.q.Raw("?", r.dayVisits(columns)), func() {
		quarters.add(&next)
		for _, one := range counters {
			one.add(&next)
		}
	}, fields...)

	var counted []rollUpContent
	for _, one := range counters {
		if one.lines != nil {
			counted = append(counted, one.content())
		}
	}
	if slices.Contains(dimensions, "") {
		counted = append(counted, quarters.content(spanOf(r.days).FirstAt))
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
func columnOf(by dimension.Name) string {
	switch by {
	case dimension.Domain:
		return "(SELECT domain_id FROM links WHERE links.id = visited.link_id)"
	case dimension.Tag:
		return "COALESCE((SELECT string_agg(tag, '" + tagSeparator + "') FROM link_tags WHERE link_tags.link_id = visited.link_id), '')"
	}
	return ValueOf(by)
}

// addTo adds the visit's figures to a line's. isNew is set if the line has no earlier visit of the same visitor.
func (v *dayVisit) addTo(line *stats.Counts, isNew, ofLink bool) {
	line.Add(v.counts)
	switch {
	case v.visitor.Valid && isNew:
		line.Visitors++
	case ofLink:
		line.Visitors += v.newOnLink
	default:
		line.Visitors += v.newInWorkspace
	}
}

// dimensionCounter counts by one dimension.
type dimensionCounter struct {
	by     dimension.Definition
	ofLink bool
	// value is that of the visit being read.
	value sql.NullString
	// lines is nil once there are too many for a roll-up.
	lines map[string]*countedLine
}

type countedLine struct {
	stats.Counts
	lastVisitor sql.NullInt64
}

func (t *dimensionCounter) add(v *dayVisit) {
	if len(t.lines) > maxRollUpLines {
		t.lines = nil
	}
	if t.lines == nil || !t.value.Valid || v.onlyFor != "" && v.onlyFor != t.by.Column {
		return
	}
	if t.by.Name != dimension.Tag {
		t.count(t.value.String, v)
		return
	}
	for tag := range strings.SplitSeq(t.value.String, tagSeparator) {
		t.count(tag, v)
	}
}

func (t *dimensionCounter) count(value string, v *dayVisit) {
	line := t.lines[value]
	if line == nil {
		line = &countedLine{}
		t.lines[value] = line
	}
	v.addTo(&line.Counts, line.lastVisitor != v.visitor, t.ofLink)
	line.lastVisitor = v.visitor
}

func (t *dimensionCounter) content() rollUpContent {
	lines, byID := make([]line, 0, len(t.lines)), byDimension(t.by.Name).key() == "value_id"
	for value, counted := range t.lines {
		key := lineKey{value: value}
		if byID {
			key.value = ""
			key.valueID, _ = strconv.ParseInt(value, 10, 64) // its column holds integers
		}
		lines = append(lines, line{key, counted.Counts})
	}
	t.lines = nil
	slices.SortFunc(lines, func(a, b line) int { return cmp.Compare(a.valueID, b.valueID) }) // the order of the index
	return rollUpContent{by: t.by.Name, lines: lines}
}

// quarterCounter counts by quarter of an hour, and by the quarter in which the visitor last clicked before it, or 0.
// From those, the distinct visitors of any part of the day are a sum.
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
	if !returning {
		t.last, t.lastVisitor = quarterKey{start: v.quarter}, v.visitor
	} else if isNew {
		t.last = quarterKey{start: v.quarter, previous: t.last.start}
	}
	if t.quarters[t.last] == nil {
		t.quarters[t.last] = &quarter{quarterKey: t.last}
	}
	v.addTo(&t.quarters[t.last].Counts, isNew, t.ofLink)
}

// content has one line, for the whole day.
func (t *quarterCounter) content(start int64) rollUpContent {
	whole := line{lineKey: lineKey{valueID: start}}
	var quarters []quarter
	for _, one := range t.quarters {
		quarters = append(quarters, *one)
		if whole.Add(one.Counts); one.previous != 0 {
			whole.Visitors -= one.Visitors
		}
	}
	return rollUpContent{lines: []line{whole}, quarters: quarters}
}
