package team

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

const (
	// maxNameChars fits an address, which is what a first workspace is called.
	maxNameChars = 254
	maxOwned     = 50
)

// Workspace is a workspace as one of its members sees it.
type Workspace struct {
	ID account.WorkspaceID `json:"id"`
	Editable
	Role      account.Role `json:"role" enum:"owner,editor,viewer" doc:"The caller's role in it."`
	Permanent bool         `json:"permanent" doc:"Set for the operator's workspace, which holds the base domain and cannot be deleted."`
}

// Editable is what an owner can change of a workspace.
type Editable struct {
	Name string `json:"name"`
	Settings
}

// Workspaces lists those that the actor belongs to, in the order of joining.
func (s *Service) Workspaces(ctx context.Context, actor account.Actor) ([]Workspace, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	return s.store.Workspaces(ctx, actor.UserID)
}

// MayCreateWorkspace needs an owner unless sign-up is open. Otherwise an invited member could make a workspace
// that whoever invited them cannot manage.
func (s *Service) MayCreateWorkspace(actor account.Actor) error {
	if s.accounts.Policy.OpenSignup && actor.Credential.Purpose == account.Session {
		return nil
	}
	return actor.May(account.Manage)
}

// CreateWorkspace makes a workspace that the actor owns.
func (s *Service) CreateWorkspace(ctx context.Context, actor account.Actor, name string) (Workspace, error) {
	if err := s.MayCreateWorkspace(actor); err != nil {
		return Workspace{}, err
	}
	if err := plaintext.RequiredLine("name", &name, maxNameChars); err != nil {
		return Workspace{}, err
	}
	joined, err := s.store.Workspaces(ctx, actor.UserID)
	if err != nil {
		return Workspace{}, err
	}
	if owned := slices.DeleteFunc(joined, func(w Workspace) bool { return w.Role != account.Owner }); len(owned) >= maxOwned {
		return Workspace{}, fault.New(fault.Conflict, "one person can own %d workspaces; delete or leave one first", maxOwned)
	}
	if err := s.newWorkspaces.Unless(actor.Unmetered).Take(actor.UserID); err != nil {
		return Workspace{}, err
	}
	id, err := s.store.AddWorkspace(ctx, actor.UserID, name)
	return Workspace{ID: id, Editable: Editable{Name: name}, Role: account.Owner}, err
}

// EditWorkspace changes the name or the settings of the actor's workspace.
func (s *Service) EditWorkspace(ctx context.Context, actor account.Actor, edit func(*Editable) error) (Workspace, error) {
	if err := actor.May(account.Manage); err != nil {
		return Workspace{}, err
	}
	err := s.store.ChangeTeam(ctx, actor.WorkspaceID, func(tx Tx) error {
		edited, err := tx.Editable()
		if err != nil {
			return err
		}
		if err := cmp.Or(edit(&edited), plaintext.RequiredLine("name", &edited.Name, maxNameChars), edited.clean()); err != nil {
			return err
		}
		return tx.Save(edited)
	})
	if err != nil {
		return Workspace{}, err
	}
	s.audit.Record(ctx, actor, account.WorkspaceEdited, "its name or settings")
	return s.Workspace(ctx, actor)
}

// DeleteWorkspace deletes the actor's workspace with all its data. name must be the workspace's own.
func (s *Service) DeleteWorkspace(ctx context.Context, actor account.Actor, name string) error {
	if err := actor.May(account.Manage); err != nil {
		return err
	}
	workspace, err := s.Workspace(ctx, actor)
	switch {
	case err != nil:
		return err
	case workspace.Permanent:
		return fault.New(fault.Conflict, "the operator's workspace holds the base domain, and cannot be deleted")
	case strings.TrimSpace(name) != workspace.Name:
		return fault.Field("confirm", "is not the name of this workspace")
	}
	return s.store.ChangeTeam(ctx, actor.WorkspaceID, Tx.Delete)
}

// Workspace returns the actor's own, for a caller that has checked the actor.
func (s *Service) Workspace(ctx context.Context, actor account.Actor) (Workspace, error) {
	joined, err := s.store.Workspaces(ctx, actor.UserID)
	if err != nil {
		return Workspace{}, err
	}
	if i := slices.IndexFunc(joined, func(w Workspace) bool { return w.ID == actor.WorkspaceID }); i >= 0 {
		return joined[i], nil
	}
	return Workspace{}, fault.Missing("workspace")
}
