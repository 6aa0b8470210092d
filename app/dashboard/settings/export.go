package settings

import (
	"cmp"
	"iter"
	"net/url"
	"strings"

	"signpost/app/dashboard/web"
	"signpost/app/server"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/table"
	"signpost/domain/link"
	"signpost/domain/transfer/linkfile"
)

const exportPath = settingsPath + "/export"

type exportView struct {
	web.Frame
	LinksForm, VisitsForm *web.Form
}

func (s screens) showExport(r *web.Request) error {
	return r.Render("settings_export", &exportView{LinksForm: r.FormNamed("links", nil), VisitsForm: r.FormNamed("visits", nil)})
}

func (s screens) exportLinks(r *web.Request) error {
	links, err := s.Links.Export(r, r.Actor, link.Filter{})
	if err != nil {
		return err
	}
	sendExport(r, "links", linkfile.ExportColumns(), links)
	return nil
}

func (s screens) exportVisits(r *web.Request) error {
	var filter visit.Filter
	if kind := r.Form.Get("kind"); kind != "" {
		filter.Kinds = []visit.Kind{visit.Kind(kind)}
	}
	if bot := r.Form.Get("bot"); bot != "" {
		filter.Bot = new(bot == "true")
	}
	var fromErr, toErr, linkErr, filtersErr error
	filter.From, fromErr = stats.ParseBound("from", r.Form.Get("from"), r.Zone(), false)
	filter.To, toErr = stats.ParseBound("to", r.Form.Get("to"), r.Zone(), true)
	asked := url.Values{"platform": r.Form.Values["platform"], "qr": r.Form.Values["qr"], "country": {strings.TrimSpace(r.Form.Get("country"))}}
	if shortURL := strings.TrimSpace(r.Form.Get("linkId")); shortURL != "" {
		var id link.ID
		id, linkErr = s.typedLink(r, "linkId", shortURL)
		asked.Set("linkId", id.String())
	}
	filter.Filters, filtersErr = dimension.ParseFilters(asked)
	if err := cmp.Or(fromErr, toErr, linkErr, filtersErr); err != nil {
		return r.ShowFormError(err, s.showExport)
	}
	visits, err := s.Visits.Export(r, r.Actor, filter)
	if err != nil {
		return r.ShowFormError(err, s.showExport)
	}
	sendExport(r, "visits", visit.Columns, visits)
	return nil
}

func sendExport[Row any](r *web.Request, name string, columns []table.Column[Row], rows iter.Seq2[Row, error]) {
	format := table.Format(r.Form.Get("format"))
	if format != table.JSONLines && format != table.Parquet {
		format = table.CSV
	}
	r.RecordExport(name)
	server.Download(r.Dashboard.Server, r.HTTP, name, format, columns, rows)
}
