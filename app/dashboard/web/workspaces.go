package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/base/ident"
)

// InShownWorkspace makes a member act in the workspace of the page that the request came from. A form names it in a
// field. A link, an image or a script's request inherits it from the page's address, which comes as the Referer.
// The session's own workspace is only the default, since all of a browser's tabs share one session.
func InShownWorkspace(next Handler) Handler {
	return func(r *Request) error {
		if !r.SignedIn() {
			return next(r)
		}
		named := r.HTTP.Query(account.WorkspaceParameter)
		if r.Form != nil {
			named = cmp.Or(r.Form.Get(account.WorkspaceParameter), named)
		}
		if shown := cmp.Or(named, r.referringWorkspace()); shown != "" {
			actor, err := r.Dashboard.Accounts.InWorkspace(r, r.Actor, ident.Parse[account.WorkspaceID](shown))
			if err != nil {
				// Otherwise the error page's links would inherit the workspace, and lead to the same error.
				r.HTTP.Set(fiber.HeaderReferrerPolicy, "strict-origin")
				return err
			}
			r.Actor = actor
		}
		r.showsWorkspace = true
		if named == "" && r.isNavigation() && r.Actor.WorkspaceID != r.Actor.Credential.WorkspaceID {
			return r.Redirect(r.HTTP.OriginalURL(), "")
		}
		return next(r)
	}
}

// isNavigation reports whether a browser is loading a page, as opposed to a script or an image asking.
func (r *Request) isNavigation() bool {
	return r.HTTP.Method() == http.MethodGet && strings.Contains(r.HTTP.Get(fiber.HeaderAccept), fiber.MIMETextHTML)
}

func (r *Request) referringWorkspace() string {
	page, err := url.Parse(r.HTTP.Get(fiber.HeaderReferer))
	if err != nil {
		return ""
	}
	// A proxy may have replaced the Host header.
	if page.Host != string(r.Dashboard.Server.Host(r.HTTP)) && page.Scheme+"://"+page.Host != r.Dashboard.Directory.Base().Origin {
		return ""
	}
	return page.Query().Get(account.WorkspaceParameter)
}

// withWorkspace adds the actor's workspace to an address that would otherwise open in another.
func (r *Request) withWorkspace(target string) string {
	workspace := r.Actor.WorkspaceID.String()
	path, query, _ := strings.Cut(target, "?")
	parameters, _ := url.ParseQuery(query) // pairs that do not parse count as missing
	inherited := cmp.Or(r.referringWorkspace(), workspace)
	isDefault := inherited == workspace && r.Actor.WorkspaceID == r.Actor.Credential.WorkspaceID
	if !r.showsWorkspace || isDefault || parameters.Has(account.WorkspaceParameter) {
		return target
	}
	parameters.Set(account.WorkspaceParameter, workspace)
	return Address(path, parameters)
}

func (d *Dashboard) switchWorkspace(r *Request) error {
	signedIn, err := d.Accounts.Switch(r, r.Actor, ident.Parse[account.WorkspaceID](r.Form.Get("workspace")))
	if err != nil {
		return err
	}
	r.StartSession(signedIn)
	return r.Redirect(LinksPath, "")
}
