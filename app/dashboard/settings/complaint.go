package settings

import (
	"net/url"

	"signpost/app/dashboard/web"
	"signpost/domain/abuse"
)

// showComplaint is the page on which anyone can report a link.
func (s screens) showComplaint(r *web.Request) error {
	initial := url.Values{"url": {r.Query().Get("url")}, "reason": {string(abuse.Reasons[0])}}
	return r.Render("report_link", &web.FormView{Form: r.FormNamed("report", initial)})
}

func (s screens) complain(r *web.Request) error {
	complaint := abuse.Complaint{ShortURL: r.Form.Get("url"), Reason: abuse.Reason(r.Form.Get("reason")), Details: r.Form.Get("details")}
	if err := s.Abuse.Report(r, r.Client(), complaint); err != nil {
		return r.ShowFormError(err, s.showComplaint)
	}
	return r.Render("report_link", &web.FormView{}) // with no form, the page says thanks
}
