package main

import (
	"fmt"
	"net/http"
	"time"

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
func (b *bench) compareSizes(database, rows string, fill func(seeder, *sized) error, compare func(both [2]*sized) error) (err error) {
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
	}
	for _, one := range both {
		if one.signpost, err = b.startSignpost(one.place); err != nil {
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

func (s *signpost) follow(key string) error {
	return s.followAs(key, person{userAgent: "Go-http-client/1.1"})
}

// clicker keeps a connection for each of the clicks that are made at once.
var clicker = &http.Transport{MaxIdleConnsPerHost: clickConnections}

func (s *signpost) followAs(key string, who person) error {
	request, err := http.NewRequest(http.MethodGet, s.url+"/"+key, http.NoBody)
	if err != nil {
		return err
	}
	if request.Header.Set("User-Agent", who.userAgent); who.address != "" {
		request.Header.Set("X-Forwarded-For", who.address)
	}
	response, err := clicker.RoundTrip(request)
	if err != nil {
		return err
	}
	if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusFound {
		return fmt.Errorf("/%s answered %s", key, response.Status)
	}
	return nil
}
