// Package signin has the screens that start and end a session.
package signin

import (
	"context"

	"signpost/app/dashboard/links"
	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/account/sso"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

type screens struct{ *web.Dashboard }

// Mount adds the screens.
func Mount(dashboard *web.Dashboard) {
	d := screens{dashboard}
	d.GetPublic(web.SignInPath, d.showSignIn)
	d.PostPublic(web.SignInPath, d.mailSignIn)
	d.GetPublic(web.SignInPath+"/:token", d.showTicket(account.SignIn))
	d.PostPublic(web.SignInPath+"/:token", spendTicket(d.Accounts.SignIn))
	d.GetPublic("/-/recovery/:token", d.showTicket(account.Recovery))
	d.PostPublic("/-/recovery/:token", spendTicket(d.Accounts.Recover))
	d.GetPublic("/-/setup/:token", d.showSetUp)
	d.PostPublic("/-/setup/:token", d.setUp)
	d.Post("/-/signout", d.signOut)
	d.GetPublic(sso.Path, d.startSSO)
	d.GetPublic(sso.CallbackPath, d.finishSSO)
}

func (d screens) showSignIn(r *web.Request) error {
	if r.SignedIn() && r.Form == nil {
		return r.Redirect(web.LinksPath, "")
	}
	v := r.SignInView()
	if v.HasSSO {
		if problem := fault.As(d.SSO.Provider.Ping(r)); problem != nil {
			v.SSOProblem = problem.Message
		}
	}
	return r.Render("signin", v)
}

func (d screens) mailSignIn(r *web.Request) error {
	email := r.Form.Get("email")
	failed := func(err error) { d.Server.Log.Error("a sign-in mail could not be sent", "error", err) }
	if err := d.Accounts.AskSignIn(r, email, r.Client(), failed); err != nil {
		return r.ShowFormError(err, d.showSignIn)
	}
	return r.Render("mailed", &web.MailedView{Email: email, MembersOnly: !d.Accounts.Policy.OpenSignup})
}

type ticketView struct {
	web.Frame
	Email string
	// Pending is the link that waits to be confirmed, if there is one.
	Pending *link.Pending
	// Workspace names where it will be made, and is "" for a new workspace.
	Workspace string
	// Origin is where its short URL starts.
	Origin string
}

// showTicket spends nothing, since mail scanners open every URL.
func (d screens) showTicket(purpose account.Purpose) web.Handler {
	return func(r *web.Request) error {
		ticket, err := d.Accounts.Ticket(r, purpose, r.HTTP.Params("token"))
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
		return r.Render("ticket", v)
	}
}

func spendTicket(spend func(ctx context.Context, token string) (account.SignedIn, error)) web.Handler {
	return func(r *web.Request) error {
		signedIn, err := spend(r, r.HTTP.Params("token"))
		if err != nil {
			return err
		}
		r.StartSession(signedIn)
		if len(signedIn.PendingLink) == 0 {
			return r.Redirect(r.ReturnPath(), "")
		}
		return links.CreatePending(r, signedIn.PendingLink)
	}
}

func (d screens) showSetUp(r *web.Request) error {
	if _, err := d.Accounts.Ticket(r, account.SetUp, r.HTTP.Params("token")); err != nil {
		return err
	}
	return r.Render("setup", &web.FormView{Form: r.FormNamed("setup", nil)})
}

func (d screens) setUp(r *web.Request) error {
	signedIn, err := d.Accounts.SetUp(r, r.HTTP.Params("token"), r.Form.Get("email"))
	if err != nil {
		return r.ShowFormError(err, d.showSetUp)
	}
	r.StartSession(signedIn)
	return r.Redirect("/", "You are the operator of this server. Make your first link.")
}

func (d screens) signOut(r *web.Request) error {
	if err := d.Accounts.SignOut(r, r.Actor); err != nil {
		return err
	}
	r.EndSession()
	return r.Redirect(web.SignInPath, "You are signed out.")
}
