package visitstore

import (
	"cmp"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"signpost/domain/analytics/dimension"
)

// maxLineQuarters bounds the memory that one dimension's lines take when they are divided by quarter of an hour.
const maxLineQuarters = 60_000

// dimensionCounter counts a day by one dimension, or as a whole. It is given the visits in the order of their visitors.
type dimensionCounter struct {
	by     dimension.Definition
	ofLink bool
	// value is that of the visit being read.
	value sql.NullString
	// Each is nil once it has too many rows for a roll-up.
	lines    map[string]*countedLine
	quarters map[lineQuarterKey]*lineQuarter
}

type countedLine struct {
	line
	// lastVisitor made the line's latest visit, in the quarter that starts at lastQuarter.
	lastVisitor sql.NullInt64
	lastQuarter int64
}

type lineQuarterKey struct {
	value string
	start int64
}

func newDimensionCounter(by dimension.Name, ofLink bool) *dimensionCounter {
	return &dimensionCounter{by: by.Definition(), ofLink: ofLink, lines: map[string]*countedLine{}, quarters: map[lineQuarterKey]*lineQuarter{}}
}

func (t *dimensionCounter) add(v *dayVisit) {
	if len(t.lines) > maxRollUpLines {
		t.lines = nil
	}
	if len(t.quarters) > maxLineQuarters {
		t.quarters = nil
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
	returning := v.visitor.Valid && line.lastVisitor == v.visitor
	counts := v.figures(!returning, t.ofLink)
	line.Add(counts)
	line.lastVisitor = v.visitor
	if t.quarters == nil {
		return
	}

	key := lineQuarterKey{value, v.quarter}
	quarter := t.quarters[key]
	if quarter == nil {
		quarter = &lineQuarter{start: v.quarter}
		t.quarters[key] = quarter
	}
	quarter.Add(counts)
	quarter.lastVisitors += counts.Visitors
	if returning {
		t.quarters[lineQuarterKey{value, line.lastQuarter}].lastVisitors--
		quarter.lastVisitors++
	}
	line.lastQuarter = v.quarter
}

func (t *dimensionCounter) content() rollUpContent {
	content, byID := rollUpContent{by: t.by.Name, lines: make([]*line, 0, len(t.lines))}, t.by.Name == "" || byDimension(t.by.Name).key == "value_id"
	keyOf := func(value string) lineKey {
		if !byID {
			return lineKey{value: value}
		}
		id, _ := strconv.ParseInt(value, 10, 64) // its column holds integers
		return lineKey{valueID: id}
	}
	for value, counted := range t.lines {
		counted.lineKey = keyOf(value)
		content.lines = append(content.lines, &counted.line)
	}
	for key, quarter := range t.quarters {
		quarter.lineKey = keyOf(key.value)
		content.lineQuarters = append(content.lineQuarters, quarter)
	}
	t.lines, t.quarters = nil, nil
	slices.SortFunc(content.lines, func(a, b *line) int { return cmp.Compare(a.valueID, b.valueID) }) // the order of the index
	return content
}
