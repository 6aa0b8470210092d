package dashboard

import (
	"cmp"
	"iter"
	"strings"

	"signpost/app/server"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/table"
	"signpost/domain/click/agent"
	"signpost/domain/link"
	"signpost/domain/transfer/linkfile"
)

const exportPath = settingsPath + "/export"

type exportScreens struct{ *Dashboard }

func (s exportScreens) mount() {
	s.get(exportPath, s.show)
	s.post(exportPath+"/links", s.exportLinks)
	s.post(exportPath+"/visits", s.exportVisits)
}

type exportView struct {
	settingsFrame
	LinksForm, VisitsForm *form
}

func (s exportScreens) show(r *request) error {
	return r.render("settings_export", &exportView{settingsFrame: r.settingsFrame(), LinksForm: r.formNamed("links", nil), VisitsForm: r.formNamed("visits", nil)})
}

func (s exportScreens) exportLinks(r *request) error {
	links, err := s.Links.Export(r, r.actor, link.Filter{})
	if err != nil {
		return err
	}
	sendExport(r, "links", linkfile.ExportColumns(), links)
	return nil
}

func (s exportScreens) exportVisits(r *request) error {
	either := func(name string) *bool {
		if r.form.Get(name) == "" {
			return nil
		}
		return new(r.form.Get(name) == "true")
	}
	filter := visit.Filter{
		Kinds: ifSet(visit.Kind(r.form.Get("kind"))), Platforms: ifSet(agent.Platform(r.form.Get("platform"))),
		Countries: ifSet(strings.ToUpper(strings.TrimSpace(r.form.Get("country")))), Bot: either("bot"), QR: either("qr"),
	}
	var fromErr, toErr, linkErr error
	filter.From, fromErr = stats.ParseBound("from", r.form.Get("from"), r.zone(), false)
	filter.To, toErr = stats.ParseBound("to", r.form.Get("to"), r.zone(), true)
	if shortURL := strings.TrimSpace(r.form.Get("linkId")); shortURL != "" {
		filter.LinkIDs = make([]link.ID, 1)
		filter.LinkIDs[0], linkErr = s.typedLink(r, "linkId", shortURL)
	}
	if err := cmp.Or(fromErr, toErr, linkErr); err != nil {
		return r.refuse(err, s.show)
	}
	visits, err := s.Visits.Export(r, r.actor, filter)
	if err != nil {
		return r.refuse(err, s.show)
	}
	sendExport(r, "visits", visit.Columns, visits)
	return nil
}

func sendExport[Row any](r *request, name string, columns []table.Column[Row], rows iter.Seq2[Row, error]) {
	format := table.CSV
	if r.form.Get("format") == string(table.JSONLines) {
		format = table.JSONLines
	}
	server.Download(r.dashboard.server, r.http, name, format, columns, rows)
}

// ifSet returns a form's one choice as a filter's list.
func ifSet[Text ~string](choice Text) []Text {
	if choice == "" {
		return nil
	}
	return []Text{choice}
}
