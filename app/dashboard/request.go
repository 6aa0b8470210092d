package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
)

// request is one call of a screen. It is also the context for the use cases.
type request struct {
	context.Context
	http      *fiber.Ctx
	dashboard *Dashboard
	// actor is zero for someone who is not signed in.
	actor account.Actor
	// form is what a POST sent.
	form *form
	// showsWorkspace is set for a page that belongs to the actor's workspace, unlike a shared report or an invitation.
	showsWorkspace bool
	startedSession bool
	// sharedView is set on a shared report, whose zone and first period are the sharer's.
	sharedView share.View
}

func (r *request) identify() (err error) {
	session := r.cookie(sessionCookie)
	if session == "" {
		return nil
	}
	r.actor, err = r.dashboard.Accounts.Authenticate(r, account.Session, session)
	r.actor.Client = r.client()
	if fault.Is(err, fault.Unauthenticated) {
		// The cookie is left alone: another tab may have just replaced it with a valid one.
		return nil
	}
	return err
}

func (r *request) signedIn() bool {
	return r.actor.UserID != 0
}

// startSession signs the browser in, and lets the rest of this request act as the member.
func (r *request) startSession(signedIn account.SignedIn) {
	r.setCookie(sessionCookie, signedIn.Session, account.SessionLifetime)
	r.actor, r.showsWorkspace, r.startedSession = signedIn.Actor, true, true
	r.actor.Client = r.client()
}

// endSession signs the browser out.
func (r *request) endSession() {
	r.clearCookie(sessionCookie)
	r.actor, r.showsWorkspace = account.Actor{}, false
}

func (r *request) query() url.Values {
	values, _ := url.ParseQuery(string(r.http.Request().URI().QueryString())) // pairs that do not parse count as missing
	return values
}

func (r *request) client() netip.Addr {
	return r.dashboard.server.Client(r.http)
}

// zone returns the time zone of a shared report, or else the member's choice, or else the browser's, or else UTC.
func (r *request) zone() *time.Location {
	zone, err := stats.Zone(cmp.Or(r.sharedView.TimeZone, r.actor.TimeZone, r.http.Cookies(zoneCookie)))
	if err != nil {
		return time.UTC
	}
	return zone
}

// redirect sends the browser to a page, which shows the message once.
func (r *request) redirect(path, message string) error {
	if message != "" {
		r.setCookie(flashCookie, message, time.Minute)
	}
	return r.http.Redirect(r.withWorkspace(path), http.StatusSeeOther)
}

// refuse shows a form again with what was typed, and the error at its field. An error that
// the user cannot mend by changing the form, or by waiting, is returned for the error page.
func (r *request) refuse(err error, show handler) error {
	refusal := fault.As(err)
	if refusal == nil || refusal.Kind == fault.NotFound || refusal.Kind == fault.Gone {
		return err
	}
	r.http.Status(r.dashboard.server.Explain(r.http, err).Status)
	r.form.refusal = refusal
	return show(r)
}
