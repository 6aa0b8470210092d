package api

import (
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/ident"
	"signpost/domain/base/mergepatch"
)

// MountTeams adds the operations on workspaces, members and invitations.
func (a *API) MountTeams(teams *team.Service) {
	ops := teamOperations{teams: teams}
	a.mountAudit()
	register(a, operation{
		id: "list-workspaces", method: http.MethodGet, path: "/workspaces", tag: "Teams", summary: "List workspaces",
		description: "All that the token's member belongs to. A token works only in the one that it was made in.",
	}, ops.workspaces)
	register(a, operation{
		id: "create-workspace", method: http.MethodPost, path: "/workspaces", tag: "Teams", summary: "Create workspace", status: http.StatusCreated,
	}, ops.create)
	register(a, operation{
		id: "rename-workspace", method: http.MethodPatch, path: "/workspace", tag: "Teams", summary: "Edit workspace",
		description: "A JSON merge patch: a field that is left out stays, and null gives it its default.",
	}, ops.edit)
	register(a, operation{
		id: "delete-workspace", method: http.MethodDelete, path: "/workspace", tag: "Teams", summary: "Delete workspace",
		description: "Deletes the token's workspace with all its links and visits. It cannot be undone.",
	}, ops.delete)

	register(a, operation{id: "list-members", method: http.MethodGet, path: "/members", tag: "Teams", summary: "List members"}, ops.members)
	register(a, operation{
		id: "change-role", method: http.MethodPatch, path: "/members/{id}", tag: "Teams", summary: "Change role",
	}, ops.setRole)
	register(a, operation{
		id: "remove-member", method: http.MethodDelete, path: "/members/{id}", tag: "Teams", summary: "Remove member",
		description: "Ends their sessions and tokens in the workspace. Pass your own id to leave. The last owner cannot go.",
	}, ops.remove)

	register(a, operation{
		id: "list-invitations", method: http.MethodGet, path: "/invitations", tag: "Teams", summary: "List invitations",
	}, ops.invitations)
	register(a, operation{
		id: "invite-member", method: http.MethodPost, path: "/invitations", tag: "Teams", summary: "Invite member", status: http.StatusCreated,
		description: "Mails a URL that works once. It replaces any earlier invitation to the same address.",
	}, ops.invite)
	register(a, operation{
		id: "revoke-invitation", method: http.MethodDelete, path: "/invitations/{id}", tag: "Teams", summary: "Revoke invitation",
	}, ops.uninvite)
}

type teamOperations struct {
	teams *team.Service
}

type workspaceName struct {
	Name string `json:"name"`
}

type workspaceDeletion struct {
	Confirm string `query:"confirm" required:"true" doc:"The workspace's name."`
}

type roleChange struct {
	ID   string `path:"id"`
	Body struct {
		Role account.Role `json:"role" enum:"owner,editor,viewer"`
	}
}

type newInvitation struct {
	Email string       `json:"email"`
	Role  account.Role `json:"role" enum:"owner,editor,viewer"`
}

func (o teamOperations) workspaces(call caller, input *struct{ Paging }) (*body[page[team.Workspace]], error) {
	joined, err := o.teams.Workspaces(call, call.Actor)
	return answer(pageByPlace(joined, input.Paging, func(w *team.Workspace) place { return place(fmt.Sprintf("%019d", w.ID)) }), err)
}

func (o teamOperations) create(call caller, input *body[workspaceName]) (*body[team.Workspace], error) {
	return answer(o.teams.CreateWorkspace(call, call.Actor, input.Body.Name))
}

// workspacePatch has all of a workspace's fields, so that a client may send back what it read.
type workspacePatch struct {
	team.Workspace
}

// TransformSchema implements huma.SchemaTransformer.
func (workspacePatch) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	return asMergePatch(registry, schema, "id", "role", "permanent")
}

func (o teamOperations) edit(call caller, input *struct {
	Body    workspacePatch
	RawBody []byte
},
) (*body[team.Workspace], error) {
	return answer(o.teams.EditWorkspace(call, call.Actor, func(w *team.Editable) error { return mergepatch.Apply(w, input.RawBody) }))
}

func (o teamOperations) delete(call caller, input *workspaceDeletion) (*nothing, error) {
	return nil, o.teams.DeleteWorkspace(call, call.Actor, input.Confirm)
}

func (o teamOperations) members(call caller, input *struct{ Paging }) (*body[page[team.Member]], error) {
	members, err := o.teams.Members(call, call.Actor)
	return answer(pageByPlace(members, input.Paging, func(m *team.Member) place { return placeAt(m.JoinedAt, m.ID.String()) }), err)
}

func (o teamOperations) setRole(call caller, input *roleChange) (*body[team.Member], error) {
	return answer(o.teams.SetRole(call, call.Actor, ident.Parse[account.UserID](input.ID), input.Body.Role))
}

func (o teamOperations) remove(call caller, input *byID) (*nothing, error) {
	return nil, o.teams.Remove(call, call.Actor, ident.Parse[account.UserID](input.ID))
}

func (o teamOperations) invitations(call caller, input *struct{ Paging }) (*body[page[team.Invitation]], error) {
	open, err := o.teams.Invitations(call, call.Actor)
	return answer(pageByPlace(open, input.Paging, func(i *team.Invitation) place { return placeAt(i.CreatedAt, i.ID) }), err)
}

func (o teamOperations) invite(call caller, input *body[newInvitation]) (*body[team.Invitation], error) {
	return answer(o.teams.Invite(call, call.Actor, input.Body.Email, input.Body.Role))
}

func (o teamOperations) uninvite(call caller, input *byID) (*nothing, error) {
	return nil, o.teams.Uninvite(call, call.Actor, input.ID)
}
