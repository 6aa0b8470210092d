package settings

import (
	"net/url"

	"signpost/app/dashboard/web"
	"signpost/domain/abuse"
)

// showReportForm is the page on which anyone can report a link.
func (s screens) showReportForm(r *web.Request) error {
	initial := url.Values{"url": {r.Query().Get("url")}, "reason": {string(abuse.Reasons[0])}}
	return r.Render("report_link", &web.FormView{Form: r.FormNamed("report", initial)})
}

func (s screens) reportLink(r *web.Request) error {
	request := abuse.ReportRequest{ShortURL: r.Form.Get("url"), Reason: abuse.Reason(r.Form.Get("reason")), Details: r.Form.Get("details")}
	if err := s.Abuse.Report(r, r.Client(), request); err != nil {
		return r.ShowFormError(err, s.showReportForm)
	}
	return r.Render("report_link", &web.FormView{}) // with no form, the page says thanks
}
