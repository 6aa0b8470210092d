package main

import (
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/infra/store/db"
)

const (
	base62         = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	linksPerInsert = 200_000
	readsPerRound  = 5000
	// firstSeededID is the first that takes five digits, as most do among 100 million.
	firstSeededID = 15_018_571
)

// keyPlaces give the default key of the link with a number from 0: five digits of its id, and three that stand for random ones.
var keyPlaces = []int{62 * 62 * 62 * 62, 62 * 62 * 62, 62 * 62, 62, 1, 7, 11, 13}

func seededKey(number int) string {
	text := make([]byte, len(keyPlaces))
	for i, place := range keyPlaces {
		text[i] = base62[number/place%62]
	}
	return string(text)
}

// linksBySQL makes count plain links, and leaves them out of the search index. Through the product's code,
// and with that index, 100 million would take hours.
func (s seeder) linksBySQL(count int) error {
	digits := mapped(keyPlaces, func(place int) string {
		return fmt.Sprintf("substr('%s', CAST(n / %d %% 62 + 1 AS INTEGER), 1)", base62, place)
	})
	// The hashes are spread over all values, so that a new link's lands anywhere in their index.
	spread := fmt.Sprintf("n * %d", math.MaxUint32/count)
	hash := "unhex(printf('%08x%024x', " + spread + ", n))"
	if s.place.DatabaseURL != "" {
		hash = "decode(lpad(to_hex(" + spread + "), 8, '0') || lpad(to_hex(n), 24, '0'), 'hex')"
	}
	for made := 0; made < count; made += linksPerInsert {
		last := min(made+linksPerInsert, count) - 1
		statements := fmt.Sprintf(`
			WITH RECURSIVE numbers (n) AS (SELECT CAST(%[1]d AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < %[2]d)
			INSERT INTO links (id, workspace_id, domain_id, endpoint_id, created_at, updated_at, archived, sole_key,
				key, campaign, password_hash, request_hash, spec)
			SELECT n + %[7]d, 1, 1, 0, %[3]d, %[3]d, FALSE, TRUE, %[4]s, '', '', %[5]s, '{"url":"%[6]s/' || n || '"}' FROM numbers;
			INSERT INTO link_keys (domain_id, fold, key, matching, workspace_id, link_id)
			SELECT 1, replace(replace(replace(lower(key), 'o', '0'), 'i', '1'), 'l', '1') AS fold, key, 0, 1, id
			FROM links WHERE id >= %[1]d + %[7]d ORDER BY fold;
			UPDATE counters SET value = %[2]d + %[7]d WHERE name = 'links';
			DELETE FROM search_progress;
			INSERT INTO search_progress (id, last_link_id) VALUES (1, %[2]d + %[7]d)`,
			made, last, db.NowMillis(), strings.Join(digits, " || "), hash, destination, firstSeededID)
		err := s.store.Links.Write(s, func(t *db.Tx) (err error) {
			for statement := range strings.SplitSeq(statements, ";") {
				if err = t.Exec(statement).Error; err != nil {
					break
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	// One key in fifty differs from another only by letter case or a look-alike.
	return s.store.Links.Writer(s).Exec(`
		UPDATE links SET sole_key = FALSE WHERE id IN (SELECT link_id FROM link_keys WHERE domain_id = 1 AND fold IN (
			SELECT fold FROM link_keys WHERE domain_id = 1 GROUP BY fold HAVING COUNT(*) > 1))`).Error
}

// timeEach calls read for links that are drawn at random, one after the other. Few are drawn twice.
func (s *sized) timeEach(read func(number int) error) (load, error) {
	started := time.Now()
	for range readsPerRound {
		if err := read(rand.IntN(s.count)); err != nil {
			return load{}, err
		}
	}
	return load{rate: readsPerRound / time.Since(started).Seconds()}, nil
}

func (b *bench) manyLinks(database string) error {
	fill := func(s seeder, one *sized) error { return s.linksBySQL(one.count) }
	return b.compareSizes(database, "links", fill, func(both [2]*sized) error {
		for _, work := range []struct {
			what string
			run  func(*sized) (load, error)
		}{
			{"first page of the list", func(s *sized) (load, error) { return s.timeCalls("/api/v1/links", 9) }},
			{"deep page of the list", func(s *sized) (load, error) {
				return s.timeCalls("/api/v1/links?after="+link.Position{ID: link.ID(firstSeededID + s.count/10)}.Cursor(link.Newest), 9)
			}},
			{"uncached redirect", func(s *sized) (load, error) {
				return s.timeEach(func(number int) error { return s.follow(seededKey(number)) })
			}},
			{"create, 32 connections", func(s *sized) (load, error) { return b.create(s.signpost) }},
		} {
			if err := b.compareCost(work.what, both, work.run); err != nil {
				return err
			}
		}
		for _, one := range both {
			if err := b.compareReads(one); err != nil {
				return err
			}
		}
		return nil
	})
}

// compareReads times the look-up of a key beside a read by the id that a default key holds.
func (b *bench) compareReads(s *sized) error {
	database, err := openSQL(s.place)
	if err != nil {
		return err
	}
	defer database.Close()
	byKey, err := database.Prepare("SELECT l.spec FROM link_keys k JOIN links l ON l.id = k.link_id WHERE k.domain_id = 1 AND k.fold = CAST($1 AS TEXT)")
	if err != nil {
		return err
	}
	defer byKey.Close()
	byID, err := database.Prepare("SELECT spec FROM links WHERE id = CAST($1 AS BIGINT)")
	if err != nil {
		return err
	}
	defer byID.Close()
	timed := func(read func(number int) *sql.Row) func() (load, error) {
		return func() (load, error) {
			return s.timeEach(func(number int) error { return read(number).Scan(new(string)) })
		}
	}
	results, err := b.interleave(
		timed(func(number int) *sql.Row { return byKey.QueryRow(key.Fold(seededKey(number))) }),
		timed(func(number int) *sql.Row { return byID.QueryRow(firstSeededID + number) }))
	if err == nil {
		report(fmt.Sprintf("a read among %d", s.count), "by key %.2f times the cost by id (%.0f µs, against %.0f µs)",
			results[1].ratioTo(results[0]), 1e6/results[0].rate(), 1e6/results[1].rate())
	}
	return err
}
