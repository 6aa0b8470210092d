package dashboard

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/webhook"
)

// backToEndpoint concludes what a button on an endpoint's page did.
func (s webhookScreens) backToEndpoint(r *request, err error, message string) error {
	return r.conclude(err, s.show, endpointPath(settingID[webhook.EndpointID](r)), message)
}

func (s webhookScreens) pause(r *request) error {
	_, err := s.Webhooks.Pause(r, r.actor, settingID[webhook.EndpointID](r))
	return s.backToEndpoint(r, err, "The webhook is paused. Its events wait for it.")
}

func (s webhookScreens) resume(r *request) error {
	resumed, err := s.Webhooks.Resume(r, r.actor, settingID[webhook.EndpointID](r))
	if resumed.Backlog == 0 {
		return s.backToEndpoint(r, err, "The webhook is active. Nothing is waiting to be sent.")
	}
	return s.backToEndpoint(r, err, "The events that wait are being tried. The log shows how it goes.")
}

func (s webhookScreens) test(r *request) error {
	attempt, err := s.Webhooks.SendTest(r, r.actor, settingID[webhook.EndpointID](r))
	if err == nil && !attempt.OK {
		err = fault.New(fault.Invalid, "the test was not delivered: %s", cmp.Or(attempt.Error, fmt.Sprint("the receiver answered ", attempt.Status)))
	}
	return s.backToEndpoint(r, err, "The test was delivered.")
}

func (s webhookScreens) rotate(r *request) error {
	var seconds int
	err := bindings{bindNumber("overlapSeconds", &seconds)}.read(r.form.Values)
	if err == nil {
		_, err = s.Webhooks.Rotate(r, r.actor, settingID[webhook.EndpointID](r), time.Duration(seconds)*time.Second)
	}
	return s.backToEndpoint(r, err, "The webhook has a new secret. Give it to the receiver.")
}

func (s webhookScreens) replay(r *request) error {
	var from, to time.Time
	var queued int
	err := bindings{bindTime("from", &from, r.zone()), bindTime("to", &to, r.zone())}.read(r.form.Values)
	if err == nil {
		queued, err = s.Webhooks.Replay(r, r.actor, settingID[webhook.EndpointID](r), from, to)
	}
	return s.afterQueueing(r, err, english.Plural(queued, "event", ""))
}

func (s webhookScreens) retry(r *request) error {
	err := s.Webhooks.Retry(r, r.actor, settingID[webhook.EndpointID](r), ident.Parse[webhook.AttemptID](r.http.Params("attempt")))
	return s.afterQueueing(r, err, "It")
}

func (s webhookScreens) replayGap(r *request) error {
	queued, err := s.Webhooks.ReplayGap(r, r.actor, settingID[webhook.EndpointID](r))
	return s.afterQueueing(r, err, english.Plural(queued, "event", ""))
}

// afterQueueing says when the events will leave, which depends on whether the endpoint is paused.
func (s webhookScreens) afterQueueing(r *request, err error, events string) error {
	var endpoint webhook.Endpoint
	if err == nil {
		endpoint, err = s.Webhooks.Get(r, r.actor, settingID[webhook.EndpointID](r))
	}
	if endpoint.State == webhook.Paused {
		return s.backToEndpoint(r, err, events+" will be sent when you resume the webhook, which is paused.")
	}
	return s.backToEndpoint(r, err, events+" will be sent again.")
}

func (s webhookScreens) dismissGap(r *request) error {
	_, err := s.Webhooks.DismissGap(r, r.actor, settingID[webhook.EndpointID](r))
	return s.backToEndpoint(r, err, "The missed events will not be sent.")
}

func (s webhookScreens) adopt(r *request) error {
	_, err := s.Webhooks.Adopt(r, r.actor, settingID[webhook.EndpointID](r))
	return s.backToEndpoint(r, err, "The webhook stays, in your name. Its former owner may know its secret, so consider replacing that.")
}
