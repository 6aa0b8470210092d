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
)

// keyPlaces give a seeded link's key: five digits of its id in base 62, and three that stand for the random ones.
var keyPlaces = []int{62 * 62 * 62 * 62, 62 * 62 * 62, 62 * 62, 62, 1, 7, 11, 13}

func seededKey(id int) string {
	text := make([]byte, len(keyPlaces))
	for i, place := range keyPlaces {
		text[i] = base62[id/place%62]
	}
	return string(text)
}

// linksBySQL makes count plain links, and leaves them out of the search index. Through the product's code,
// and with that index, 100 million would take hours.
func (s seeder) linksBySQL(count int) error {
	digits := mapped(keyPlaces, func(place int) string {
		return fmt.Sprintf("substr('%s', CAST(id / %d %% 62 + 1 AS INTEGER), 1)", base62, place)
	})
	// The hashes are spread over all values, so that a new link's lands anywhere in their index.
	spread := fmt.Sprintf("id * %d", math.MaxUint32/count)
	hash := "unhex(printf('%08x%024x', " + spread + ", id))"
	if s.place.DatabaseURL != "" {
		hash = "decode(lpad(to_hex(" + spread + "), 8, '0') || lpad(to_hex(id), 24, '0'), 'hex')"
	}
	for made := 0; made < count; made += linksPerInsert {
		last := min(made+linksPerInsert, count)
		statements := fmt.Sprintf(`
			WITH RECURSIVE ids (id) AS (SELECT CAST(%[1]d AS BIGINT) UNION ALL SELECT id + 1 FROM ids WHERE id < %[2]d)
			INSERT INTO links (id, workspace_id, domain_id, endpoint_id, created_at, updated_at, archived, key, campaign, password_hash, request_hash, spec)
			SELECT id, 1, 1, 0, %[3]d, %[3]d, FALSE, %[4]s, '', '', %[5]s, '{"url":"%[6]s/' || id || '"}' FROM ids;
			INSERT INTO link_keys (domain_id, fold, key, matching, workspace_id, link_id)
			SELECT 1, replace(replace(replace(lower(key), 'o', '0'), 'i', '1'), 'l', '1') AS fold, key, 0, 1, id
			FROM links WHERE id BETWEEN %[1]d AND %[2]d ORDER BY fold;
			UPDATE counters SET value = %[2]d WHERE name = 'links';
			INSERT INTO search_progress (id, last_link_id) VALUES (1, %[2]d) ON CONFLICT (id) DO UPDATE SET last_link_id = %[2]d`,
			made+1, last, db.NowMillis(), strings.Join(digits, " || "), hash, destination)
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
	return nil
}

// timeEach calls read for links that are drawn at random, one after the other. Few are drawn twice.
func (s *sized) timeEach(read func(id int) error) (load, error) {
	started := time.Now()
	for range readsPerRound {
		if err := read(1 + rand.IntN(s.count)); err != nil {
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
				return s.timeCalls("/api/v1/links?after="+link.Position{ID: link.ID(s.count / 10)}.Cursor(link.Newest), 9)
			}},
			{"uncached redirect", func(s *sized) (load, error) {
				return s.timeEach(func(id int) error { return s.follow(seededKey(id)) })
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
	timed := func(read func(id int) *sql.Row) func() (load, error) {
		return func() (load, error) { return s.timeEach(func(id int) error { return read(id).Scan(new(string)) }) }
	}
	results, err := b.interleave(
		timed(func(id int) *sql.Row { return byKey.QueryRow(key.Fold(seededKey(id))) }),
		timed(func(id int) *sql.Row { return byID.QueryRow(id) }))
	if err == nil {
		report(fmt.Sprintf("a read among %d", s.count), "by key %.2f times the cost by id (%.0f µs, against %.0f µs)",
			results[1].ratioTo(results[0]), 1e6/results[0].rate(), 1e6/results[1].rate())
	}
	return err
}
