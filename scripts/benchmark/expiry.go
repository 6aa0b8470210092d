package main

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// expireBesideClicks restarts the server with a retention that takes nearly all its visits.
func (b *bench) expireBesideClicks(large *sized) error {
	database, err := openSQL(large.place)
	if err != nil {
		return err
	}
	defer database.Close()
	large.stop()
	server, err := b.startSignpost(large.place, "SIGNPOST_VISIT_RETENTION=1h")
	if err != nil {
		return err
	}
	defer server.stop()
	started := time.Now()
	err = server.timeClicks("clicks while visits expire", large.keys, func() (bool, error) {
		var oldest int64
		err := database.QueryRow("SELECT at FROM visits ORDER BY id LIMIT 1").Scan(&oldest)
		return oldest < started.Add(-time.Hour).UnixMilli(), err
	})
	report(fmt.Sprintf("expiring %d visits", large.count), "%.0f s, peak %.0f MB resident", time.Since(started).Seconds(), server.megabytes("VmHWM"))
	until := time.Now().Add(2 * b.duration)
	return errors.Join(err, server.timeClicks("clicks afterwards", large.keys, func() (bool, error) { return time.Now().Before(until), nil }))
}

// timeClicks asks going once a second, and then waits for that second's clicks to be stored.
func (s *signpost) timeClicks(what string, keys []string, going func() (bool, error)) (err error) {
	var redirects, storing []time.Duration
	for more := true; more && err == nil; more, err = going() {
		for range 100 {
			time.Sleep(10 * time.Millisecond)
			started := time.Now()
			if err := s.follow(keys[len(redirects)%len(keys)]); err != nil {
				return err
			}
			redirects = append(redirects, time.Since(started))
		}
		took, err := s.awaitStored()
		if err != nil {
			return err
		}
		storing = append(storing, took)
	}
	slices.Sort(redirects)
	report(what, "p99 %s, slowest %s, stored within %s", redirects[len(redirects)*99/100].Round(100*time.Microsecond),
		slices.Max(redirects).Round(100*time.Microsecond), slices.Max(storing).Round(time.Millisecond))
	return err
}
