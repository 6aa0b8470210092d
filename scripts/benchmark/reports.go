package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"signpost/infra/store"
)

// seededZone is the workspace's. Its days start at half past the hour in UTC.
const seededZone = "Asia/Kolkata"

func (b *bench) manyVisits(database string) error {
	fill := func(s seeder, one *sized) (err error) {
		if one.keys, err = s.links(crowdLinks, 1000); err != nil {
			return err
		}
		return s.visits(one.count)
	}
	zone, err := time.LoadLocation(seededZone)
	if err != nil {
		return err
	}
	year, month, day := time.Now().In(zone).AddDate(0, 0, 1-seededDays).Date()
	from := time.Date(year, month, day, 0, 0, 0, 0, zone)
	path := "/api/v1/stats?from=" + from.Format(time.DateOnly) + "&"
	return b.compareSizes(database, "visits", fill, func(both [2]*sized) error {
		for _, query := range []string{
			"", "by=country", "by=referrer", "by=link", "by=destination", "by=tag",
			"by=link&sort=visitors", "by=link&sort=installs", "by=link&sort=sales", "interval=hour",
			"tz=UTC&by=country", "tz=UTC&by=link",
			"linkId=1", "linkId=1&by=country", "linkId=1000&by=country", "tag=tag0&by=country",
		} {
			if err := b.compareCost("stats?"+query, both, func(s *sized) (load, error) { return s.timeCalls(path+query, 3) }); err != nil {
				return err
			}
		}
		return errors.Join(b.againstPlainSQL(both[1], path+filteredReport, from), b.clicksBesideReports(both[1], path+filteredReport),
			b.expireBesideClicks(both[1]))
	})
}

const filteredReport = "country=AB&platform=ios&by=referrer"

// plainSQL asks what filteredReport does, as an analyst would: once by day, and once for the top referrers.
func plainSQL(from time.Time) []string {
	const figures = `
		COUNT(*) FILTER (WHERE kind = 'web' AND NOT bot) AS clicks, COUNT(DISTINCT visitor),
		COUNT(*) FILTER (WHERE qr), COUNT(*) FILTER (WHERE suspect <> ''), COUNT(*) FILTER (WHERE bot),
		COUNT(*) FILTER (WHERE kind = 'open'), COUNT(*) FILTER (WHERE kind = 'install')`
	visits := fmt.Sprintf(" FROM visits WHERE workspace_id = 1 AND at >= %d AND country = 'AB' AND platform = 'ios' ", from.UnixMilli())
	return []string{
		"SELECT day, " + figures + visits + "GROUP BY day",
		"SELECT referrer_site, " + figures + visits + "GROUP BY referrer_site ORDER BY clicks DESC LIMIT 100",
	}
}

func (b *bench) againstPlainSQL(large *sized, path string, from time.Time) error {
	database, err := openSQL(large.place)
	if err != nil {
		return err
	}
	defer database.Close()
	results, err := b.interleave(func() (load, error) { return large.timeCalls(path, 1) }, func() (load, error) {
		started := time.Now()
		for _, statement := range plainSQL(from) {
			if _, err := database.Exec(statement); err != nil {
				return load{}, err
			}
		}
		return load{rate: 1 / time.Since(started).Seconds()}, nil
	})
	if err == nil {
		report("two filters and a breakdown", "%.2f times plain SQL (%.0f ms, against %.0f ms)",
			results[1].ratioTo(results[0]), 1000/results[0].rate(), 1000/results[1].rate())
	}
	return err
}

// openSQL uses the drivers that the store has registered.
func openSQL(place store.Options) (*sql.DB, error) {
	if place.DatabaseURL != "" {
		return sql.Open("pgx", place.DatabaseURL)
	}
	return sql.Open("sqlite", "file:"+filepath.Join(place.DataDir, "signpost.db")+"?mode=ro")
}

// clicksBesideReports clicks first alone, and then while reports follow on each other.
func (b *bench) clicksBesideReports(large *sized, path string) error {
	for reports, what := range []string{"clicks alone", "clicks beside reports"} {
		until := time.Now().Add(2 * b.duration)
		var asking errgroup.Group
		asking.Go(func() (err error) {
			for reports > 0 && err == nil && time.Now().Before(until.Add(time.Second)) {
				_, err = large.send(http.MethodGet, path, nil)
			}
			return err
		})
		err := large.timeClicks(what, large.keys, func() (bool, error) { return time.Now().Before(until), nil })
		if err := errors.Join(err, asking.Wait()); err != nil {
			return err
		}
	}
	return nil
}
