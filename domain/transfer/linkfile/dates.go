package linkfile

import (
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"signpost/domain/base/fault"
)

// DateOrder says how to read a date like 01/02/2024.
type DateOrder string

// The orders. With none, the file's other dates have to settle it.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// Check lets the empty order pass.
func (o DateOrder) Check() error {
	if o != "" && o != DayFirst && o != MonthFirst && o != YearFirst {
		return fault.Field("dateOrder", "must be dmy, mdy or ymd")
	}
	return nil
}

var (
	errNotADate  = errors.New("is not a date; write it like 2024-08-15 or 2024-08-15 15:03:56")
	errAmbiguous = errors.New("is ambiguous, and the file's other dates do not show whether the day, the month or the year is first; " +
		"set the date order to dmy or mdy, or to ymd")

	timeOfDayPattern = regexp.MustCompile(`(?i)(?:T|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? *([AP]M)? *(?:Z|UTC|GMT)? *(?:([+-])(\d\d?):?(\d\d)?)?(?: UTC| \(.*\))?$`)
	// dayAffixes are a weekday, the ending of 15th and the t of Sept.
	dayAffixes = regexp.MustCompile(`\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b|(sep)t\b`)
	shortYear  = regexp.MustCompile(`^((?:[a-z]+|\d\d?) \w+ )(\d\d)$`)

	// twoDigitParts could have the year at either end, and yearMarked says that it is first.
	twoDigitParts = regexp.MustCompile(`^\d\d \d\d \d\d$`)
	yearMarked    = regexp.MustCompile(`^\s*(\d\d\s*[年년])`)

	// plainLayouts are the ways to write a day that can mean only one.
	plainLayouts = []string{"2006 1 2", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2006 Jan 2", "2006 January 2"}
)

// minUnixTime is above any serial number, and any day written as 20240815.
const minUnixTime = 1e8

// dateParser reads the dates of one file. A time with no zone is UTC.
type dateParser struct {
	// orders returns those that the file may be in. It is asked only when a date needs it, since it reads the file.
	orders func() []DateOrder
	// dayZero is the date whose serial number is 0.
	dayZero time.Time
	// past is set while a date of creation is read.
	past bool
}

// ExcelDayZero is the date whose serial number is 0, unless a workbook says otherwise.
var ExcelDayZero = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

// parse reads a day with no time as its first moment.
func (c dateParser) parse(cell string) (time.Time, error) {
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
func (c dateParser) parseEnd(cell string) (time.Time, error) {
	return c.parseAt(cell, 24*time.Hour-time.Second)
}

// parseCreated reads a day with no time as 10:00 UTC, when it is that day everywhere from Hawaii to New Zealand.
func (c dateParser) parseCreated(cell string) (time.Time, error) {
	c.past = true
	return c.parseAt(cell, 10*time.Hour)
}

func (c dateParser) parseAt(cell string, defaultTime time.Duration) (time.Time, error) {
	at, err := c.parse(cell)
	if err != nil || strings.ContainsAny(cell, ":：") || !at.Equal(at.Truncate(24*time.Hour)) {
		return at, err
	}
	if number, _ := strconv.ParseFloat(cell, 64); number >= minUnixTime { // any other text is 0
		return at, nil
	}
	return at.Add(defaultTime), nil
}

func (c dateParser) read(cell string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly, "20060102"} {
		if at, err := time.Parse(layout, cell); err == nil {
			return at, nil
		}
	}
	cell = norm.NFKC.String(cell)
	if number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
		return c.fromNumber(number)
	}
	date, sinceMidnight, err := cutTimeOfDay(cell)
	if err != nil {
		return time.Time{}, err
	}
	day, err := c.readDay(date)
	return day.Add(sinceMidnight), err
}

// fromNumber tells a spreadsheet's serial number from Unix seconds, milliseconds and microseconds
// by size: for the years in which there have been links, they do not overlap.
func (c dateParser) fromNumber(number float64) (time.Time, error) {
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

// cutTimeOfDay takes the time of day off a date, and returns it as the time since midnight in UTC.
func cutTimeOfDay(cell string) (date string, sinceMidnight time.Duration, err error) {
	match := timeOfDayPattern.FindStringSubmatch(cell)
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

func (c dateParser) readDay(date string) (time.Time, error) {
	bare := withFullYear(dateParts(date))
	for _, layout := range plainLayouts {
		if day, err := time.Parse(layout, bare); err == nil {
			return day, nil
		}
	}
	possible := readingsOf(date, c.past)
	if len(possible) == 0 {
		return time.Time{}, errNotADate
	}
	if day, ok := possible.agreed(); ok {
		return day, nil
	}
	orders := c.orders()
	maps.DeleteFunc(possible, func(order DateOrder, _ time.Time) bool { return !slices.Contains(orders, order) })
	// In a start or an expiry, a wrong guess would stop the link.
	if c.past && len(possible) > 1 && endsWithYear(date, possible) {
		delete(possible, YearFirst)
	}
	if day, ok := possible.agreed(); ok {
		return day, nil
	}
	return time.Time{}, errAmbiguous
}

// endsWithYear holds for 15/08/24 and 15.08.24. It does not for the dashes and the last dot of those who write the
// year first, nor for 24.03.09, whose link would then be more than ten years older.
func endsWithYear(date string, possible readings) bool {
	const maxYearsOlder = 10
	yearLast := max(possible[DayFirst].Year(), possible[MonthFirst].Year())
	return !strings.Contains(date, "-") && !strings.HasSuffix(date, ".") && possible[YearFirst].Year()-yearLast <= maxYearsOlder
}

// dateParts leaves a date's three parts, with one space between them.
func dateParts(date string) string {
	date = dayAffixes.ReplaceAllString(strings.ToLower(yearMarked.ReplaceAllString(date, "20$1")), "$1$2")
	isMark := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("/.,-年月日년월일", r) }
	return strings.Join(strings.FieldsFunc(date, isMark), " ")
}

func withFullYear(parts string) string {
	return shortYear.ReplaceAllString(parts, "${1}20$2")
}
