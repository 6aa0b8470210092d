package settings

import (
	"net/url"

	"signpost/app/dashboard/web"
	"signpost/domain/abuse"
)

const reportLinkPath = "/-/report"

// mountAbuse adds the page on which anyone can report a link, and the operator's screens.
func (d screens) mountAbuse() {
	screens := abuseScreens{d}
	d.GetPublic(reportLinkPath, screens.showComplaint)
	d.PostPublic(reportLinkPath, screens.complain)
	screens.mountReports()
	screens.mountBlocklist()
}

type abuseScreens struct{ screens }

type complaintView struct {
	web.Frame
	// Form is nil once the report is made.
	Form *web.Form
}

func (s abuseScreens) showComplaint(r *web.Request) error {
	initial := url.Values{"url": {r.Query().Get("url")}, "reason": {string(abuse.Reasons[0])}}
	return r.Render("report_link", &complaintView{Form: r.FormNamed("report", initial)})
}

func (s abuseScreens) complain(r *web.Request) error {
	complaint := abuse.Complaint{ShortURL: r.Form.Get("url"), Reason: abuse.Reason(r.Form.Get("reason")), Details: r.Form.Get("details")}
	if err := s.Abuse.Report(r, r.Client(), complaint); err != nil {
		return r.Refuse(err, s.showComplaint)
	}
	return r.Render("report_link", &complaintView{})
}
