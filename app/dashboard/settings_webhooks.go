package dashboard

import (
	"errors"

	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/webhook"
)

const (
	webhooksPath      = webhook.PagePath
	endpointsOnAPage  = 50
	deliveriesOnAPage = 20
)

type webhookScreens struct{ *Dashboard }

func (s webhookScreens) mount() {
	s.get(webhooksPath, s.list)
	s.get(webhooksPath+"/new", s.showNew)
	s.post(webhooksPath+"/new", s.create)
	s.get(webhooksPath+"/:id", s.show)
	s.get(webhooksPath+"/:id/edit", s.showEdit)
	s.post(webhooksPath+"/:id/edit", s.edit)
	s.post(webhooksPath+"/:id/pause", s.pause)
	s.post(webhooksPath+"/:id/resume", s.resume)
	s.post(webhooksPath+"/:id/test", s.test)
	s.post(webhooksPath+"/:id/rotate", s.rotate)
	s.post(webhooksPath+"/:id/replay", s.replay)
	s.post(webhooksPath+"/:id/gap/replay", s.replayGap)
	s.post(webhooksPath+"/:id/gap/dismiss", s.dismissGap)
	s.post(webhooksPath+"/:id/adopt", s.adopt)
	s.post(webhooksPath+"/:id/attempts/:attempt/retry", s.retry)
	s.post(webhooksPath+"/:id/delete", s.delete)
}

func endpointPath(id webhook.EndpointID) string {
	return webhooksPath + "/" + id.String()
}

type endpointsView struct {
	settingsFrame
	Endpoints []webhook.Endpoint
	// Next is the cursor of the following page, or 0.
	Next webhook.EndpointID
}

func (s webhookScreens) list(r *request) error {
	endpoints, err := s.Webhooks.List(r, r.actor, ident.Parse[webhook.EndpointID](r.http.Query("after")), endpointsOnAPage+1)
	if err != nil {
		return err
	}
	endpoints, last := cutPage(endpoints, endpointsOnAPage)
	v := &endpointsView{settingsFrame: r.settingsFrame(), Endpoints: endpoints, Next: last.ID}
	return r.render("settings_webhooks", v)
}

type endpointView struct {
	settingsFrame
	Endpoint webhook.Endpoint
	Address  string
	Attempts []webhook.Attempt
	// Outcome filters the log: "delivered", "failed" or "".
	Outcome        string
	Next           webhook.AttemptID
	Rotate, Replay *form
}

func (s webhookScreens) show(r *request) error {
	endpoint, err := s.Webhooks.Get(r, r.actor, settingID[webhook.EndpointID](r))
	if err != nil {
		return err
	}
	v := &endpointView{
		settingsFrame: r.settingsFrame(), Endpoint: endpoint, Address: endpointPath(endpoint.ID),
		Rotate: r.formOf("rotate", bindings{bindNumber("overlapSeconds", new(int(webhook.DefaultOverlap.Seconds())))}),
		Replay: r.formNamed("replay", nil),
	}
	filter := webhook.AttemptFilter{After: ident.Parse[webhook.AttemptID](r.http.Query("after")), Limit: deliveriesOnAPage + 1}
	if outcome := r.http.Query("outcome"); outcome == "delivered" || outcome == "failed" {
		v.Outcome, filter.OK = outcome, new(outcome == "delivered")
	}
	attempts, err := s.Webhooks.Attempts(r, r.actor, endpoint.ID, filter)
	if err != nil {
		return err
	}
	attempts, last := cutPage(attempts, deliveriesOnAPage)
	v.Attempts, v.Next = attempts, last.ID
	return r.render("settings_webhook", v)
}

type endpointFormView struct {
	settingsFrame
	// ID is 0 for a new endpoint.
	ID   webhook.EndpointID
	Form *form
	// Existing is the endpoint that already has the address in the form, or 0.
	Existing webhook.EndpointID
}

func (s webhookScreens) showNew(r *request) error {
	return s.showForm(r, blankEndpoint(), 0)
}

func blankEndpoint() webhook.Endpoint {
	return webhook.Endpoint{BatchSize: 1, Subscription: webhook.Subscription{Events: []webhook.EventType{webhook.LinkVisited}, Bots: true}}
}

func (s webhookScreens) showEdit(r *request) error {
	endpoint, err := s.Webhooks.Get(r, r.actor, settingID[webhook.EndpointID](r))
	if err != nil {
		return err
	}
	return s.showForm(r, endpoint, 0)
}

func (s webhookScreens) showForm(r *request, endpoint webhook.Endpoint, existing webhook.EndpointID) error {
	if err := r.actor.May(account.Write); err != nil {
		return err
	}
	draft, err := s.draftOf(r, endpoint)
	if err != nil {
		return err
	}
	return r.render("settings_webhook_form", &endpointFormView{
		settingsFrame: r.settingsFrame(), ID: endpoint.ID, Form: r.formOf("webhook", draft.fields()), Existing: existing,
	})
}

func (s webhookScreens) create(r *request) error {
	settings, err := s.postedSettings(r)
	if err == nil {
		err = r.needChoice("events")
	}
	if err != nil {
		return r.refuse(err, s.showNew)
	}
	made, err := s.Webhooks.Add(r, r.actor, settings)
	if existing, ok := errors.AsType[webhook.ExistsError](err); ok {
		return r.refuse(err, func(r *request) error { return s.showForm(r, blankEndpoint(), existing.ID) })
	}
	return r.conclude(err, s.showNew, endpointPath(made.ID), "The webhook is added. Send a test to see that it arrives.")
}

func (s webhookScreens) edit(r *request) error {
	settings, err := s.postedSettings(r)
	if err != nil {
		return r.refuse(err, s.showEdit)
	}
	edited, err := s.Webhooks.Edit(r, r.actor, settingID[webhook.EndpointID](r), settings)
	return r.conclude(err, s.showEdit, endpointPath(edited.ID), "The webhook is saved.")
}

func (s webhookScreens) delete(r *request) error {
	return r.conclude(s.Webhooks.Delete(r, r.actor, settingID[webhook.EndpointID](r)), s.show, webhooksPath, "The webhook is deleted.")
}
