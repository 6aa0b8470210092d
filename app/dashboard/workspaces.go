package dashboard

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/base/ident"
)

// inShownWorkspace makes a member act in the workspace of the page that the request came from. A form names it in a
// field. A link, an image or a script's request inherits it from the page's address, which comes as the Referer.
// The session's own workspace is only the default, since all of a browser's tabs share one session.
func inShownWorkspace(next handler) handler {
	return func(r *request) error {
		if !r.signedIn() {
			return next(r)
		}
		named := r.http.Query(account.WorkspaceParameter)
		if r.form != nil {
			named = cmp.Or(r.form.Get(account.WorkspaceParameter), named)
		}
		if shown := cmp.Or(named, r.referringWorkspace()); shown != "" {
			actor, err := r.dashboard.Accounts.InWorkspace(r, r.actor, ident.Parse[account.WorkspaceID](shown))
			if err != nil {
				// Otherwise the error page's links would inherit the workspace, and lead to the same error.
				r.http.Set(fiber.HeaderReferrerPolicy, "strict-origin")
				return err
			}
			r.actor = actor
		}
		r.showsWorkspace = true
		if named == "" && r.isNavigation() && r.actor.WorkspaceID != r.actor.Credential.WorkspaceID {
			return r.redirect(r.http.OriginalURL(), "")
		}
		return next(r)
	}
}

// isNavigation reports whether a browser is loading a page, as opposed to a script or an image asking.
func (r *request) isNavigation() bool {
	return r.http.Method() == http.MethodGet && strings.Contains(r.http.Get(fiber.HeaderAccept), fiber.MIMETextHTML)
}

func (r *request) referringWorkspace() string {
	page, err := url.Parse(r.http.Get(fiber.HeaderReferer))
	if err != nil {
		return ""
	}
	// A proxy may have replaced the Host header.
	if page.Host != string(r.dashboard.server.Host(r.http)) && page.Scheme+"://"+page.Host != r.dashboard.Directory.Base().Origin {
		return ""
	}
	return page.Query().Get(account.WorkspaceParameter)
}

// withWorkspace adds the actor's workspace to an address that would otherwise open in another.
func (r *request) withWorkspace(target string) string {
	workspace := r.actor.WorkspaceID.String()
	path, query, _ := strings.Cut(target, "?")
	parameters, _ := url.ParseQuery(query) // pairs that do not parse count as missing
	inherited := cmp.Or(r.referringWorkspace(), workspace)
	isDefault := inherited == workspace && r.actor.WorkspaceID == r.actor.Credential.WorkspaceID
	if !r.showsWorkspace || isDefault || parameters.Has(account.WorkspaceParameter) {
		return target
	}
	parameters.Set(account.WorkspaceParameter, workspace)
	return address(path, parameters)
}

func (d *Dashboard) switchWorkspace(r *request) error {
	signedIn, err := d.Accounts.Switch(r, r.actor, ident.Parse[account.WorkspaceID](r.form.Get("workspace")))
	if err != nil {
		return err
	}
	r.startSession(signedIn)
	return r.redirect(linksPath, "")
}
