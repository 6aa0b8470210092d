package webhook

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
)

const (
	// loopLength is how long a sender starts requests. It bounds what a crash repeats, and how late an edit is noticed.
	loopLength = time.Second

	singlesInFlight = 16
	batchesInFlight = 4
	// maxReadAhead is how many events are loaded at once, to query a busy database less often.
	maxReadAhead = 250
	// maxConsecutiveFailures is how many rejections in a row stop the loop of an endpoint that was working.
	maxConsecutiveFailures = 8
)

// sender runs one send loop for one endpoint, under a lease.
type sender struct {
	*Dispatcher
	endpoint Endpoint
	// slots is its share of the memory budget.
	slots    int
	batches  []QueuedBatch
	requests []request
	payloads map[EventID]payload

	inFlight int
	finished chan *request
	// A healthy endpoint gets several requests at a time. Any other gets one, and the loop stops if that fails.
	healthy    bool
	rejections int
	stopped    bool
}

// send starts requests until stop ends, and lets those under way go on until abort does.
func (s *sender) send(stop, abort context.Context) (err error) {
	if err := s.prepare(stop); err != nil {
		return err
	}
	s.finished, s.healthy = make(chan *request, singlesInFlight), s.endpoint.condition() == Working
	var posting sync.WaitGroup
	defer posting.Wait()
	affordable := max(1, s.slots/slotsPerRequest(s.endpoint.BatchSize))
	deadline := time.Now().Add(loopLength)
	for i := range s.requests {
		for s.inFlight >= min(s.concurrency(), affordable) || len(s.finished) > 0 {
			s.observe(<-s.finished)
		}
		if s.stopped || stop.Err() != nil || time.Now().After(deadline) {
			break
		}
		next := &s.requests[i]
		events, err := s.eventsOf(stop, s.requests[i:])
		if err != nil {
			return err
		}
		if len(events) == 0 {
			next.ended = true
			continue
		}
		s.inFlight++
		posting.Go(func() {
			s.post(abort, next, events)
			s.finished <- next
		})
	}
	return nil
}

func (s *sender) prepare(ctx context.Context) (err error) {
	defer s.beginRead()()
	events := s.slots * queuedEventsPerSlot
	if s.batches, err = s.Queue.DueBatches(ctx, s.endpoint.ID, events); err != nil {
		return err
	}
	s.requests = plan(s.batches, s.endpoint.BatchSize, events, time.Now())
	if s.endpoint.condition() == Failing {
		pickProbe(s.requests)
	}
	return nil
}

// concurrency is how many requests the receiver may have at once.
func (s *sender) concurrency() int {
	switch {
	case !s.healthy:
		return 1
	case s.endpoint.batched():
		return batchesInFlight
	default:
		return singlesInFlight
	}
}

func (s *sender) observe(done *request) {
	s.inFlight--
	if done.reply.ok() {
		s.healthy, s.rejections = true, 0
		return
	}
	s.rejections++
	s.stopped = s.stopped || !s.healthy || !done.reply.rejected() || s.rejections >= maxConsecutiveFailures
}

// eventsOf returns the payloads of the first of the coming requests, reading ahead for the others.
func (s *sender) eventsOf(ctx context.Context, coming []request) ([]payload, error) {
	wanted := coming[0].Events
	for _, id := range wanted {
		if _, read := s.payloads[id]; !read {
			if err := s.readAhead(ctx, coming); err != nil {
				return nil, err
			}
			break
		}
	}
	events := make([]payload, 0, len(wanted))
	for _, id := range wanted {
		if event := s.payloads[id]; event != nil {
			events = append(events, event)
		}
	}
	return events, nil
}

func (s *sender) readAhead(ctx context.Context, coming []request) error {
	defer s.beginRead()()
	var ids []EventID
	for i := range coming {
		if ids = append(ids, coming[i].Events...); len(ids) >= min(maxReadAhead, s.slots*eventsPerSlot) || !s.healthy {
			break
		}
	}
	stored, err := s.Queue.Events(ctx, s.endpoint.WorkspaceID, ids)
	if err != nil {
		return err
	}
	s.payloads = make(map[EventID]payload, len(ids))
	for _, id := range ids {
		s.payloads[id] = nil // stays so if the event is no longer stored
	}
	visit.Present(stored.Visits, s.Domains)
	for i := range stored.Visits {
		v, id := &stored.Visits[i], VisitEventID(stored.Visits[i].ID)
		s.payloads[id] = &Event[*visit.Visit]{ID: id.String(), Type: typeOfVisit(v.Kind), Timestamp: v.At, Data: v}
	}
	conversion.Present(stored.Conversions, s.Domains)
	for _, c := range stored.Conversions {
		id := ConversionEventID(c.ID)
		s.payloads[id] = &Event[conversion.Detail]{ID: id.String(), Type: LinkConverted, Timestamp: c.At, Data: c}
	}
	for _, e := range stored.LinkEvents {
		s.payloads[e.ID] = &Event[json.RawMessage]{ID: e.ID.String(), Type: e.Type, Timestamp: e.At, Data: e.Link}
	}
	return nil
}

func (s *sender) post(ctx context.Context, r *request, events []payload) {
	event := events[0]
	if r.webhookID = r.Events[0].String(); s.endpoint.batched() {
		r.webhookID = batchID(r.Events)
		event = batchOf(r.webhookID, events)
	}
	for _, sent := range events {
		r.period = r.period.Including(sent.occurredAt())
	}
	if body, err := json.Marshal(event); err != nil {
		r.reply = Reply{At: time.Now(), Error: err.Error()}
	} else {
		r.reply = s.Poster.Post(ctx, s.endpoint.message(r.webhookID, body))
	}
	// A request that the server's own stop cut off says nothing about the receiver.
	r.ended = r.reply.Status != 0 || ctx.Err() == nil
}
