package main

import (
	"fmt"
	"net/http"
	"time"

	"signpost/domain/link"
	"signpost/infra/store"
)

// small is the size that the large store is compared with.
const small = 100_000

// sized is a server on a seeded store.
type sized struct {
	*signpost
	place store.Options
	count int
	keys  []string
}

// compareSizes seeds a small and a large store, serves both, and passes them to compare.
func (b *bench) compareSizes(database, rows string, fill func(seeder, *sized) error, compare func(both [2]*sized) error) error {
	both := [2]*sized{{count: small}, {count: b.large}}
	for _, one := range both {
		place, err := b.seed(database, func(s seeder) error { return fill(s, one) })
		if err != nil {
			return err
		}
		one.place = place
		bytes, err := databaseBytes(place)
		if err != nil {
			return err
		}
		report(fmt.Sprintf("disk at %d %s", one.count, rows), "%d bytes each, with indexes and roll-ups", bytes/int64(one.count))
		if one.signpost, err = b.startSignpost(place); err != nil {
			return err
		}
		defer one.stop() // both serve until the comparison ends
	}
	return compare(both)
}

// compareCost prints how much longer the same work takes on the large store.
func (b *bench) compareCost(what string, both [2]*sized, work func(*sized) (load, error)) error {
	results, err := b.interleave(func() (load, error) { return work(both[0]) }, func() (load, error) { return work(both[1]) })
	if err == nil {
		report(what, "%.2f times the cost (%.3f ms, from %.3f ms)", results[0].ratioTo(results[1]), 1000/results[1].rate(), 1000/results[0].rate())
	}
	return err
}

// timeCalls takes the median of some calls, one after the other.
func (s *sized) timeCalls(path string, calls int) (load, error) {
	rates := make([]float64, calls)
	for i := range rates {
		started := time.Now()
		if _, err := s.send(http.MethodGet, path, nil); err != nil {
			return load{}, err
		}
		rates[i] = 1 / time.Since(started).Seconds()
	}
	return load{rate: median(rates)}, nil
}

// timeUncached follows keys that this server has not been asked for, one after the other.
func (s *sized) timeUncached(rounds int) (load, error) {
	count := min(5000, small/rounds)
	started := time.Now()
	for _, key := range s.keys[:count] {
		if err := s.follow(key); err != nil {
			return load{}, err
		}
	}
	s.keys = s.keys[count:]
	return load{rate: float64(count) / time.Since(started).Seconds()}, nil
}

func (s *signpost) follow(key string) error {
	return s.followAs(key, "Go-http-client/1.1")
}

func (s *signpost) followAs(key, userAgent string) error {
	request, err := http.NewRequest(http.MethodGet, s.url+"/"+key, http.NoBody)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusFound {
		return fmt.Errorf("/%s answered %s", key, response.Status)
	}
	return nil
}

func (b *bench) manyLinks(database string) error {
	fill := func(s seeder, one *sized) (err error) {
		one.keys, err = s.links(one.count, small)
		return err
	}
	return b.compareSizes(database, "links", fill, func(both [2]*sized) error {
		for _, work := range []struct {
			what string
			run  func(*sized) (load, error)
		}{
			{"first page of the list", func(s *sized) (load, error) { return s.timeCalls("/api/v1/links", 9) }},
			{"deep page of the list", func(s *sized) (load, error) {
				return s.timeCalls("/api/v1/links?after="+link.Position{ID: link.ID(s.count / 10)}.Cursor(link.Newest), 9)
			}},
			{"uncached redirect", func(s *sized) (load, error) { return s.timeUncached(b.rounds) }},
			{"create, 32 connections", func(s *sized) (load, error) { return b.create(s.signpost) }},
		} {
			if err := b.compareCost(work.what, both, work.run); err != nil {
				return err
			}
		}
		return nil
	})
}
