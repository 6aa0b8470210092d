package linkfile

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"signpost/domain/fault"
)

// DateOrder says how to read a date like 01/02/2024.
type DateOrder string

// The orders. With none, the file's other dates have to settle it.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Check lets the empty order pass.
func (o DateOrder) Check() error {
	if o != "" && o != DayFirst && o != MonthFirst {
		return fault.Field("dateOrder", "must be dmy or mdy")
	}
	return nil
}

var (
	errNotADate  = errors.New("is not a date; write it like 2024-08-15 or 2024-08-15 15:03:56")
	errAmbiguous = errors.New("could have the day or the month first, and the file's other dates do not settle it; set the date order to dmy or mdy")

	clockPattern = regexp.MustCompile(`(?i)(?:T|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? *([AP]M)? *(?:Z|UTC|GMT)? *(?:([+-])(\d\d?):?(\d\d)?)?(?: UTC| \(.*\))?$`)
	// dayFrills are a weekday, the ending of 15th and the t of Sept.
	dayFrills = regexp.MustCompile(`\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b|(sep)t\b`)
	shortYear = regexp.MustCompile(`^((?:[a-z]+|\d\d?) \w+ )(\d\d)$`)

	// plainLayouts are the ways to write a day that can mean only one.
	plainLayouts = []string{"2006 1 2", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2006 Jan 2", "2006 January 2"}
)

// minUnixTime is above any serial number, and any day written as 20240815.
const minUnixTime = 1e8

// calendar reads the dates of one file. A time with no zone is UTC.
type calendar struct {
	// order is asked only when a date needs it, since finding it out takes a pass over the file.
	order func() DateOrder
	// dayZero is the date whose serial number is 0.
	dayZero time.Time
}

func excelDayZero() time.Time {
	return time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
}

func (c calendar) parse(cell string) (time.Time, error) {
	if cell == "" {
		return time.Time{}, nil
	}
	at, err := c.read(cell)
	if at = at.UTC(); err == nil && (at.Year() < 1970 || at.Year() > 9999) {
		err = errNotADate
	}
	return at, err
}

// parseEnd reads a day with no time as its last second: a sale until the 25th includes the 25th.
func (c calendar) parseEnd(cell string) (time.Time, error) {
	const day = 24 * time.Hour
	at, err := c.parse(cell)
	number, _ := strconv.ParseFloat(cell, 64) // any other text is 0
	if timed := strings.ContainsAny(cell, ":：") || number >= minUnixTime; err != nil || timed || !at.Equal(at.Truncate(day)) {
		return at, err
	}
	return at.Add(day - time.Second), nil
}

func (c calendar) read(cell string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly, "20060102"} {
		if at, err := time.Parse(layout, cell); err == nil {
			return at, nil
		}
	}
	cell = norm.NFKC.String(cell)
	if number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
		return c.fromNumber(number)
	}
	date, sinceMidnight, err := cutClock(cell)
	if err != nil {
		return time.Time{}, err
	}
	day, err := c.readDay(date)
	return day.Add(sinceMidnight), err
}

// fromNumber tells a spreadsheet's serial number from Unix seconds, milliseconds and microseconds
// by size: for the years in which there have been links, they do not overlap.
func (c calendar) fromNumber(number float64) (time.Time, error) {
	switch {
	case number >= 2e4 && number < 1e5:
		return c.dayZero.Add(time.Duration(math.Round(number*86400)) * time.Second), nil
	case number >= minUnixTime && number < 1e10:
		return time.UnixMilli(int64(number * 1000)), nil
	case number >= 1e11 && number < 1e13:
		return time.UnixMilli(int64(number)), nil
	case number >= 1e14 && number < 1e16:
		return time.UnixMicro(int64(number)), nil
	}
	return time.Time{}, errNotADate
}

// cutClock takes the time of day off a date, and returns it as the time since midnight in UTC.
func cutClock(cell string) (date string, sinceMidnight time.Duration, err error) {
	match := clockPattern.FindStringSubmatch(cell)
	if match == nil {
		return cell, 0, nil
	}
	part := func(index int, unit string) time.Duration {
		length, _ := time.ParseDuration(match[index] + unit) // a part that is left out is 0
		return length
	}
	hours, minutes, seconds, offset := part(1, "h"), part(2, "m"), part(3, "s"), part(6, "h")+part(7, "m")
	if hours > 23*time.Hour || minutes >= time.Hour || seconds > time.Minute || offset > 14*time.Hour {
		return "", 0, errNotADate
	}
	switch strings.ToUpper(match[4]) {
	case "AM":
		hours %= 12 * time.Hour
	case "PM":
		hours = hours%(12*time.Hour) + 12*time.Hour
	}
	if match[5] == "-" {
		offset = -offset
	}
	return strings.TrimSuffix(cell, match[0]), hours + minutes + seconds - offset, nil
}

func (c calendar) readDay(date string) (time.Time, error) {
	date = bareDay(date)
	for _, layout := range plainLayouts {
		if day, err := time.Parse(layout, date); err == nil {
			return day, nil
		}
	}
	dayFirst, monthFirst := bothWays(date)
	switch {
	case dayFirst.IsZero() && monthFirst.IsZero():
		return time.Time{}, errNotADate
	case dayFirst.IsZero():
		return monthFirst, nil
	case monthFirst.IsZero(), dayFirst.Equal(monthFirst), c.order() == DayFirst:
		return dayFirst, nil
	case c.order() == MonthFirst:
		return monthFirst, nil
	}
	return time.Time{}, errAmbiguous
}

// bareDay leaves a date's three parts, with one space between them and the year in full.
func bareDay(date string) string {
	date = dayFrills.ReplaceAllString(strings.ToLower(date), "$1$2")
	parts := strings.FieldsFunc(date, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("/.,-年月日년월일", r) })
	return shortYear.ReplaceAllString(strings.Join(parts, " "), "${1}20$2")
}

// bothWays reads three numbers that end with the year. A reading that gives no date is zero.
func bothWays(bare string) (dayFirst, monthFirst time.Time) {
	dayFirst, _ = time.Parse("2 1 2006", bare)
	monthFirst, _ = time.Parse("1 2 2006", bare)
	return dayFirst, monthFirst
}

// settleOrder returns the order that all of a file's dates agree on, with the first row that shows it.
func settleOrder(all rows) (order DateOrder, shownBy int) {
	for r, err := range all {
		if err != nil || r.flaw != nil {
			continue
		}
		for _, cell := range r.dateCells() {
			shown := orderOfCell(cell)
			if order == "" {
				order, shownBy = shown, r.number
			} else if shown != "" && shown != order {
				return "", 0
			}
		}
	}
	return order, shownBy
}

// orderOfCell returns the one order in which a cell can be a date, or "".
func orderOfCell(cell string) DateOrder {
	date, _, _ := cutClock(norm.NFKC.String(cell))
	switch dayFirst, monthFirst := bothWays(bareDay(date)); {
	case dayFirst.IsZero() == monthFirst.IsZero():
		return ""
	case monthFirst.IsZero():
		return DayFirst
	}
	return MonthFirst
}
