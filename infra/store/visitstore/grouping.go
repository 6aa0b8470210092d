package visitstore

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"signpost/domain/analytics/dimension"
)

// grouping says which line a visit counts in. A line is known by a number or by a text, which these SQL expressions give.
type grouping struct {
	// by is empty for lines that are periods of time.
	by                   dimension.Name
	valueID, value, join string
	// key names the column that tells lines apart.
	key string
}

func byDimension(by dimension.Name) grouping {
	g := grouping{by: by, valueID: "0", value: "''", key: "value"}
	switch by {
	case dimension.Link, dimension.Destination:
		g.key, g.valueID = "value_id", by.Definition().Column
	case dimension.Domain:
		g.key, g.valueID = "value_id", "domain_id"
		g.join = "JOIN (SELECT id AS linked, domain_id FROM links) AS domains ON linked = link_id"
	case dimension.Tag:
		g.value, g.join = "COALESCE(tag, '')", "LEFT JOIN "+tagsOfLinks+" ON tagged = link_id"
	default:
		g.value = ValueOf(by)
	}
	return g
}

func byTime(start string) grouping {
	return grouping{valueID: start, value: "''", key: "value_id"}
}

// periods are the starts of periods that follow on each other, in milliseconds. The last has no end.
type periods []int64

// cuts counts the periods that start between a day's first and last visit.
func (p periods) cuts(d day) int {
	first, _ := slices.BinarySearch(p, d.FirstAt+1)
	end, _ := slices.BinarySearch(p, d.LastAt+1)
	return end - first
}

// divide reports whether a day's visits lie in more than one period.
func (p periods) divide(d day) bool {
	return p.cuts(d) > 0
}

// longest leaves out the last period.
func (p periods) longest() (length time.Duration) {
	for i := 1; i < len(p); i++ {
		length = max(length, time.Duration(p[i]-p[i-1])*time.Millisecond)
	}
	return length
}

// startOf returns the SQL for the start of the period that holds a column's time. SQLite knows no time zones,
// so each run of periods of one length, such as the days of a summer, becomes one case.
func (p periods) startOf(column string) string {
	last := len(p) - 1
	var cases strings.Builder
	for end := last; end > 0; {
		first, length := end-1, p[end]-p[end-1]
		for first > 0 && p[first]-p[first-1] == length {
			first--
		}
		fmt.Fprintf(&cases, " WHEN %[1]s >= %[2]d THEN %[1]s - (%[1]s - %[2]d) %% %[3]d", column, p[first], length)
		end = first
	}
	return fmt.Sprintf("CASE WHEN %s >= %d THEN %[2]d%s END", column, p[last], cases.String())
}

// truncated is the SQL for a column's time, rounded down.
func truncated(column string, step time.Duration) string {
	return fmt.Sprintf("%[1]s - %[1]s %% %d", column, step.Milliseconds())
}
