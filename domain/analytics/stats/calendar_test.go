package stats

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIntervalsFollowTheClocks(t *testing.T) {
	for _, c := range []struct {
		zone     string
		interval Interval
		within   string
		start    string
		length   time.Duration
	}{
		{"Europe/Berlin", Day, "2026-01-01T23:30:00Z", "2026-01-02T00:00:00+01:00", 24 * time.Hour},
		{"Europe/Berlin", Day, "2026-03-29T12:00:00Z", "2026-03-29T00:00:00+01:00", 23 * time.Hour},
		{"Europe/Berlin", Day, "2026-10-25T12:00:00Z", "2026-10-25T00:00:00+02:00", 25 * time.Hour},
		{"Europe/Berlin", Hour, "2026-10-25T00:30:00Z", "2026-10-25T02:00:00+02:00", time.Hour},
		{"Europe/Berlin", Hour, "2026-10-25T01:30:00Z", "2026-10-25T02:00:00+01:00", time.Hour},
		{"America/Santiago", Day, "2026-09-06T15:00:00Z", "2026-09-06T01:00:00-03:00", 23 * time.Hour},
		{"America/Havana", Day, "2025-11-02T15:00:00Z", "2025-11-02T00:00:00-04:00", 25 * time.Hour},
		{"Asia/Kolkata", Hour, "2026-05-01T10:29:00Z", "2026-05-01T15:00:00+05:30", time.Hour},
		{"Asia/Kathmandu", Day, "2026-05-01T18:15:00Z", "2026-05-02T00:00:00+05:45", 24 * time.Hour},
		{"Australia/Lord_Howe", Hour, "2026-10-03T15:40:00Z", "2026-10-04T02:30:00+11:00", 30 * time.Minute},
		{"UTC", Week, "2027-01-01T12:00:00Z", "2026-12-28T00:00:00Z", 7 * 24 * time.Hour},
		{"America/New_York", Month, "2026-04-01T03:59:00Z", "2026-03-01T00:00:00-05:00", 31*24*time.Hour - time.Hour},
	} {
		zone, err := Zone(c.zone)
		require.NoError(t, err)
		within, err := time.Parse(time.RFC3339, c.within)
		require.NoError(t, err)
		start := c.interval.Start(within.In(zone))
		assert.Equal(t, c.start, start.Format(time.RFC3339), "%v", c)
		assert.Equal(t, c.length, c.interval.Next(start).Sub(start), "%v", c)
	}
}

func TestADateIsAWholeDayInItsZone(t *testing.T) {
	zone, err := Zone("Asia/Seoul")
	require.NoError(t, err)
	from, err := ParseBound("from", "2026-03-01", zone, false)
	require.NoError(t, err)
	to, err := ParseBound("to", "2026-03-01", zone, true)
	require.NoError(t, err)
	assert.Equal(t, "2026-02-28T15:00:00Z", from.UTC().Format(time.RFC3339))
	assert.Equal(t, "2026-03-01T15:00:00Z", to.UTC().Format(time.RFC3339))

	_, err = ParseBound("from", "1 March", zone, false)
	assert.ErrorContains(t, err, "from: is not a date")
}
