package webhook

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"signpost/domain/visit"
)

const (
	// turnLength is how long a turn starts requests. It bounds what a crash repeats, and how late an edit is noticed.
	turnLength = time.Second
	// A turn takes more events than it can send, so that a busy store is asked seldom.
	singlesPerTurn = 10_000
	batchesPerTurn = 50

	singlesInFlight = 16
	batchesInFlight = 4
	// A near receiver is kept busy by a few requests, and more would only take the cores from clicks. It is known by
	// an answer within nearTime, and gets one request for each nearTime that its last answer took, or fewestSingles.
	nearTime      = time.Millisecond
	fewestSingles = 6
	// eventsPerRead bounds the payloads in memory, besides those in flight.
	eventsPerRead = 250
	// patience is the run of rejections that ends the turn of an endpoint that was working.
	patience = 8
)

// turn is a spell of sending to one endpoint, under a lease.
type turn struct {
	*Dispatcher
	endpoint Endpoint
	parcels  []Parcel
	requests []request
	payloads map[EventID]payload

	inFlight int
	landed   chan *request
	near     bool
	lastTook time.Duration
	// trusted endpoints get several requests at a time. Others get one, and the turn ends if it fails.
	trusted    bool
	rejections int
	halted     bool
}

// send starts requests until stop ends, and lets those under way go on until abort does.
func (t *turn) send(stop, abort context.Context) (err error) {
	if err := t.prepare(stop); err != nil {
		return err
	}
	t.landed, t.trusted = make(chan *request, singlesInFlight), t.endpoint.standing() == Working
	var posting sync.WaitGroup
	defer posting.Wait()
	deadline := time.Now().Add(turnLength)
	for i := range t.requests {
		for t.inFlight >= t.width() || len(t.landed) > 0 {
			t.note(<-t.landed)
		}
		if t.halted || stop.Err() != nil || time.Now().After(deadline) {
			break
		}
		next := &t.requests[i]
		events, err := t.eventsOf(stop, t.requests[i:])
		if err != nil {
			return err
		}
		if len(events) == 0 {
			next.ended = true
			continue
		}
		t.inFlight++
		posting.Go(func() {
			t.post(abort, next, events)
			t.landed <- next
		})
	}
	return nil
}

func (t *turn) prepare(ctx context.Context) (err error) {
	defer t.beginRead()()
	size := t.endpoint.BatchSize
	if t.parcels, err = t.queue.DueParcels(ctx, t.endpoint.ID, max(singlesPerTurn, batchesPerTurn*size)); err != nil {
		return err
	}
	t.requests = plan(t.parcels, size, time.Now())
	if t.endpoint.standing() == Failing {
		pickProbe(t.requests)
	}
	return nil
}

func (t *turn) width() int {
	switch {
	case !t.trusted:
		return 1
	case t.endpoint.batched():
		return batchesInFlight
	case t.near:
		return min(max(int(t.lastTook/nearTime), fewestSingles), singlesInFlight)
	default:
		return singlesInFlight
	}
}

func (t *turn) note(landed *request) {
	t.inFlight--
	t.lastTook = landed.reply.Duration
	t.near = t.near || t.lastTook < nearTime
	if landed.reply.ok() {
		t.trusted, t.rejections = true, 0
		return
	}
	t.rejections++
	t.halted = t.halted || !t.trusted || !landed.reply.rejected() || t.rejections >= patience
}

// eventsOf returns the payloads of the first of the coming requests, reading ahead for the others.
func (t *turn) eventsOf(ctx context.Context, coming []request) ([]payload, error) {
	wanted := coming[0].Events
	for _, id := range wanted {
		if _, read := t.payloads[id]; !read {
			if err := t.readAhead(ctx, coming); err != nil {
				return nil, err
			}
			break
		}
	}
	events := make([]payload, 0, len(wanted))
	for _, id := range wanted {
		if event := t.payloads[id]; event != nil {
			events = append(events, event)
		}
	}
	return events, nil
}

func (t *turn) readAhead(ctx context.Context, coming []request) error {
	defer t.beginRead()()
	var ids []EventID
	for i := range coming {
		if ids = append(ids, coming[i].Events...); len(ids) >= eventsPerRead || !t.trusted {
			break
		}
	}
	visits, linkEvents, err := t.queue.Events(ctx, t.endpoint.WorkspaceID, ids)
	if err != nil {
		return err
	}
	t.payloads = make(map[EventID]payload, len(ids))
	for _, id := range ids {
		t.payloads[id] = nil // stays so if the event is no longer stored
	}
	visit.Present(visits, t.domains)
	for i := range visits {
		v, id := &visits[i], EventID(visits[i].ID)
		t.payloads[id] = &Event[*visit.Visit]{ID: id.String(), Type: typeOfVisit(v.Kind), Timestamp: v.At, Data: v}
	}
	for _, e := range linkEvents {
		t.payloads[e.ID] = &Event[json.RawMessage]{ID: e.ID.String(), Type: e.Type, Timestamp: e.At, Data: e.Link}
	}
	return nil
}

func (t *turn) post(ctx context.Context, r *request, events []payload) {
	event := events[0]
	if r.webhookID = r.Events[0].String(); t.endpoint.batched() {
		r.webhookID = batchID(r.Events)
		event = batchOf(r.webhookID, events)
	}
	if body, err := json.Marshal(event); err != nil {
		r.reply = Reply{At: time.Now(), Error: err.Error()}
	} else {
		r.reply = t.poster.Post(ctx, t.endpoint.message(r.webhookID, body))
	}
	// A request that the server's own stop cut off says nothing about the receiver.
	r.ended = r.reply.Status != 0 || ctx.Err() == nil
}
