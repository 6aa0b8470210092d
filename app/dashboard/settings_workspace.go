package dashboard

import (
	"slices"

	"signpost/domain/account"
	"signpost/domain/account/team"
)

const (
	workspacePath  = settingsPath + "/workspace"
	workspacesPath = settingsPath + "/workspaces"
)

type workspaceScreens struct{ *Dashboard }

func (s workspaceScreens) mount() {
	s.get(workspacePath, s.show)
	s.post(workspacePath, s.rename)
	s.post(workspacePath+"/leave", s.leave)
	s.post(workspacePath+"/delete", s.delete)
	s.get(workspacesPath, s.list)
	s.post(workspacesPath, s.create)
}

type workspaceView struct {
	settingsFrame
	Rename, Delete *form
	Permanent      bool
	// Bound is why the member cannot leave, or "".
	Bound string
}

func (s workspaceScreens) show(r *request) error {
	members, err := s.Teams.Members(r, r.actor)
	if err != nil {
		return err
	}
	v := &workspaceView{
		settingsFrame: r.settingsFrame(),
		Rename:        r.formOf("rename", bindings{bindText("name", &r.actor.WorkspaceName)}),
		Delete:        r.formNamed("delete", nil),
		Permanent:     slices.ContainsFunc(members, func(m team.Member) bool { return m.Operator }),
	}
	for _, member := range members {
		if member.ID != r.actor.UserID {
			continue
		}
		if reason := member.MayStepDown(members); reason != nil {
			v.Bound = reason.Error()
		}
	}
	return r.render("settings_workspace", v)
}

func (s workspaceScreens) rename(r *request) error {
	_, err := s.Teams.RenameWorkspace(r, r.actor, r.form.Get("name"))
	return r.conclude(err, s.show, workspacePath, "The workspace has its new name.")
}

func (s workspaceScreens) leave(r *request) error {
	if err := s.Teams.Remove(r, r.actor, r.actor.UserID); err != nil {
		return r.refuse(err, s.show)
	}
	return s.moveOn(r, "You have left the workspace.")
}

func (s workspaceScreens) delete(r *request) error {
	if err := s.Teams.DeleteWorkspace(r, r.actor, r.form.Get("confirm")); err != nil {
		return r.refuse(err, s.show)
	}
	return s.moveOn(r, "The workspace is deleted.")
}

// moveOn takes someone whose workspace is gone to another of theirs, or signs them out.
func (s workspaceScreens) moveOn(r *request, message string) error {
	remaining, err := s.Teams.Workspaces(r, r.actor)
	if err != nil {
		return err
	}
	if len(remaining) == 0 {
		r.endSession()
		return r.redirect(signInPath, message)
	}
	// The session stays where it is if that is not the workspace that is gone.
	next := slices.IndexFunc(remaining, func(w team.Workspace) bool { return w.ID == r.actor.Credential.WorkspaceID })
	return s.enter(r, remaining[max(next, 0)].ID, workspacesPath, message)
}

func (s workspaceScreens) enter(r *request, workspace account.WorkspaceID, next, message string) error {
	signedIn, err := s.Accounts.Switch(r, r.actor, workspace)
	if err != nil {
		return err
	}
	r.startSession(signedIn)
	return r.redirect(next, message)
}

type workspaceListView struct {
	settingsFrame
	Joined    []team.Workspace
	CanCreate bool
	Form      *form
}

func (s workspaceScreens) list(r *request) error {
	joined, err := s.Teams.Workspaces(r, r.actor)
	if err != nil {
		return err
	}
	return r.render("settings_workspaces", &workspaceListView{
		settingsFrame: r.settingsFrame(), Joined: joined, CanCreate: s.Teams.MayCreateWorkspace(r.actor) == nil, Form: r.formNamed("create", nil),
	})
}

func (s workspaceScreens) create(r *request) error {
	made, err := s.Teams.CreateWorkspace(r, r.actor, r.form.Get("name"))
	if err != nil {
		return r.refuse(err, s.list)
	}
	return s.enter(r, made.ID, membersPath, "You are in your new workspace. Invite your team, or make its first link.")
}
