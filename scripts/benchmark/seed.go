package main

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/click/agent"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/infra/store"
)

const (
	linkBatch  = 200_000
	visitBatch = 10_000
	seededDays = 90
)

// seeder fills a store through the product's own code, without HTTP.
type seeder struct {
	context.Context
	store *store.Stores
	actor account.Actor
}

func (b *bench) seed(database string, fill func(seeder) error) (store.Options, error) {
	place, err := b.newPlace(database)
	if err != nil {
		return place, err
	}
	s := seeder{Context: context.Background()}
	if s.store, err = store.Open(s, place); err != nil {
		return place, err
	}
	if s.actor, err = s.store.Accounts.Enrol(s, benchEmail, account.JoinedOrNew, account.Claim); err == nil {
		s.actor.Credential.Scopes = account.Scopes
		err = errors.Join(fill(s), s.store.Visits.SweepVisitors(s))
	}
	if err == nil && place.DatabaseURL != "" {
		// Autovacuum would have done this long ago on a server that grew at an ordinary pace.
		err = execute(place.DatabaseURL, "VACUUM ANALYZE")
	}
	return place, errors.Join(err, s.store.Close())
}

// links makes count links, and returns the keys of up to 100,000 of them, spread evenly and shuffled.
func (s seeder) links(count int) (keys []string, err error) {
	directory, err := domains.NewDirectory(s, s.store.Domains, &url.URL{Scheme: "http", Host: "localhost"})
	if err != nil {
		return nil, err
	}
	service := link.NewService(s.store.Links, directory, link.Policy{})
	for made := 0; made < count; made += linkBatch {
		entries := make([]*link.Entry, min(linkBatch, count-made))
		for i := range entries {
			if entries[i], err = service.Prepare(s.actor, link.Request{Spec: link.Spec{URL: destination + "/" + strconv.Itoa(made+i)}}); err != nil {
				return nil, err
			}
		}
		// In this order a batch passes over the index of requests once, which makes seeding several times faster.
		slices.SortFunc(entries, func(a, b *link.Entry) int { return bytes.Compare(a.Hash[:], b.Hash[:]) })
		if err := service.Enter(s, entries); err != nil {
			return nil, err
		}
		for i := 0; i < len(entries); i += max(1, count/small) {
			keys = append(keys, entries[i].Key)
		}
	}
	rand.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	// A server that grew at an ordinary pace has no indexing to catch up on.
	_, err = s.store.Links.IndexLinks(s, 24*time.Hour)
	return keys, err
}

// visits spreads count visits evenly over the last 90 days. Half go to link 1, and the rest evenly to 1,000 links.
func (s seeder) visits(count int) error {
	random := rand.New(rand.NewPCG(1, 2))
	span := seededDays * 24 * time.Hour
	start := time.Now().Add(-span)
	for made := 0; made < count; made += visitBatch {
		records := make([]visit.Record, min(visitBatch, count-made))
		for i := range records {
			records[i] = inventVisit(random, start.Add(span/time.Duration(count)*time.Duration(made+i)))
			records[i].WorkspaceID = s.actor.WorkspaceID
		}
		batch := visit.Batch{JournalID: "seed", From: int64(made), To: int64(made + visitBatch), Records: records}
		if err := s.store.Visits.CommitVisits(s, batch); err != nil {
			return err
		}
		// A running server sweeps all along, so that old visitors never pile up in its file.
		if err := s.store.Visits.SweepVisitors(s); err != nil {
			return err
		}
	}
	return nil
}

// inventVisit draws from 2,000 user agents, 100 countries and languages, and 500 referrers, a few of each common.
func inventVisit(random *rand.Rand, at time.Time) visit.Record {
	skewed := func(kinds int) int { return random.IntN(1 + random.IntN(1+random.IntN(kinds))) }
	letters := func(first rune, n int) string { return string([]rune{first + rune(n/26), first + rune(n%26)}) }
	device, id := skewed(2000), max(1, random.IntN(2000)-999)
	return visit.Record{Visitor: random.Uint64(), Facts: visit.Facts{
		At: at, LinkID: link.ID(id), Kind: visit.Web, Bot: device%10 == 9,
		UserAgent: "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0." + strconv.Itoa(device) + ".0 Mobile Safari/537.36",
		Platform:  agent.Platforms[device%3], OS: "OS " + strconv.Itoa(device%6), Browser: "Browser " + strconv.Itoa(device%12),
		Destination: destination + "/" + strconv.Itoa(id), Referrer: "https://site" + strconv.Itoa(skewed(500)) + ".example/",
		Country: letters('A', skewed(100)), Language: letters('a', skewed(100)),
	}}
}

func databaseBytes(place store.Options) (size int64, err error) {
	if place.DatabaseURL != "" {
		err = execute(place.DatabaseURL, "SELECT pg_database_size(current_database())", &size)
		return size, err
	}
	info, err := os.Stat(filepath.Join(place.DataDir, "signpost.db"))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
