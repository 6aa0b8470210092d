package webhook

import (
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
)

// MaxReplay bounds the events that a replay queues in one transaction.
const MaxReplay = 1_000_000

// Gap is a period that holds all the events which an endpoint has missed. It may hold delivered ones too.
type Gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to" doc:"Not part of the gap."`
}

// IsZero reports whether there is no gap.
func (g Gap) IsZero() bool {
	return g.From.IsZero()
}

// Including returns the gap widened to hold a moment.
func (g Gap) Including(at time.Time) Gap {
	at = at.UTC().Truncate(time.Millisecond)
	if g.IsZero() || at.Before(g.From) {
		g.From = at
	}
	if !at.Before(g.To) {
		g.To = at.Add(time.Millisecond)
	}
	return g
}

// without returns what is left once a period has been replayed. One in the middle leaves it as it is.
func (g Gap) without(replayed Gap) Gap {
	coversStart, coversEnd := !replayed.From.After(g.From), !replayed.To.Before(g.To)
	switch {
	case coversStart && coversEnd:
		return Gap{}
	case coversStart && replayed.To.After(g.From):
		g.From = replayed.To
	case coversEnd && replayed.From.Before(g.To):
		g.To = replayed.From
	}
	return g
}

// Replay queues the stored events of a range that the endpoint's present settings cover, and returns their number.
// from is included and to is not; a zero to means now.
func (s *Service) Replay(ctx context.Context, actor account.Actor, id EndpointID, from, to time.Time) (int, error) {
	endpoint, err := s.find(ctx, actor, account.Write, id)
	if err != nil {
		return 0, err
	}
	if to.IsZero() {
		to = clock.Now().Add(time.Millisecond)
	}
	if !from.Before(to) {
		return 0, fault.Field("from", "must be before the end")
	}
	if err := s.replays.Unless(actor.Unmetered).Take(actor.WorkspaceID); err != nil {
		return 0, err
	}
	queued, fits, err := s.replay(ctx, actor, endpoint, Gap{From: from, To: to})
	if err == nil && !fits {
		err = fault.Field("to", "leaves more than %d events in the range; replay it in parts", MaxReplay)
	}
	if err == nil {
		s.record(ctx, actor, account.WebhookReplayed, &endpoint)
	}
	return queued, err
}

// ReplayGap resumes an endpoint, queues the events of its gap however many they are, and returns their number.
func (s *Service) ReplayGap(ctx context.Context, actor account.Actor, id EndpointID) (int, error) {
	endpoint, err := s.change(ctx, actor, account.WebhookReplayed, byID(id), func(_ Tx, e *Endpoint) error {
		if e.Gap.IsZero() {
			return fault.New(fault.Conflict, "the endpoint has missed nothing")
		}
		e.resume()
		return s.replays.Unless(actor.Unmetered).Take(actor.WorkspaceID)
	})
	if err != nil {
		return 0, err
	}
	return s.replayInParts(ctx, actor, endpoint, endpoint.Gap)
}

// DismissGap forgets what an endpoint has missed. A disabled one goes on missing events, so it keeps its gap.
func (s *Service) DismissGap(ctx context.Context, actor account.Actor, id EndpointID) (Endpoint, error) {
	return s.change(ctx, actor, account.WebhookEdited, byID(id), func(_ Tx, e *Endpoint) error {
		if e.State == Disabled {
			return errDisabled
		}
		e.Gap = Gap{}
		return nil
	})
}

func (s *Service) replayInParts(ctx context.Context, actor account.Actor, endpoint Endpoint, period Gap) (int, error) {
	queued, fits, err := s.replay(ctx, actor, endpoint, period)
	if fits || err != nil {
		return queued, err
	}
	middle := period.From.Add(period.To.Sub(period.From) / 2).Truncate(time.Millisecond)
	if !middle.After(period.From) {
		return 0, fault.New(fault.Conflict, "more than %d events have the same time, and cannot be replayed", MaxReplay)
	}
	if queued, err = s.replayInParts(ctx, actor, endpoint, Gap{From: period.From, To: middle}); err != nil {
		return queued, err
	}
	later, err := s.replayInParts(ctx, actor, endpoint, Gap{From: middle, To: period.To})
	return queued + later, err
}

// replay queues nothing if the period holds more than MaxReplay events.
func (s *Service) replay(ctx context.Context, actor account.Actor, endpoint Endpoint, period Gap) (queued int, fits bool, err error) {
	events, err := s.store.PastEvents(ctx, endpoint, period.From, period.To, MaxReplay+1)
	if err != nil || len(events) > MaxReplay {
		return 0, false, err
	}
	return len(events), true, s.sendAgain(ctx, actor, endpoint.ID, func(tx Tx, e *Endpoint) error {
		e.Gap = e.Gap.without(period)
		return tx.Queue(e.ID, events)
	})
}
