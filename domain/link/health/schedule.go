package health

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/click/route"
	"signpost/domain/link"
)

const (
	// RoundInterval is also how long a round keeps other replicas from starting one, so only one probes a host at a time.
	RoundInterval   = time.Minute
	roundTimeout    = 50 * time.Second
	linksPerRound   = 1000
	concurrentHosts = 8
)

// CheckDueLinks runs one round of checks, unless another replica is running one. The links that it has no time
// for go to the back of the queue, so a host with very many cannot hold up the others.
func (s *Service) CheckDueLinks(ctx context.Context) error {
	if leased, err := s.Store.LeaseChecks(ctx, RoundInterval); err != nil || !leased {
		return err
	}
	now := time.Now()
	if err := s.Store.ScheduleNewLinks(ctx, now.Add(RetryInterval)); err != nil {
		return err
	}
	due, err := s.Store.ClaimDueLinks(ctx, linksPerRound, now.Add(RoundInterval))
	if err != nil {
		return err
	}
	byHost := map[string][]link.Link{}
	var unused []link.ID
	for _, l := range due {
		if host := weburl.Host(l.URL); inUse(&l, now) {
			byHost[host] = append(byHost[host], l)
		} else {
			unused = append(unused, l.ID)
		}
	}
	if err := s.Store.PostponeChecks(ctx, unused, now.Add(checkInterval)); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	round := &round{Service: s, probing: limited}
	var hosts errgroup.Group
	hosts.SetLimit(concurrentHosts)
	for _, links := range byHost {
		hosts.Go(func() error { return round.check(ctx, links) })
	}
	return hosts.Wait()
}

func inUse(l *link.Link, now time.Time) bool {
	return !l.InTrash() && !l.Archived && !l.Guarded() && route.IsLive(l, now)
}

// round requests each URL once, however many links lead to it.
type round struct {
	*Service
	// probing ends when the round's time is up.
	probing context.Context
	// answers holds a func() Answer for each URL.
	answers sync.Map
}

func (r *round) check(ctx context.Context, links []link.Link) error {
	for _, due := range links {
		// It may have been given a password or a cap while it waited.
		current, err := r.Store.Link(ctx, due.WorkspaceID, due.ID)
		if fault.Is(err, fault.NotFound) {
			continue
		} else if err != nil {
			return err
		}
		found := probeDestinations(r.probing, &current, r.probeOnce)
		if r.probing.Err() != nil {
			return nil
		}
		if err := r.save(ctx, &current, found); err != nil {
			return err
		}
	}
	return nil
}

func (r *round) probeOnce(ctx context.Context, url string) Answer {
	answer, _ := r.answers.LoadOrStore(url, sync.OnceValue(func() Answer { return r.probeThrottled(ctx, url) }))
	return answer.(func() Answer)()
}
