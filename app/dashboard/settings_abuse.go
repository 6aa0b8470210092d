package dashboard

import (
	"cmp"
	"slices"

	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const abusePageSize = 50

func (s abuseScreens) mountReports() {
	s.get(abuse.ReportsPath, s.listReports)
	s.post(abuse.ReportsPath+"/reports/:id/close", s.closeReport)
	s.post(abuse.ReportsPath+"/links/disable", s.switchLink(true, "The link is disabled."))
	s.post(abuse.ReportsPath+"/links/enable", s.switchLink(false, "The link is enabled."))
	s.post(abuse.ReportsPath+"/accounts/disable", s.switchAccount(true, "The account is disabled, with its sessions, tokens and links."))
	s.post(abuse.ReportsPath+"/accounts/enable", s.switchAccount(false, "The account is enabled."))
}

type abuseView struct {
	settingsFrame
	Reports               []abuse.LinkReport
	Links                 []abuse.Suspect
	Accounts              []abuse.Account
	LinkForm, AccountForm *form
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

func (s abuseScreens) listReports(r *request) error {
	query := r.query()
	reports, reportsErr := s.Abuse.Reports(r, r.actor, ident.Parse[abuse.ReportID](query.Get("reports")), abusePageSize+1)
	links, linksErr := s.Abuse.DisabledLinks(r, r.actor, ident.Parse[link.ID](query.Get("links")), abusePageSize+1)
	accounts, accountsErr := s.Abuse.DisabledAccounts(r, r.actor, ident.Parse[account.UserID](query.Get("accounts")), abusePageSize+1)
	if err := cmp.Or(reportsErr, linksErr, accountsErr); err != nil {
		return err
	}
	reports, lastReport := cutPage(reports, abusePageSize)
	links, lastLink := cutPage(links, abusePageSize)
	accounts, lastAccount := cutPage(accounts, abusePageSize)
	return r.render("settings_abuse", &abuseView{
		settingsFrame: r.settingsFrame(), LinkForm: r.formNamed("link", nil), AccountForm: r.formNamed("account", nil),
		Reports: reports, Links: links, Accounts: accounts, MoreReports: lastReport.ID, MoreLinks: lastLink.ID, MoreAccounts: lastAccount.ID,
	})
}

func (s abuseScreens) closeReport(r *request) error {
	return r.conclude(s.Abuse.CloseReport(r, r.actor, settingID[abuse.ReportID](r)), s.listReports, abuse.ReportsPath, "The report is closed.")
}

func (s abuseScreens) switchLink(disabled bool, done string) handler {
	return func(r *request) error {
		_, err := s.Abuse.SetLinkDisabled(r, r.actor, r.form.Get("url"), disabled)
		return r.conclude(err, s.listReports, abuse.ReportsPath, done)
	}
}

func (s abuseScreens) switchAccount(disabled bool, done string) handler {
	return func(r *request) error {
		return r.conclude(s.Abuse.SetAccountDisabled(r, r.actor, r.form.Get("email"), disabled), s.listReports, abuse.ReportsPath, done)
	}
}
