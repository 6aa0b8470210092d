package click

import (
	"net/netip"
	"time"

	"signpost/domain/account"
)

// OwnBrowserPath is the page that sets an OwnBrowserCookie. A workspace's id follows it.
const OwnBrowserPath = "/-/own-clicks/"

// ownBrowserLifetime is the longest that browsers keep a cookie.
const ownBrowserLifetime = 400 * 24 * time.Hour

// Workspaces knows how each workspace counts its visits.
type Workspaces interface {
	Zone(workspace account.WorkspaceID) *time.Location
	TracksConversions(workspace account.WorkspaceID) bool
	Ignores(workspace account.WorkspaceID, address netip.Addr) bool
}

// OwnBrowserCookie marks a browser as one of a workspace's team, whose clicks are not counted.
// It is the same in every browser, so it tells nobody apart.
func OwnBrowserCookie(workspace account.WorkspaceID) Cookie {
	return Cookie{Name: "sp_team" + workspace.String(), Value: "1", Lifetime: ownBrowserLifetime}
}

// isOwn reports whether a visit comes from the workspace's own network, or from a member's browser.
func (s *Service) isOwn(request *Request, workspace account.WorkspaceID) bool {
	return s.Workspaces.Ignores(workspace, request.Address) ||
		request.Cookies != "" && request.cookie(OwnBrowserCookie(workspace).Name) != ""
}
