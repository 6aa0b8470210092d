package settings

import (
	"slices"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/click"
	"signpost/domain/domains"
)

const (
	workspacePath  = settingsPath + "/workspace"
	workspacesPath = settingsPath + "/workspaces"
)

type workspaceScreens struct{ screens }

func (s workspaceScreens) mount() {
	s.Get(workspacePath, s.show)
	s.Post(workspacePath, s.edit)
	s.Post(workspacePath+"/leave", s.leave)
	s.Post(workspacePath+"/delete", s.delete)
	s.Get(workspacesPath, s.list)
	s.Post(workspacesPath, s.create)
}

type workspaceView struct {
	web.Frame
	Edit, Delete *web.Form
	Permanent    bool
	// OwnClicks has, for each of the workspace's domains, the page that leaves this browser's clicks out.
	OwnClicks []web.Option
	// MustStay is why the member cannot leave, or nil.
	MustStay error
}

func (s workspaceScreens) show(r *web.Request) error {
	members, err := s.Teams.Members(r, r.Actor)
	if err != nil {
		return err
	}
	workspace, err := s.Teams.Workspace(r, r.Actor)
	if err != nil {
		return err
	}
	v := &workspaceView{
		Edit:      r.FormOf("edit", workspaceBindings(&workspace.Editable)),
		Delete:    r.FormNamed("delete", nil),
		Permanent: workspace.Permanent,
	}
	for _, domain := range s.Directory.All() {
		if domain.ID == domains.BaseID || domain.WorkspaceID == r.Actor.WorkspaceID {
			v.OwnClicks = append(v.OwnClicks, web.Option{Label: domain.Host, Value: domain.Origin + click.OwnBrowserPath + workspace.ID.String()})
		}
	}
	for _, member := range members {
		if member.ID == r.Actor.UserID {
			v.MustStay = member.MayStepDown(members)
		}
	}
	return r.Render("settings_workspace", v)
}

func workspaceBindings(w *team.Editable) web.Bindings {
	return web.Bindings{web.BindText("name", &w.Name), web.BindText("timeZone", &w.TimeZone), web.BindList("ignoredNetworks", &w.IgnoredNetworks)}
}

func (s workspaceScreens) edit(r *web.Request) error {
	_, err := s.Teams.EditWorkspace(r, r.Actor, func(w *team.Editable) error { return workspaceBindings(w).Read(r.Form.Values) })
	return r.FinishForm(err, s.show, workspacePath, "The workspace is saved.")
}

func (s workspaceScreens) leave(r *web.Request) error {
	if err := s.Teams.Remove(r, r.Actor, r.Actor.UserID); err != nil {
		return r.ShowFormError(err, s.show)
	}
	return s.leaveForAnother(r, "You have left the workspace.")
}

func (s workspaceScreens) delete(r *web.Request) error {
	if err := s.Teams.DeleteWorkspace(r, r.Actor, r.Form.Get("confirm")); err != nil {
		return r.ShowFormError(err, s.show)
	}
	return s.leaveForAnother(r, "The workspace is deleted.")
}

// leaveForAnother takes someone whose workspace is gone to another of theirs, or signs them out.
func (s workspaceScreens) leaveForAnother(r *web.Request, message string) error {
	remaining, err := s.Teams.Workspaces(r, r.Actor)
	if err != nil {
		return err
	}
	if len(remaining) == 0 {
		r.EndSession()
		return r.Redirect(web.SignInPath, message)
	}
	// The session stays where it is if that is not the workspace that is gone.
	next := slices.IndexFunc(remaining, func(w team.Workspace) bool { return w.ID == r.Actor.Credential.WorkspaceID })
	return s.enter(r, remaining[max(next, 0)].ID, workspacesPath, message)
}

func (s workspaceScreens) enter(r *web.Request, workspace account.WorkspaceID, next, message string) error {
	signedIn, err := s.Accounts.Switch(r, r.Actor, workspace)
	if err != nil {
		return err
	}
	r.StartSession(signedIn)
	return r.Redirect(next, message)
}

type workspaceListView struct {
	web.Frame
	Joined    []team.Workspace
	CanCreate bool
	Form      *web.Form
}

func (s workspaceScreens) list(r *web.Request) error {
	joined, err := s.Teams.Workspaces(r, r.Actor)
	if err != nil {
		return err
	}
	return r.Render("settings_workspaces", &workspaceListView{
		Joined: joined, CanCreate: s.Teams.MayCreateWorkspace(r.Actor) == nil, Form: r.FormNamed("create", nil),
	})
}

func (s workspaceScreens) create(r *web.Request) error {
	made, err := s.Teams.CreateWorkspace(r, r.Actor, r.Form.Get("name"))
	if err != nil {
		return r.ShowFormError(err, s.list)
	}
	return s.enter(r, made.ID, membersPath, "You are in your new workspace. Invite your team, or make its first link.")
}
