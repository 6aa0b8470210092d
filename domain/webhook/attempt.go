package webhook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
)

// LogSize is how many successes, and how many failures, an endpoint's log keeps.
const LogSize = 500

type attemptKind struct{}

// AttemptID identifies an attempt within its endpoint.
type AttemptID = ident.ID[attemptKind]

// Attempt is one request to an endpoint.
type Attempt struct {
	ID         AttemptID `json:"id"`
	At         time.Time `json:"at"`
	WebhookID  string    `json:"webhookId" doc:"The request's webhook-id header."`
	EventCount int       `json:"eventCount"`
	Try        int       `json:"try" doc:"1 for the first request with these events."`
	OK         bool      `json:"ok"`
	Status     int       `json:"status" doc:"0 if there was no answer."`
	Error      string    `json:"error,omitempty" doc:"Why there was no answer."`
	DurationMS int64     `json:"durationMs"`
	Response   string    `json:"response,omitempty" doc:"The start of the answer. Shown only with the write scope."`
	NextTryAt  time.Time `json:"nextTryAt,omitzero" doc:"The earliest retry. Absent after a success or the last try."`

	// Events is empty for a test event.
	Events []EventID `json:"-"`
}

func attemptOf(webhookID string, reply Reply) Attempt {
	return Attempt{
		At: reply.At.UTC().Truncate(time.Millisecond), WebhookID: webhookID, EventCount: 1, Try: 1, OK: reply.ok(),
		Status: reply.Status, Error: reply.Error, DurationMS: reply.Duration.Milliseconds(), Response: reply.Body,
	}
}

// AttemptFilter picks a page of a log, newest first.
type AttemptFilter struct {
	// OK is nil for both successes and failures.
	OK    *bool
	After AttemptID
	Limit int
}

// Attempts returns a page of an endpoint's log.
func (s *Service) Attempts(ctx context.Context, actor account.Actor, id EndpointID, filter AttemptFilter) ([]Attempt, error) {
	if _, err := s.find(ctx, actor, account.Read, id); err != nil {
		return nil, err
	}
	attempts, err := s.store.Attempts(ctx, id, filter)
	if !actor.Can(account.Write) {
		for i := range attempts {
			// A receiver may echo its URL and headers, and the error for a malformed answer quotes that answer.
			if attempts[i].Response = ""; attempts[i].Error != "" {
				attempts[i].Error = "there was no valid answer"
			}
		}
	}
	return attempts, err
}

// SendTest sends a test event once, whatever the endpoint's state, and returns how it went.
func (s *Service) SendTest(ctx context.Context, actor account.Actor, id EndpointID) (Attempt, error) {
	endpoint, err := s.find(ctx, actor, account.Write, id)
	if err != nil {
		return Attempt{}, err
	}
	if err := s.tests.Unless(actor.Unmetered).Take(actor.WorkspaceID); err != nil {
		return Attempt{}, err
	}
	webhookID := "test_" + rand.Text()
	var event payload = &Event[TestData]{ID: webhookID, Type: Test, Timestamp: clock.Now(), Data: TestData{EndpointID: id}}
	if endpoint.batched() {
		webhookID = "batch_" + webhookID
		event = batchOf(webhookID, []payload{event})
	}
	body, err := json.Marshal(event)
	if err != nil {
		return Attempt{}, err
	}
	attempt := attemptOf(webhookID, s.poster.Post(ctx, endpoint.message(webhookID, body)))
	err = s.store.LogAttempt(ctx, id, &attempt)
	return attempt, err
}

// Retry sends the events of a logged attempt again, without waiting for any back-off.
// For a paused endpoint they are queued.
func (s *Service) Retry(ctx context.Context, actor account.Actor, id EndpointID, attemptID AttemptID) error {
	if _, err := s.find(ctx, actor, account.Write, id); err != nil {
		return err
	}
	attempt, err := s.store.Attempt(ctx, id, attemptID)
	if err != nil {
		return err
	}
	if len(attempt.Events) == 0 {
		return fault.New(fault.Conflict, "a test event is not kept; send another")
	}
	return s.sendAgain(ctx, actor, id, func(tx Tx, _ *Endpoint) error { return tx.QueueAgain(id, attempt.Events) })
}

var errDisabled = fault.New(fault.Conflict, "the endpoint is disabled; resume it first")

func (s *Service) sendAgain(ctx context.Context, actor account.Actor, id EndpointID, queue func(Tx, *Endpoint) error) error {
	_, err := s.change(ctx, actor, account.WebhookReplayed, byID(id), func(tx Tx, e *Endpoint) error {
		if e.State == Disabled {
			return errDisabled
		}
		e.NextRequestAt = time.Time{}
		return queue(tx, e)
	})
	return err
}
