package settings

import (
	"fmt"

	"signpost/app/dashboard/web"
	"signpost/domain/account/team"
	"signpost/domain/analytics/conversion"
)

const (
	conversionsPath    = settingsPath + "/conversions"
	conversionsPerPage = 25
)

type conversionScreens struct{ screens }

func (s conversionScreens) mount() {
	s.Get(conversionsPath, s.show)
	s.Post(conversionsPath, s.save)
	s.Post(conversionsPath+"/erase", s.erase)
	s.Post(conversionsPath+"/export", s.export)
}

type conversionsView struct {
	web.Frame
	Tracking, Erase *web.Form
	// Script and Call are what a shop's developer copies.
	Script, Call string
	Conversions  []conversion.Detail
	Next         conversion.ID
}

const exampleCall = `curl %s/api/v1/conversions -H "Authorization: Bearer $TOKEN" --json '{
  "type": "sale", "eventId": "order-1042", "clickId": "SP_CLICK",
  "customerId": "cus_7", "amount": 12900, "currency": "EUR"}'`

func trackingFields(settings *team.Settings) web.Bindings {
	return web.Bindings{
		web.BindSwitch("trackConversions", &settings.TrackConversions), web.BindNumber("attributionDays", &settings.AttributionDays),
	}
}

func (s conversionScreens) show(r *web.Request) error {
	workspace, err := s.Teams.Workspace(r, r.Actor)
	if err != nil {
		return err
	}
	domain, err := s.Directory.For(r.Actor.WorkspaceID, "")
	if err != nil {
		return err
	}
	after := web.QueryID[conversion.ID](r, "after")
	listed, err := s.Conversions.List(r, r.Actor, conversion.Filter{After: after, Newest: true, Limit: conversionsPerPage + 1})
	if err != nil {
		return err
	}
	listed, last := web.CutPage(listed, conversionsPerPage)
	return r.Render("settings_conversions", &conversionsView{
		Conversions: listed, Next: last.ID,
		Tracking: r.FormOf("tracking", trackingFields(&workspace.Settings)), Erase: r.FormNamed("erase", nil),
		Script: fmt.Sprintf(`<script src="%s/-/track.js" defer></script>`, domain.Origin),
		Call:   fmt.Sprintf(exampleCall, s.Directory.Base().Origin),
	})
}

func (s conversionScreens) save(r *web.Request) error {
	_, err := s.Teams.EditWorkspace(r, r.Actor, func(w *team.Editable) error { return trackingFields(&w.Settings).Read(r.Form.Values) })
	return r.FinishForm(err, s.show, conversionsPath, "Saved.")
}

func (s conversionScreens) erase(r *web.Request) error {
	err := s.Conversions.EraseCustomer(r, r.Actor, r.Form.Get("customerId"))
	return r.FinishForm(err, s.show, conversionsPath, "No conversion has that customer's id any more.")
}

func (s conversionScreens) export(r *web.Request) error {
	rows, err := s.Conversions.Export(r, r.Actor, conversion.Filter{})
	if err == nil {
		sendExport(r, "conversions", conversion.Columns, rows)
	}
	return err
}
