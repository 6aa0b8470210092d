package settings

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/webhook"
)

// backToEndpoint answers a button on an endpoint's page.
func (s webhookScreens) backToEndpoint(r *web.Request, err error, message string) error {
	return r.FinishForm(err, s.show, endpointPath(endpointID(r)), message)
}

// button returns the handler of a button that has no fields, and always the same message.
func (s webhookScreens) button(
	use func(context.Context, account.Actor, webhook.EndpointID) (webhook.Endpoint, error), message string,
) web.Handler {
	return func(r *web.Request) error {
		_, err := use(r, r.Actor, endpointID(r))
		return s.backToEndpoint(r, err, message)
	}
}

func (s webhookScreens) resume(r *web.Request) error {
	resumed, err := s.Webhooks.Resume(r, r.Actor, endpointID(r))
	if resumed.Backlog == 0 {
		return s.backToEndpoint(r, err, "The webhook is active. Nothing is waiting to be sent.")
	}
	return s.backToEndpoint(r, err, "The events that wait are being tried. The log shows how it goes.")
}

func (s webhookScreens) test(r *web.Request) error {
	attempt, err := s.Webhooks.SendTest(r, r.Actor, endpointID(r))
	if err == nil && !attempt.OK {
		err = fault.New(fault.Invalid, "the test was not delivered: %s", cmp.Or(attempt.Error, fmt.Sprint("the receiver answered ", attempt.Status)))
	}
	return s.backToEndpoint(r, err, "The test was delivered.")
}

func (s webhookScreens) rotate(r *web.Request) error {
	var seconds int
	err := web.Bindings{web.BindNumber("overlapSeconds", &seconds)}.Read(r.Form.Values)
	if err == nil {
		_, err = s.Webhooks.Rotate(r, r.Actor, endpointID(r), time.Duration(seconds)*time.Second)
	}
	return s.backToEndpoint(r, err, "The webhook has a new secret. Give it to the receiver.")
}

func (s webhookScreens) replay(r *web.Request) error {
	var from, to time.Time
	var queued int
	err := web.Bindings{web.BindTime("from", &from, r.Zone()), web.BindTime("to", &to, r.Zone())}.Read(r.Form.Values)
	if err == nil {
		queued, err = s.Webhooks.Replay(r, r.Actor, endpointID(r), from, to)
	}
	return s.afterQueueing(r, err, english.Plural(queued, "event", ""))
}

func (s webhookScreens) retry(r *web.Request) error {
	err := s.Webhooks.Retry(r, r.Actor, endpointID(r), ident.Parse[webhook.AttemptID](r.HTTP.Params("attempt")))
	return s.afterQueueing(r, err, "It")
}

func (s webhookScreens) replayGap(r *web.Request) error {
	queued, err := s.Webhooks.ReplayGap(r, r.Actor, endpointID(r))
	return s.afterQueueing(r, err, english.Plural(queued, "event", ""))
}

// afterQueueing says when the events will leave, which depends on whether the endpoint is paused.
func (s webhookScreens) afterQueueing(r *web.Request, err error, events string) error {
	var endpoint webhook.Endpoint
	if err == nil {
		endpoint, err = s.Webhooks.Get(r, r.Actor, endpointID(r))
	}
	if endpoint.State == webhook.Paused {
		return s.backToEndpoint(r, err, events+" will be sent when you resume the webhook, which is paused.")
	}
	return s.backToEndpoint(r, err, events+" will be sent again.")
}
