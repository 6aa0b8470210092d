package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"signpost/domain/account"
	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/clock"
	"signpost/domain/domains"
)

const (
	pollInterval = 100 * time.Millisecond
	// lease is how long a dead replica's endpoints wait for another.
	lease        = 10 * time.Second
	storeTimeout = 30 * time.Second
	// stopGrace is how long a stopping server waits for the answers to requests under way.
	stopGrace = 3 * time.Second
	// endpointsPerClaim keeps the dispatcher's transactions short.
	endpointsPerClaim = 128
	// concurrentReads leaves the store's other connections to clicks and the API.
	concurrentReads = 3
	// Beyond this rate, over all endpoints, the log is a sample.
	loggedPerSecond, loggedInBurst = 100, 2000
)

// Queue is the store as the dispatcher sees it. holder names a process, and stays the same over its restarts.
type Queue interface {
	// DueEndpoints returns active endpoints with work due and no lease, those that have waited longest first.
	DueEndpoints(ctx context.Context, skip Saturated, limit int) ([]Candidate, error)
	// LeaseEndpoints returns those of the endpoints that were still free.
	LeaseEndpoints(ctx context.Context, holder string, ids []EndpointID, until time.Time) ([]Endpoint, error)
	RenewLeases(ctx context.Context, holder string, ids []EndpointID, until time.Time) error
	DropLeases(ctx context.Context, holder string) error
	// DueBatches returns the fixed batches that are due and the oldest of the others, about so many events of each.
	DueBatches(ctx context.Context, id EndpointID, events int) ([]QueuedBatch, error)
	// Events returns those of the events that are still stored.
	Events(ctx context.Context, workspace account.WorkspaceID, ids []EventID) (StoredEvents, error)
	// SaveResults stores results and ends their leases. It returns them, less those whose lease was lost.
	SaveResults(ctx context.Context, holder string, results []Result) ([]Result, error)
	ExpiryStore
}

// StoredEvents are events by where they are kept.
type StoredEvents struct {
	Visits      []visit.Visit
	Conversions []conversion.Detail
	LinkEvents  []LinkEvent
}

// LinkEvent is a change to a link, with the link's JSON at the time.
type LinkEvent struct {
	ID   EventID
	Type EventType
	At   time.Time
	Link json.RawMessage
}

// DispatcherParts are what a Dispatcher works with.
type DispatcherParts struct {
	Queue   Queue
	Poster  Poster
	Domains *domains.Directory
	Notices *Notices
	Holder  string
	Log     *slog.Logger
}

// Dispatcher delivers the queue. It starts a sender for each endpoint with work,
// and does all the writing itself, so that many senders share a transaction.
type Dispatcher struct {
	DispatcherParts

	reads   chan struct{}
	results chan Result
	logging *rate.Limiter
	warning rate.Sometimes

	delivered, failed, abandoned atomic.Int64

	// The rest is used by Run's goroutine alone.
	budget    budget
	renewedAt time.Time
	mailing   sync.WaitGroup
}

// NewDispatcher returns a dispatcher. Only one may run for a holder.
func NewDispatcher(parts DispatcherParts) *Dispatcher {
	return &Dispatcher{
		DispatcherParts: parts, reads: make(chan struct{}, concurrentReads), results: make(chan Result, endpointsPerClaim), budget: newBudget(),
		logging: rate.NewLimiter(loggedPerSecond, loggedInBurst), warning: rate.Sometimes{Interval: 30 * time.Second},
	}
}

// Delivered counts the events that receivers have accepted since the start.
func (d *Dispatcher) Delivered() int64 { return d.delivered.Load() }

// Failed counts the requests that have failed since the start.
func (d *Dispatcher) Failed() int64 { return d.failed.Load() }

// Abandoned counts the events given up since the start: their last try failed, or they waited too long.
func (d *Dispatcher) Abandoned() int64 { return d.abandoned.Load() }

// Run delivers until ctx ends, and then stores what the running senders have done.
func (d *Dispatcher) Run(ctx context.Context) {
	abort, abortNow := context.WithCancel(context.WithoutCancel(ctx))
	defer abortNow()
	d.warn(ctx, d.Queue.DropLeases(ctx, d.Holder))
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-poll.C:
		case result := <-d.results:
			d.save(abort, result)
		}
		limited, cancel := context.WithTimeout(ctx, storeTimeout)
		d.warn(ctx, errors.Join(d.renew(limited), d.claim(limited, func(s *sender) { go d.runSender(ctx, abort, s) })))
		cancel()
	}

	defer time.AfterFunc(stopGrace, abortNow).Stop()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*stopGrace)
	defer cancel()
	for len(d.budget.running) > 0 {
		d.save(last, <-d.results)
	}
	d.mailing.Wait()
}

func (d *Dispatcher) claim(ctx context.Context, start func(*sender)) error {
	candidates, err := d.Queue.DueEndpoints(ctx, d.budget.saturated(), endpointsPerClaim)
	ids := d.budget.reserve(candidates)
	if len(ids) == 0 {
		return err
	}
	leased, err := d.Queue.LeaseEndpoints(ctx, d.Holder, ids, time.Now().Add(lease))
	for _, id := range ids {
		if i := slices.IndexFunc(leased, func(e Endpoint) bool { return e.ID == id }); i >= 0 {
			start(&sender{Dispatcher: d, endpoint: leased[i], slots: d.budget.running[id].slots})
		} else {
			d.budget.release(id)
		}
	}
	return err
}

func (d *Dispatcher) renew(ctx context.Context) error {
	if len(d.budget.running) == 0 {
		d.renewedAt = time.Now()
	}
	if time.Since(d.renewedAt) < lease/4 {
		return nil
	}
	d.renewedAt = time.Now()
	return d.Queue.RenewLeases(ctx, d.Holder, d.budget.endpoints(), time.Now().Add(lease))
}

func (d *Dispatcher) runSender(stop, abort context.Context, s *sender) {
	limited, cancel := context.WithTimeout(stop, storeTimeout)
	defer cancel()
	err := s.send(limited, abort)
	result := s.result(clock.Now())
	if d.warn(stop, err); err != nil && stop.Err() == nil {
		// Reading may well fail again, and the next sender would start at once.
		result.Endpoint.NextRequestAt = result.Endpoint.NextRequestAt.Add(time.Second)
	}
	d.results <- result
}

// save stores a result, with all others that are ready. If that fails, the leases lapse and the events are sent again.
func (d *Dispatcher) save(ctx context.Context, first Result) {
	results := []Result{first}
	for range len(d.results) {
		results = append(results, <-d.results)
	}
	for i := range results {
		d.budget.release(results[i].Endpoint.ID)
	}
	limited, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	saved, err := d.Queue.SaveResults(limited, d.Holder, results)
	d.warn(ctx, err)
	for _, result := range saved {
		if result.DisabledFor != "" {
			d.Log.Warn("a webhook endpoint was disabled", "endpoint", result.Endpoint.ID, "reason", result.DisabledFor)
			d.mailing.Go(func() {
				d.warn(ctx, d.Notices.disabled(context.WithoutCancel(ctx), result.Endpoint, result.DisabledFor))
			})
		}
	}
}

// beginRead waits until a sender may read the store.
func (d *Dispatcher) beginRead() (end func()) {
	d.reads <- struct{}{}
	return func() { <-d.reads }
}

// warn is for the server's own failures. What a receiver says goes to its endpoint's log only.
func (d *Dispatcher) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		d.warning.Do(func() { d.Log.Warn("delivering webhooks failed", "error", err) })
	}
}
