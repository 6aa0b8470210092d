package settings

import (
	"cmp"
	"slices"

	"signpost/app/dashboard/web"
	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/link"
)

const abusePageSize = 50

func (s screens) mountReports() {
	s.Get(abuse.ReportsPath, s.listReports)
	s.Post(abuse.ReportsPath+"/reports/:id/close", s.closeReport)
	s.Post(abuse.ReportsPath+"/links/disable", s.setLinkDisabled(true, "The link is disabled."))
	s.Post(abuse.ReportsPath+"/links/enable", s.setLinkDisabled(false, "The link is enabled."))
	s.Post(abuse.ReportsPath+"/accounts/disable", s.setAccountDisabled(true, "The account is disabled, with its sessions, tokens and links."))
	s.Post(abuse.ReportsPath+"/accounts/enable", s.setAccountDisabled(false, "The account is enabled."))
}

type abuseView struct {
	web.Frame
	Reports               []abuse.LinkReport
	Links                 []abuse.Suspect
	Accounts              []abuse.Account
	LinkForm, AccountForm *web.Form
	// Each of these is the cursor of its list's next page, or 0.
	MoreReports  abuse.ReportID
	MoreLinks    link.ID
	MoreAccounts account.UserID
}

// FormerDestinations returns where a link led when it was reported, and no longer does.
func (*abuseView) FormerDestinations(report abuse.LinkReport) []string {
	return slices.DeleteFunc(slices.Clone(report.Destinations), func(destination string) bool {
		return slices.Contains(report.Link.Destinations, destination)
	})
}

func (s screens) listReports(r *web.Request) error {
	reports, reportsErr := s.Abuse.Reports(r, r.Actor, web.QueryID[abuse.ReportID](r, "reports"), abusePageSize+1)
	links, linksErr := s.Abuse.DisabledLinks(r, r.Actor, web.QueryID[link.ID](r, "links"), abusePageSize+1)
	accounts, accountsErr := s.Abuse.DisabledAccounts(r, r.Actor, web.QueryID[account.UserID](r, "accounts"), abusePageSize+1)
	if err := cmp.Or(reportsErr, linksErr, accountsErr); err != nil {
		return err
	}
	reports, lastReport := web.CutPage(reports, abusePageSize)
	links, lastLink := web.CutPage(links, abusePageSize)
	accounts, lastAccount := web.CutPage(accounts, abusePageSize)
	return r.Render("settings_abuse", &abuseView{
		LinkForm: r.FormNamed("link", nil), AccountForm: r.FormNamed("account", nil),
		Reports: reports, Links: links, Accounts: accounts, MoreReports: lastReport.ID, MoreLinks: lastLink.ID, MoreAccounts: lastAccount.ID,
	})
}

func (s screens) closeReport(r *web.Request) error {
	return r.FinishForm(s.Abuse.CloseReport(r, r.Actor, web.PathID[abuse.ReportID](r)), s.listReports, abuse.ReportsPath, "The report is closed.")
}

func (s screens) setLinkDisabled(disabled bool, done string) web.Handler {
	return func(r *web.Request) error {
		_, err := s.Abuse.SetLinkDisabled(r, r.Actor, r.Form.Get("url"), disabled)
		return r.FinishForm(err, s.listReports, abuse.ReportsPath, done)
	}
}

func (s screens) setAccountDisabled(disabled bool, done string) web.Handler {
	return func(r *web.Request) error {
		return r.FinishForm(s.Abuse.SetAccountDisabled(r, r.Actor, r.Form.Get("email"), disabled), s.listReports, abuse.ReportsPath, done)
	}
}
