package dashboard

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"signpost/domain/fault"
	"signpost/domain/ident"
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
	_, err := s.Webhooks.Resume(r, r.actor, settingID[webhook.EndpointID](r))
	return s.backToEndpoint(r, err, "The webhook is sending again.")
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
	return s.backToEndpoint(r, err, english.Plural(queued, "event", "")+" will be sent again.")
}

func (s webhookScreens) retry(r *request) error {
	err := s.Webhooks.Retry(r, r.actor, settingID[webhook.EndpointID](r), ident.Parse[webhook.AttemptID](r.http.Params("attempt")))
	return s.backToEndpoint(r, err, "It is being sent again.")
}
