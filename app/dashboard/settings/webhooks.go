package settings

import (
	"errors"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/webhook"
)

const (
	webhooksPath      = webhook.PagePath
	endpointsOnAPage  = 50
	deliveriesOnAPage = 20
)

type webhookScreens struct{ screens }

func (s webhookScreens) mount() {
	s.Get(webhooksPath, s.list)
	s.Get(webhooksPath+"/new", s.showNew)
	s.Post(webhooksPath+"/new", s.create)
	s.Get(webhooksPath+"/:id", s.show)
	s.Get(webhooksPath+"/:id/edit", s.showEdit)
	s.Post(webhooksPath+"/:id/edit", s.edit)
	s.Post(webhooksPath+"/:id/pause", s.button(s.Webhooks.Pause, "The webhook is paused. Its events wait for it."))
	s.Post(webhooksPath+"/:id/resume", s.resume)
	s.Post(webhooksPath+"/:id/test", s.test)
	s.Post(webhooksPath+"/:id/rotate", s.rotate)
	s.Post(webhooksPath+"/:id/replay", s.replay)
	s.Post(webhooksPath+"/:id/gap/replay", s.replayGap)
	s.Post(webhooksPath+"/:id/gap/dismiss", s.button(s.Webhooks.DismissGap, "The missed events will not be sent."))
	s.Post(webhooksPath+"/:id/adopt", s.button(s.Webhooks.Adopt,
		"The webhook stays, in your name. Its former owner may know its secret, so consider replacing that."))
	s.Post(webhooksPath+"/:id/attempts/:attempt/retry", s.retry)
	s.Post(webhooksPath+"/:id/delete", s.delete)
}

func endpointID(r *web.Request) webhook.EndpointID {
	return web.PathID[webhook.EndpointID](r)
}

func endpointPath(id webhook.EndpointID) string {
	return webhooksPath + "/" + id.String()
}

type endpointsView struct {
	web.Frame
	Endpoints []webhook.Endpoint
	// Next is the cursor of the following page, or 0.
	Next webhook.EndpointID
}

func (s webhookScreens) list(r *web.Request) error {
	filter := webhook.EndpointFilter{After: web.QueryID[webhook.EndpointID](r, "after"), Limit: endpointsOnAPage + 1}
	endpoints, err := s.Webhooks.List(r, r.Actor, filter)
	if err != nil {
		return err
	}
	endpoints, last := web.CutPage(endpoints, endpointsOnAPage)
	return r.Render("settings_webhooks", &endpointsView{Endpoints: endpoints, Next: last.ID})
}

type endpointView struct {
	web.Frame
	Endpoint webhook.Endpoint
	Address  string
	Attempts []webhook.Attempt
	// Outcome filters the log: "delivered", "failed" or "".
	Outcome        string
	Next           webhook.AttemptID
	Rotate, Replay *web.Form
}

func (s webhookScreens) show(r *web.Request) error {
	endpoint, err := s.Webhooks.Get(r, r.Actor, endpointID(r))
	if err != nil {
		return err
	}
	v := &endpointView{
		Endpoint: endpoint, Address: endpointPath(endpoint.ID),
		Rotate: r.FormOf("rotate", web.Bindings{web.BindNumber("overlapSeconds", new(int(webhook.DefaultOverlap.Seconds())))}),
		Replay: r.FormNamed("replay", nil),
	}
	filter := webhook.AttemptFilter{After: web.QueryID[webhook.AttemptID](r, "after"), Limit: deliveriesOnAPage + 1}
	if outcome := r.HTTP.Query("outcome"); outcome == "delivered" || outcome == "failed" {
		v.Outcome, filter.OK = outcome, new(outcome == "delivered")
	}
	attempts, err := s.Webhooks.Attempts(r, r.Actor, endpoint.ID, filter)
	if err != nil {
		return err
	}
	attempts, last := web.CutPage(attempts, deliveriesOnAPage)
	v.Attempts, v.Next = attempts, last.ID
	return r.Render("settings_webhook", v)
}

type endpointFormView struct {
	web.Frame
	// ID is 0 for a new endpoint.
	ID   webhook.EndpointID
	Form *web.Form
	// Existing is the endpoint that already has the address in the form, or 0.
	Existing webhook.EndpointID
}

func (s webhookScreens) showNew(r *web.Request) error {
	return s.showForm(r, blankEndpoint(), 0)
}

func blankEndpoint() webhook.Endpoint {
	return webhook.Endpoint{BatchSize: 1, Subscription: webhook.Subscription{Events: []webhook.EventType{webhook.LinkVisited}, Bots: true}}
}

func (s webhookScreens) showEdit(r *web.Request) error {
	endpoint, err := s.Webhooks.Get(r, r.Actor, endpointID(r))
	if err != nil {
		return err
	}
	return s.showForm(r, endpoint, 0)
}

func (s webhookScreens) showForm(r *web.Request, endpoint webhook.Endpoint, existing webhook.EndpointID) error {
	if err := r.Actor.May(account.Write); err != nil {
		return err
	}
	draft, err := s.draftOf(r, endpoint)
	if err != nil {
		return err
	}
	return r.Render("settings_webhook_form", &endpointFormView{
		ID: endpoint.ID, Form: r.FormOf("webhook", draft.fields()), Existing: existing,
	})
}

func (s webhookScreens) create(r *web.Request) error {
	settings, err := s.postedSettings(r)
	if err == nil {
		err = r.NeedChoice("events")
	}
	if err != nil {
		return r.ShowFormError(err, s.showNew)
	}
	made, err := s.Webhooks.Add(r, r.Actor, settings)
	if existing, ok := errors.AsType[webhook.ExistsError](err); ok {
		return r.ShowFormError(err, func(r *web.Request) error { return s.showForm(r, blankEndpoint(), existing.ID) })
	}
	return r.FinishForm(err, s.showNew, endpointPath(made.ID), "The webhook is added. Send a test to see that it arrives.")
}

func (s webhookScreens) edit(r *web.Request) error {
	settings, err := s.postedSettings(r)
	if err != nil {
		return r.ShowFormError(err, s.showEdit)
	}
	edited, err := s.Webhooks.Edit(r, r.Actor, endpointID(r), settings)
	return r.FinishForm(err, s.showEdit, endpointPath(edited.ID), "The webhook is saved.")
}

func (s webhookScreens) delete(r *web.Request) error {
	return r.FinishForm(s.Webhooks.Delete(r, r.Actor, endpointID(r)), s.show, webhooksPath, "The webhook is deleted.")
}
