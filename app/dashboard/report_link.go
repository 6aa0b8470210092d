package dashboard

import (
	"net/url"

	"signpost/domain/abuse"
)

const reportLinkPath = "/-/report"

// mountAbuse adds the page on which anyone can report a link, and the operator's screens.
func (d *Dashboard) mountAbuse() {
	screens := abuseScreens{d}
	d.getPublic(reportLinkPath, screens.showComplaint)
	d.postPublic(reportLinkPath, screens.complain)
	screens.mountReports()
	screens.mountBlocklist()
}

type abuseScreens struct{ *Dashboard }

type complaintView struct {
	frame
	// Form is nil once the report is made.
	Form *form
}

func (s abuseScreens) showComplaint(r *request) error {
	initial := url.Values{"url": {r.query().Get("url")}, "reason": {string(abuse.Reasons[0])}}
	return r.render("report_link", &complaintView{Form: r.formNamed("report", initial)})
}

func (s abuseScreens) complain(r *request) error {
	complaint := abuse.Complaint{ShortURL: r.form.Get("url"), Reason: abuse.Reason(r.form.Get("reason")), Details: r.form.Get("details")}
	if err := s.Abuse.Report(r, r.client(), complaint); err != nil {
		return r.refuse(err, s.showComplaint)
	}
	return r.render("report_link", &complaintView{})
}
