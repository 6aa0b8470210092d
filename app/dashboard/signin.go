package dashboard

import (
	"strings"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
)

const signInPath = "/-/signin"

func (d *Dashboard) mountSignIn() {
	d.getPublic(signInPath, d.showSignIn)
	d.postPublic(signInPath, d.mailSignIn)
	d.getPublic(signInPath+"/:token", d.showTicket)
	d.postPublic(signInPath+"/:token", d.spendTicket)
	d.getPublic("/-/setup/:token", d.showSetUp)
	d.postPublic("/-/setup/:token", d.setUp)
	d.post("/-/signout", d.signOut)
}

type emailView struct {
	frame
	Form *form
}

func (d *Dashboard) showSignIn(r *request) error {
	if r.signedIn() && r.form == nil {
		return r.redirect(linksPath, "")
	}
	return r.render("signin", &emailView{Form: r.formNamed("signin", nil)})
}

type mailedView struct {
	frame
	Email string
	// Confirming is set when the mail confirms a link. MembersOnly is set when a stranger gets none.
	Confirming, MembersOnly bool
}

func (d *Dashboard) mailSignIn(r *request) error {
	email := r.form.Get("email")
	failed := func(err error) { d.server.Log.Error("a sign-in mail could not be sent", "error", err) }
	if err := d.Accounts.AskSignIn(r, email, r.client(), failed); err != nil {
		return r.refuse(err, d.showSignIn)
	}
	return r.render("mailed", &mailedView{Email: email, MembersOnly: !d.Accounts.OpenSignup()})
}

type ticketView struct {
	frame
	Email string
	// Pending is the link that waits to be confirmed, if there is one.
	Pending *link.Pending
	// Workspace names where it will be made, and is "" for a new workspace.
	Workspace string
	// Origin is where its short URL starts.
	Origin string
}

// showTicket spends nothing, since mail scanners open every URL.
func (d *Dashboard) showTicket(r *request) error {
	ticket, err := d.Accounts.Ticket(r, account.SignIn, r.http.Params("token"))
	if err != nil {
		return err
	}
	v := &ticketView{Email: ticket.Email}
	if len(ticket.PendingLink) > 0 {
		pending, err := d.Links.DecodePending(ticket.PendingLink)
		if err != nil {
			return err
		}
		v.Pending, v.Origin = &pending, d.Directory.Base().Origin
		if v.Workspace, err = d.Accounts.PendingLinkWorkspace(r, ticket); err != nil {
			return err
		}
	}
	return r.render("ticket", v)
}

func (d *Dashboard) spendTicket(r *request) error {
	signedIn, err := d.Accounts.SignIn(r, r.http.Params("token"))
	if err != nil {
		return err
	}
	r.startSession(signedIn)
	if len(signedIn.PendingLink) == 0 {
		return r.redirect(r.wantedPage(), "")
	}
	return d.createPending(r, signedIn.PendingLink)
}

// rememberPage lets an address from a mail or a colleague survive the sign-in. A script's request is no page.
func (r *request) rememberPage() {
	if r.isNavigation() {
		r.setCookie(wantedCookie, address(r.http.Path(), r.query()), time.Hour)
	}
}

// wantedPage returns the page that was remembered, which is never another site's, or else the list of links.
func (r *request) wantedPage() string {
	wanted := r.cookie(wantedCookie)
	r.clearCookie(wantedCookie)
	if !strings.HasPrefix(wanted, "/-/") {
		return linksPath
	}
	return wanted
}

func (d *Dashboard) showSetUp(r *request) error {
	if _, err := d.Accounts.Ticket(r, account.SetUp, r.http.Params("token")); err != nil {
		return err
	}
	return r.render("setup", &emailView{Form: r.formNamed("setup", nil)})
}

func (d *Dashboard) setUp(r *request) error {
	signedIn, err := d.Accounts.SetUp(r, r.http.Params("token"), r.form.Get("email"))
	if err != nil {
		return r.refuse(err, d.showSetUp)
	}
	r.startSession(signedIn)
	return r.redirect("/", "You are the operator of this server. Make your first link.")
}

func (d *Dashboard) signOut(r *request) error {
	if err := d.Accounts.SignOut(r, r.actor); err != nil {
		return err
	}
	r.endSession()
	return r.redirect(signInPath, "You are signed out.")
}
