// Package account says who is acting and what they may do: users, workspaces, roles and credentials.
package account

import (
	"cmp"
	"net/netip"
	"slices"

	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
)

type (
	userKind      struct{}
	workspaceKind struct{}

	// UserID identifies a person's account.
	UserID = ident.ID[userKind]
	// WorkspaceID identifies a workspace, which owns links and everything about them.
	WorkspaceID = ident.ID[workspaceKind]
)

// Scope is a permission. A role grants some, and a token may carry fewer.
type Scope string

// The scopes, as the API spells them.
const (
	// Read covers links, visits and stats, but no secret.
	Read Scope = "read"
	// Create covers making links and nothing else, for a token that ships inside an app.
	Create Scope = "create"
	// Write covers editing and deleting links. Together with Read it covers webhooks and shares, with their secrets.
	Write Scope = "write"
	// Manage covers members, domains, apps and the workspace itself.
	Manage Scope = "manage"
	// Track covers reporting conversions and nothing else. Write includes it.
	Track Scope = "track"
)

var (
	// Scopes together allow everything.
	Scopes      = []Scope{Read, Create, Write, Manage}
	knownScopes = []Scope{Read, Create, Write, Manage, Track}
)

// Role is a member's level of access in a workspace.
type Role string

// The roles, as the API spells them.
const (
	Owner  Role = "owner"
	Editor Role = "editor"
	Viewer Role = "viewer"
)

// Roles lists every role, the highest first.
var Roles = []Role{Owner, Editor, Viewer}

// Grants reports whether a member in this role has the scope.
func (r Role) Grants(scope Scope) bool {
	switch r {
	case Owner:
		return true
	case Editor:
		return scope != Manage
	case Viewer:
		return scope == Read
	}
	return false
}

// Actor is a member at work in one workspace. Every use case takes one, and checks it with May.
type Actor struct {
	UserID        UserID
	Email         string
	WorkspaceID   WorkspaceID
	WorkspaceName string
	Role          Role
	// Operator is set for the one account that runs the server.
	Operator bool
	// TimeZone is the IANA name that the member chose for dates and charts, or "" until they choose.
	TimeZone string
	// Credential is the token or session that the actor presented.
	Credential Credential
	// Client is where the request came from, and zero for a command. It is for rate limits, and is never stored.
	Client netip.Addr
	// Unmetered is set where the operator has lifted every rate limit on calls like this one.
	Unmetered bool
}

// Can reports whether both the role and the credential allow the scope.
func (a Actor) Can(scope Scope) bool {
	return a.May(scope) == nil
}

// May is Can with the reason as an error.
func (a Actor) May(scope Scope) error {
	if !a.Role.Grants(scope) {
		return fault.New(fault.Forbidden, "the %s role does not allow this", a.Role)
	}
	if held := a.Credential.Scopes; !slices.Contains(held, scope) && (scope != Track || !slices.Contains(held, Write)) {
		return fault.New(fault.Forbidden, "this token lacks the %s scope", scope)
	}
	return nil
}

// MayDisclose guards what sends the workspace's data elsewhere, or shows the secrets that do: webhooks and shared reports.
func (a Actor) MayDisclose() error {
	return cmp.Or(a.MaySetWebhook(), a.May(Read))
}

// MayOperate guards what concerns the whole server.
func (a Actor) MayOperate() error {
	if !a.Operator {
		return fault.New(fault.Forbidden, "only the server's operator can do this")
	}
	// Their role is left out, since it says nothing about the server: they may be a guest in this workspace.
	if !slices.Contains(a.Credential.Scopes, Manage) {
		return fault.New(fault.Forbidden, "this token lacks the %s scope", Manage)
	}
	return nil
}

// Console is the actor of a command that concerns the whole server. Whoever can run one holds the database.
func Console() Actor {
	return Actor{Operator: true, Role: Owner, Credential: Credential{Scopes: Scopes}}
}

// Reader is the actor of a shared or mailed report.
func Reader(workspace WorkspaceID) Actor {
	return Actor{WorkspaceID: workspace, Role: Viewer, Credential: Credential{Scopes: []Scope{Read}}}
}

// Scopes returns those of the credential's scopes that the role grants.
func (a Actor) Scopes() []Scope {
	return slices.DeleteFunc(slices.Clone(a.Credential.Scopes), func(scope Scope) bool { return !a.Role.Grants(scope) })
}

// MayEditSelf guards what belongs to the member whatever their role: their tokens, profile and membership.
// A token that only reads or creates is the kind that gets handed around, so it touches none of them.
func (a Actor) MayEditSelf() error {
	if slices.Contains(a.Credential.Scopes, Write) || slices.Contains(a.Credential.Scopes, Manage) {
		return nil
	}
	return fault.New(fault.Forbidden, "this token lacks the %s scope", Write)
}
