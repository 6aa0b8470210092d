package linkfile

import (
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// readings are the days that a date of three numbers could mean.
type readings map[DateOrder]time.Time

// readingsOf leaves out a year-first reading in the future for a date that must be past.
func readingsOf(date string, past bool) readings {
	found, parts := readings{}, dateParts(date)
	for order, layout := range map[DateOrder]string{DayFirst: "2 1 2006", MonthFirst: "1 2 2006"} {
		if day, err := time.Parse(layout, withFullYear(parts)); err == nil {
			found[order] = day
		}
	}
	day, err := time.Parse("2006 1 2", "20"+parts)
	// Dashes go with the year first, so 27-1-15 could have it there too.
	written := twoDigitParts.MatchString(parts) || strings.Contains(date, "-")
	if err == nil && (len(found) == 0 || written && (!past || day.Before(time.Now()))) {
		found[YearFirst] = day
	}
	return found
}

// agreed returns the day, if all readings give the same.
func (r readings) agreed() (time.Time, bool) {
	days := slices.CompactFunc(slices.Collect(maps.Values(r)), time.Time.Equal)
	if len(days) != 1 {
		return time.Time{}, false
	}
	return days[0], true
}

// possibleOrders returns the orders in which all of a file's dates can be read, and the last row that ruled one out.
func possibleOrders(all rows, l layout) (orders []DateOrder, shownBy int) {
	orders = []DateOrder{DayFirst, MonthFirst, YearFirst}
	for r, err := range all {
		if err != nil || r.err != nil {
			continue
		}
		for i, f := range l.fields {
			if f != fieldCreatedAt && f != fieldExpiresAt && f != fieldStartsAt {
				continue
			}
			date, _, _ := cutTimeOfDay(norm.NFKC.String(r.cell(i)))
			found, before := readingsOf(date, f == fieldCreatedAt), len(orders)
			orders = slices.DeleteFunc(orders, func(order DateOrder) bool { return len(found) > 0 && found[order].IsZero() })
			if len(orders) < before {
				shownBy = r.Number
			}
		}
	}
	return orders, shownBy
}
