package settings

import (
	"cmp"
	"slices"

	"signpost/app/dashboard/web"
	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const abusePageSize = 50

func (s abuseScreens) mountReports() {
	s.Get(abuse.ReportsPath, s.listReports)
	s.Post(abuse.ReportsPath+"/reports/:id/close", s.closeReport)
	s.Post(abuse.ReportsPath+"/links/disable", s.switchLink(true, "The link is disabled."))
	s.Post(abuse.ReportsPath+"/links/enable", s.switchLink(false, "The link is enabled."))
	s.Post(abuse.ReportsPath+"/accounts/disable", s.switchAccount(true, "The account is disabled, with its sessions, tokens and links."))
	s.Post(abuse.ReportsPath+"/accounts/enable", s.switchAccount(false, "The account is enabled."))
}

type abuseView struct {
	settingsFrame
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

func (s abuseScreens) listReports(r *web.Request) error {
	query := r.Query()
	reports, reportsErr := s.Abuse.Reports(r, r.Actor, ident.Parse[abuse.ReportID](query.Get("reports")), abusePageSize+1)
	links, linksErr := s.Abuse.DisabledLinks(r, r.Actor, ident.Parse[link.ID](query.Get("links")), abusePageSize+1)
	accounts, accountsErr := s.Abuse.DisabledAccounts(r, r.Actor, ident.Parse[account.UserID](query.Get("accounts")), abusePageSize+1)
	if err := cmp.Or(reportsErr, linksErr, accountsErr); err != nil {
		return err
	}
	reports, lastReport := web.CutPage(reports, abusePageSize)
	links, lastLink := web.CutPage(links, abusePageSize)
	accounts, lastAccount := web.CutPage(accounts, abusePageSize)
	return r.Render("settings_abuse", &abuseView{
		settingsFrame: newSettingsFrame(r), LinkForm: r.FormNamed("link", nil), AccountForm: r.FormNamed("account", nil),
		Reports: reports, Links: links, Accounts: accounts, MoreReports: lastReport.ID, MoreLinks: lastLink.ID, MoreAccounts: lastAccount.ID,
	})
}

func (s abuseScreens) closeReport(r *web.Request) error {
	return r.Conclude(s.Abuse.CloseReport(r, r.Actor, settingID[abuse.ReportID](r)), s.listReports, abuse.ReportsPath, "The report is closed.")
}

func (s abuseScreens) switchLink(disabled bool, done string) web.Handler {
	return func(r *web.Request) error {
		_, err := s.Abuse.SetLinkDisabled(r, r.Actor, r.Form.Get("url"), disabled)
		return r.Conclude(err, s.listReports, abuse.ReportsPath, done)
	}
}

func (s abuseScreens) switchAccount(disabled bool, done string) web.Handler {
	return func(r *web.Request) error {
		return r.Conclude(s.Abuse.SetAccountDisabled(r, r.Actor, r.Form.Get("email"), disabled), s.listReports, abuse.ReportsPath, done)
	}
}
