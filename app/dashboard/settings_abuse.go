package dashboard

import (
	"net/url"

	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/ident"
	"signpost/domain/link"
	"signpost/domain/weburl"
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

// BlockPath leads to the blocklist's form, filled in with a destination's host. It is "" for an app's scheme.
func (*abuseView) BlockPath(destination string) string {
	if !weburl.IsWeb(destination) {
		return ""
	}
	return blocklistPath + "?hosts=" + url.QueryEscape(weburl.Host(destination))
}

func (s abuseScreens) listReports(r *request) (err error) {
	query := r.query()
	v := &abuseView{settingsFrame: r.settingsFrame(), LinkForm: r.formNamed("link", nil), AccountForm: r.formNamed("account", nil)}
	if v.Reports, err = s.abuse.Reports(r, r.actor, ident.Parse[abuse.ReportID](query.Get("reports")), abusePageSize); err != nil {
		return err
	}
	if v.Links, err = s.abuse.DisabledLinks(r, r.actor, ident.Parse[link.ID](query.Get("links")), abusePageSize); err != nil {
		return err
	}
	if v.Accounts, err = s.abuse.DisabledAccounts(r, r.actor, ident.Parse[account.UserID](query.Get("accounts")), abusePageSize); err != nil {
		return err
	}
	v.MoreReports, v.MoreLinks, v.MoreAccounts = lastOfFullPage(v.Reports).ID, lastOfFullPage(v.Links).ID, lastOfFullPage(v.Accounts).ID
	return r.render("settings_abuse", v)
}

func lastOfFullPage[Item any](items []Item) (last Item) {
	if len(items) == abusePageSize {
		return items[len(items)-1]
	}
	return last
}

func (s abuseScreens) closeReport(r *request) error {
	return r.conclude(s.abuse.CloseReport(r, r.actor, settingID[abuse.ReportID](r)), s.listReports, abuse.ReportsPath, "The report is closed.")
}

func (s abuseScreens) switchLink(disabled bool, done string) handler {
	return func(r *request) error {
		_, err := s.abuse.SetLinkDisabled(r, r.actor, r.form.Get("url"), disabled)
		return r.conclude(err, s.listReports, abuse.ReportsPath, done)
	}
}

func (s abuseScreens) switchAccount(disabled bool, done string) handler {
	return func(r *request) error {
		return r.conclude(s.abuse.SetAccountDisabled(r, r.actor, r.form.Get("email"), disabled), s.listReports, abuse.ReportsPath, done)
	}
}
