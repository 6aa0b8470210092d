package web

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
)

// Request is one call of a screen. It is also the context for the use cases.
type Request struct {
	context.Context
	HTTP      *fiber.Ctx
	Dashboard *Dashboard
	// Actor is zero for someone who is not signed in.
	Actor account.Actor
	// Form is what a POST sent.
	Form *Form
	// showsWorkspace is set for a page that belongs to the actor's workspace, unlike a shared report or an invitation.
	showsWorkspace bool
	startedSession bool
	branding       branding
	// SharedPeriod is set on a shared report, whose zone and first period are the sharer's.
	SharedPeriod stats.Period
}

func (r *Request) identify() (err error) {
	session := r.Cookie(sessionCookie)
	if session == "" {
		return nil
	}
	r.Actor, err = r.Dashboard.Accounts.Authenticate(r, account.Session, session)
	r.Actor.Client = r.Client()
	if fault.Is(err, fault.Unauthenticated) {
		// The cookie is left alone: another tab may have just replaced it with a valid one.
		return nil
	}
	return err
}

// SignedIn reports whether a member sent the request.
func (r *Request) SignedIn() bool {
	return r.Actor.UserID != 0
}

// StartSession signs the browser in, and lets the rest of this request act as the member.
func (r *Request) StartSession(signedIn account.SignedIn) {
	r.SetCookie(sessionCookie, signedIn.Session, account.SessionLifetime)
	r.Actor, r.showsWorkspace, r.startedSession = signedIn.Actor, true, true
	r.Actor.Client = r.Client()
}

// EndSession signs the browser out.
func (r *Request) EndSession() {
	r.ClearCookie(sessionCookie)
	r.Actor, r.showsWorkspace = account.Actor{}, false
}

// RecordExport notes in the audit log what the member is about to download.
func (r *Request) RecordExport(what string) {
	r.Dashboard.Audit.Record(r, r.Actor, account.Exported, "%s", what)
}

// Query returns the address's parameters.
func (r *Request) Query() url.Values {
	values, _ := url.ParseQuery(string(r.HTTP.Request().URI().QueryString())) // pairs that do not parse count as missing
	return values
}

// PathID reads the id in the path.
func PathID[ID ~int64](r *Request) ID {
	return ident.Parse[ID](r.HTTP.Params("id"))
}

// QueryID reads a parameter that is an id, and is 0 without one.
func QueryID[ID ~int64](r *Request, name string) ID {
	return ident.Parse[ID](r.HTTP.Query(name))
}

// Client returns the visitor's address, also from behind a trusted proxy.
func (r *Request) Client() netip.Addr {
	return r.Dashboard.Server.Client(r.HTTP)
}

// Zone returns the time zone of a shared report, or else the member's choice, the workspace's, the browser's, or UTC.
func (r *Request) Zone() *time.Location {
	if zone := r.Dashboard.Stats.Zone(r.Actor.WorkspaceID); zone != time.UTC && r.SharedPeriod.TimeZone+r.Actor.TimeZone == "" {
		return zone
	}
	zone, err := stats.Zone(cmp.Or(r.SharedPeriod.TimeZone, r.Actor.TimeZone, r.HTTP.Cookies(zoneCookie)))
	if err != nil {
		return time.UTC
	}
	return zone
}

// RedirectWithWarning is Redirect for a message about what was refused.
func (r *Request) RedirectWithWarning(path, message string) error {
	r.SetCookie(warningCookie, message, time.Minute)
	return r.Redirect(path, "")
}

// Redirect sends the browser to a page, which shows the message once.
func (r *Request) Redirect(path, message string) error {
	if message != "" {
		r.SetCookie(flashCookie, message, time.Minute)
	}
	return r.HTTP.Redirect(r.withWorkspace(path), http.StatusSeeOther)
}

// ShowFormError shows a form again with what was typed, and the error at its field. An error that
// the user cannot mend by changing the form, or by waiting, is returned for the error page.
func (r *Request) ShowFormError(err error, show Handler) error {
	problem := fault.As(err)
	if problem == nil || problem.Kind == fault.NotFound || problem.Kind == fault.Gone {
		return err
	}
	r.HTTP.Status(r.Dashboard.Server.Explain(r.HTTP, err).Status)
	r.Form.Fault = problem
	return show(r)
}
