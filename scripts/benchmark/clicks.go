package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// settle waits until the journal is empty, and checks that the store then holds a visit for every redirect that was answered.
// took leaves out that check, which for millions of visits is a long report.
func (s *signpost) settle() (answers int64, took time.Duration, err error) {
	if took, err = s.awaitStored(); err != nil {
		return 0, 0, err
	}
	var stored int64
	_, err = waitUntil(time.Minute, func() (bool, error) {
		if answers, err = s.metric(`requests_total{status="3xx"}`); err != nil {
			return false, err
		}
		stored, err = s.storedVisits()
		return stored == answers, err
	})
	if err != nil {
		err = fmt.Errorf("%d visits stored for %d answers: %w", stored, answers, err)
	}
	return answers, took, err
}

// awaitStored returns how long the journal took to empty.
func (s *signpost) awaitStored() (time.Duration, error) {
	return waitUntil(2*time.Minute, func() (bool, error) {
		backlog, err := s.metric("journal_backlog_bytes")
		return backlog == 0, err
	})
}

func (b *bench) redirects(database string) error {
	server, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer server.stop()
	time.Sleep(2 * time.Second)
	report("idle", "%.0f MB resident, of which %.0f MB are pages of the binary", server.megabytes("VmRSS"), server.megabytes("RssFile"))
	keys, err := server.makeLinks("")
	if err != nil {
		return err
	}
	nginx, err := b.startNginx()
	if err != nil {
		return err
	}
	defer nginx.stop()

	var answers int64
	var lags []time.Duration
	results, err := b.againstBare(b.hotClicks(keys),
		func() (load, error) { return b.hotClicks(keys)(nginx, b.duration) },
		func() (load, error) {
			result, err := b.hotClicks(keys)(server.process, b.duration)
			if err != nil {
				return load{}, err
			}
			var lag time.Duration
			answers, lag, err = server.settle()
			lags = append(lags, lag)
			return result, err
		})
	if err != nil {
		return err
	}
	reportAgainst(results[0], "nginx", results[1])
	reportAgainst(results[0], "Signpost", results[2])
	report("visits stored", "all %d answers, at most %.1f s after a round's end", answers, slices.Max(lags).Seconds())
	report("peak", "%.0f MB resident", server.megabytes("VmHWM"))
	return nil
}

func (b *bench) creates(database string) error {
	server, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer server.stop()
	results, err := b.againstBare(b.hotClicks([]string{"abcde"}),
		func() (load, error) { return b.create(server) },
		func() (load, error) { return b.createOver(256, server) })
	if err != nil {
		return err
	}
	// The second tells whether the first is bound by work, or by waiting for the lock.
	for i, what := range []string{"durable creates", "the same, 256 connections"} {
		made := results[i+1]
		report(what, "%.3f of bare (%.0f/s), p99 %s", made.ratioTo(results[0]), made.rate(), made.p99())
	}
	return nil
}

func (b *bench) sustained(database string) error {
	server, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer server.stop()
	keys, err := server.makeLinks("")
	if err != nil {
		return err
	}
	return b.sustainLoad(server, b.hotClicks(keys))
}

// sustainLoad shows whether storing keeps up with answering.
func (b *bench) sustainLoad(server *signpost, click clicks) error {
	var backlogs [3]int64
	var watcher errgroup.Group
	watch := func() error {
		for started := time.Now(); time.Since(started) < b.sustain; time.Sleep(time.Second) {
			third := int(3 * time.Since(started) / b.sustain)
			backlog, err := server.metric("journal_backlog_bytes")
			if err != nil {
				return err
			}
			backlogs[third] = max(backlogs[third], backlog)
		}
		return nil
	}
	bare, err := b.againstBare(click)
	if err != nil {
		return err
	}
	watcher.Go(watch)
	serverTime, machineTime := server.cpuMicroseconds(), machineMicroseconds()
	result, err := click(server.process, b.sustain)
	if err != nil {
		return err
	}
	serverTime, machineTime = server.cpuMicroseconds()-serverTime, machineMicroseconds()-machineTime
	peak := server.megabytes("VmHWM") // before the report that checks the count
	lag, err := server.awaitStored()
	if err := errors.Join(err, watcher.Wait()); err != nil {
		return err
	}
	// The machine's speed drifts, so bare Fiber runs again, while the server is kept from its background work.
	resume := server.pause()
	bareAfter, err := b.againstBare(click)
	if resume(); err != nil {
		return err
	}
	bareRate := (bare[0].rate() + bareAfter[0].rate()) / 2
	answers, _, err := server.settle()
	if err != nil {
		return err
	}
	report("Signpost for "+b.sustain.String(), "%.3f of bare (%.0f/s), p99 %s", result.rate/bareRate, result.rate, result.p99)
	report("CPU for a click", "%.0f µs in the server, and %.0f µs in all", serverTime/float64(result.answers), machineTime/float64(result.answers))
	report("largest backlog by thirds", "%.0f, %.0f and %.0f MB", float64(backlogs[0])/1e6, float64(backlogs[1])/1e6, float64(backlogs[2])/1e6)
	report("visits stored", "all %d answers, %.1f s after the end", answers, lag.Seconds())
	report("peak", "%.0f MB resident", peak)
	return nil
}
