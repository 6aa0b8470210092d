package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"signpost/domain/link"
)

var singleWrites = []string{"create", "edit", "capped click"}

// writesBesideImport times single writes on a quiet server, and then for as long as an import runs.
func (b *bench) writesBesideImport(database string, rows int) error {
	server, err := b.startEmpty(database)
	if err != nil {
		return err
	}
	defer server.stop()
	capped, err := call[link.Link](server, http.MethodPost, "/api/v1/links", link.Spec{URL: destination, MaxClicks: 1 << 40})
	if err != nil {
		return err
	}
	file, quietUntil := inventExport(rows), time.Now().Add(2*b.duration)
	quiet, err := server.timeWrites(&capped, func() bool { return time.Now().Before(quietUntil) })
	if err != nil {
		return err
	}
	var importing errgroup.Group
	started, done := time.Now(), make(chan struct{}, 1)
	importing.Go(func() error {
		defer func() { done <- struct{}{} }()
		return server.importAll(file, rows)
	})
	beside, err := server.timeWrites(&capped, func() bool { return len(done) == 0 })
	if importErr := importing.Wait(); err != nil || importErr != nil {
		return errors.Join(err, importErr)
	}
	for i, what := range singleWrites {
		report(what+" beside an import", "p99 %.1f times the quiet one (%s, from %s)", float64(beside[i])/float64(quiet[i]),
			beside[i].Round(100*time.Microsecond), quiet[i].Round(100*time.Microsecond))
	}
	report("that import", "%.0f rows/s", float64(rows)/time.Since(started).Seconds())
	return nil
}

// timeWrites returns the p99 of each of the singleWrites, which it makes in turn with a short pause.
func (s *signpost) timeWrites(capped *link.Link, going func() bool) (p99 []time.Duration, err error) {
	unique := func() string { return strconv.FormatInt(time.Now().UnixNano(), 36) }
	writes := []func() error{
		func() error {
			_, err := s.send(http.MethodPost, "/api/v1/links", link.Spec{URL: destination + "/" + unique()})
			return err
		},
		func() error {
			_, err := s.send(http.MethodPatch, "/api/v1/links/"+capped.ID.String(), link.Spec{URL: destination, Title: unique()})
			return err
		},
		func() error { return s.followAs(capped.Key, person{userAgent: fmt.Sprintf(agentForms[2], 40)}) },
	}
	times := make([][]time.Duration, len(writes))
	for going() {
		for i, write := range writes {
			time.Sleep(10 * time.Millisecond)
			started := time.Now()
			if err := write(); err != nil {
				return nil, err
			}
			times[i] = append(times[i], time.Since(started))
		}
	}
	for _, took := range times {
		slices.Sort(took)
		p99 = append(p99, took[len(took)*99/100])
	}
	return p99, nil
}
