package visit

import "time"

// Day is a date, counted from 1 January 1970. A visit's day is the date in its workspace's time zone.
type Day int64

// DayOf returns the UTC day of a time.
func DayOf(at time.Time) Day {
	return DayIn(at, time.UTC)
}

// DayIn returns the date that a zone's calendars show at a time.
func DayIn(at time.Time, zone *time.Location) Day {
	_, offset := at.In(zone).Zone()
	return Day((at.Unix() + int64(offset)) / (24 * 60 * 60))
}
