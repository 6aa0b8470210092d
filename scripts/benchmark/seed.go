package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/analytics/visit"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/infra/store"
	"signpost/infra/useragent"
)

const (
	linkBatch  = 200_000
	visitBatch = 10_000
	seededDays = 90
)

// seeder fills a store through the product's own code, without HTTP.
type seeder struct {
	context.Context
	place store.Options
	store *store.Stores
	actor account.Actor
}

func (b *bench) seed(database string, fill func(seeder) error) (store.Options, error) {
	place, err := b.newPlace(database)
	if err != nil {
		return place, err
	}
	s := seeder{Context: context.Background(), place: place}
	if s.store, err = store.Open(s, place); err != nil {
		return place, err
	}
	if s.actor, err = s.store.Accounts.Enrol(s, benchEmail, account.JoinedOrNew, account.Claim); err == nil {
		s.actor.Credential.Scopes = account.Scopes
		err = fill(s)
	}
	if err == nil && place.DatabaseURL != "" {
		// Autovacuum would have done this long ago on a server that grew at an ordinary pace.
		err = execute(place.DatabaseURL, "VACUUM ANALYZE")
	}
	return place, errors.Join(err, s.store.Close())
}

// links makes count links with a tag each, and returns the keys of about wanted of them, spread evenly and shuffled.
func (s seeder) links(count, wanted int) (keys []string, err error) {
	directory, err := domains.NewDirectory(s, s.store.Domains, &url.URL{Scheme: "http", Host: "localhost"})
	if err != nil {
		return nil, err
	}
	service := link.NewService(s.store.Links, directory, link.Policy{})
	for made := 0; made < count; made += linkBatch {
		entries := make([]*link.Entry, min(linkBatch, count-made))
		for i := range entries {
			if entries[i], err = service.Prepare(s.actor, link.Request{Spec: crowdLink(made + i)}); err != nil {
				return nil, err
			}
		}
		// In this order a batch passes over the index of requests once, which makes seeding several times faster.
		slices.SortFunc(entries, func(a, b *link.Entry) int { return bytes.Compare(a.Hash[:], b.Hash[:]) })
		if err := service.Insert(s, entries); err != nil {
			return nil, err
		}
		for i := 0; i < len(entries); i += max(1, count/wanted) {
			keys = append(keys, entries[i].Key)
		}
	}
	rand.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	// A server that grew at an ordinary pace has no indexing to catch up on.
	_, err = s.store.Links.IndexLinks(s, 24*time.Hour)
	return keys, errors.Join(err, s.store.Links.CompactIndex(s))
}

// visits spreads count clicks of the crowd evenly over the last 90 days, and rolls them up.
func (s seeder) visits(count int) error {
	random, people, agents := rand.New(rand.NewPCG(1, 2)), crowdPeople(), useragent.NewClassifier()
	zone, err := time.LoadLocation(seededZone)
	if err != nil {
		return err
	}
	err = s.store.Accounts.ChangeTeam(s, s.actor.WorkspaceID, func(tx team.Tx) error {
		return tx.Save(team.Editable{Name: "Crowd", Settings: team.Settings{TimeZone: seededZone}})
	})
	if err != nil {
		return err
	}
	span := seededDays * 24 * time.Hour
	start := time.Now().Add(-span)
	for made := 0; made < count; made += visitBatch {
		records := make([]visit.Record, min(visitBatch, count-made))
		for i := range records {
			records[i] = crowdVisit(random, people, agents)
			records[i].At, records[i].WorkspaceID = start.Add(span/time.Duration(count)*time.Duration(made+i)), s.actor.WorkspaceID
			records[i].DaysAhead = visit.DayIn(records[i].At, zone) - visit.DayOf(records[i].At)
			records[i].Visitor += uint64(records[i].Day()) // a hash is another each day
		}
		batch := visit.Batch{JournalID: "seed", From: int64(made), To: int64(made + visitBatch), Records: records}
		if err := s.store.Visits.CommitVisits(s, batch); err != nil {
			return err
		}
	}
	started := time.Now()
	err = s.store.Visits.RollUp(s, func() {})
	report(fmt.Sprintf("rolling up %d visits", count), "%.0f s", time.Since(started).Seconds())
	return err
}

func crowdVisit(random *rand.Rand, people []person, agents *useragent.Classifier) visit.Record {
	index, id := random.IntN(len(people)), 1+logUniform(random, crowdLinks)
	who := people[index]
	device := agents.Classify(who.userAgent)
	return visit.Record{Visitor: rand.NewPCG(uint64(index), 0).Uint64(), Facts: visit.Facts{
		LinkID: link.ID(id), Kind: visit.Web, UserAgent: who.userAgent, Country: who.country, Language: who.language,
		Bot: device.Bot, Platform: device.Platform, OS: device.OS, Browser: device.Browser, InApp: device.InApp,
		Destination: destination + "/" + strconv.Itoa(id), Referrer: crowdReferrer(logUniform(random, crowdReferrers)),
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
