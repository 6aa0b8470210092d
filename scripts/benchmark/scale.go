package main

import (
	"fmt"
	"net/http"
	"net/url"
	"time"

	"signpost/domain/link"
)

// small is the size that the large store is compared with.
const small = 100_000

// sized is a server on a seeded store.
type sized struct {
	*signpost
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
func (s *sized) timeCalls(path string) (load, error) {
	rates := make([]float64, 9)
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
		request, err := http.NewRequest(http.MethodGet, s.url+"/"+key, http.NoBody)
		if err != nil {
			return load{}, err
		}
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			return load{}, err
		}
		if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusFound {
			return load{}, fmt.Errorf("/%s answered %s", key, response.Status)
		}
	}
	s.keys = s.keys[count:]
	return load{rate: float64(count) / time.Since(started).Seconds()}, nil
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
			{"first page of the list", func(s *sized) (load, error) { return s.timeCalls("/api/v1/links") }},
			{"deep page of the list", func(s *sized) (load, error) {
				return s.timeCalls("/api/v1/links?after=" + link.Position{ID: link.ID(s.count / 10)}.Cursor(link.Newest))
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

func (b *bench) manyVisits(database string) error {
	fill := func(s seeder, one *sized) error {
		if _, err := s.links(crowdLinks, 1); err != nil {
			return err
		}
		return s.visits(one.count)
	}
	from := url.QueryEscape(time.Now().AddDate(0, 0, 1-seededDays).Format(time.DateOnly))
	return b.compareSizes(database, "visits", fill, func(both [2]*sized) error {
		for _, query := range []string{"", "by=country", "by=referrer", "by=link", "by=destination", "by=tag",
			"linkId=1", "linkId=1&by=country", "linkId=1000&by=country", "tag=tag0", "tag=tag0&by=country"} {
			path := "/api/v1/stats?tz=Asia/Kolkata&from=" + from + "&" + query
			if err := b.compareCost("stats?"+query, both, func(s *sized) (load, error) { return s.timeCalls(path) }); err != nil {
				return err
			}
		}
		return nil
	})
}
