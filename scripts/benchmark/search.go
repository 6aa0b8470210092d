package main

import (
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"signpost/infra/store"
)

// search times lists of imported links. Only the binary writes to the database, so -binary may name any release.
func (b *bench) search(database string) error {
	place, err := b.newPlace(database)
	if err != nil {
		return err
	}
	server, err := b.startSignpost(place)
	if err != nil {
		return err
	}
	defer server.stop()
	words, rows := newCorpus(), b.large/10
	if err := server.importAll(words.export(rows), rows); err != nil {
		return err
	}
	waited, err := awaitIndex(place, rows)
	if err != nil {
		return err
	}
	report(fmt.Sprintf("index of %d links", rows), "complete %.0f s after their import", waited.Seconds())

	term := func(text string) string { return "search=" + url.QueryEscape(text) }
	for _, list := range []struct{ what, query string }{
		{"common word", term(words.latin[1])},
		{"uncommon word", term(words.latin[300])},
		{"rare word", term(words.latin[30_000])},
		{"absent word", term("nosuchword")},
		{"Cyrillic word", term(words.cyrillic[300])},
		{"Chinese word", term(words.han[300])},
		{"two Chinese characters", term(string([]rune(words.han[300])[:2]))},
		{"two Latin letters, absent", term("~q")},
		{"two words", term(words.latin[5] + " " + words.latin[60])},
		{"URL", term("https://shop0.example/" + words.latin[1000])},
		{"common word by clicks", term(words.latin[1]) + "&sort=clicks"},
		{"tag by clicks", "tag=tag1&sort=clicks"},
	} {
		timed, err := b.interleave(func() (load, error) {
			return (&sized{signpost: server}).timeCalls("/api/v1/links?"+list.query, 9)
		})
		if err != nil {
			return err
		}
		report(list.what, "%.1f ms", 1000/timed[0].rate())
	}
	return nil
}

// awaitIndex returns how long the server took to index the links. An earlier release leaves the last 500 out.
func awaitIndex(place store.Options, links int) (time.Duration, error) {
	driver, source := "pgx", place.DatabaseURL
	if source == "" {
		driver, source = "sqlite", filepath.Join(place.DataDir, "signpost.db")
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	waited, err := waitUntil(time.Hour, func() (done bool, err error) {
		err = db.QueryRow("SELECT COALESCE(MAX(last_link_id), 0) + 500 >= $1 FROM search_progress", links).Scan(&done)
		return done, err
	})
	if err == nil && place.DatabaseURL != "" {
		err = execute(place.DatabaseURL, "VACUUM ANALYZE") // as autovacuum will within a minute
	}
	return waited, err
}
