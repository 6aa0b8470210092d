package settings

import (
	"net/url"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/webhook"
)

const membersPath = settingsPath + "/members"

type memberScreens struct{ screens }

func (s memberScreens) mount() {
	s.Get(membersPath, s.list)
	s.Post(membersPath, s.invite)
	s.Post(membersPath+"/:id/role", s.setRole)
	s.Post(membersPath+"/:id/remove", s.remove)
	s.Post(membersPath+"/invitations/:id/revoke", s.revokeInvitation)
	s.GetPublic("/-/invitation/:token", s.showInvitation)
	s.PostPublic("/-/invitation/:token", s.accept)
}

type membersView struct {
	web.Frame
	Members     []memberLine
	Invitations []team.Invitation
	// Orphaned are the webhooks that former editors set up.
	Orphaned []webhook.Endpoint
	Roles    []web.Option
	Form     *web.Form
	// HasJoinRule is set where single sign-on can let a removed member back in.
	HasJoinRule bool
}

type memberLine struct {
	team.Member
	// Fixed is set for a member who has to stay an owner.
	Fixed bool
}

func (s memberScreens) list(r *web.Request) error {
	members, err := s.Teams.Members(r, r.Actor)
	if err != nil {
		return err
	}
	v := &membersView{
		Roles: []web.Option{{Value: string(account.Owner), Label: "Owner"}, {Value: string(account.Editor), Label: "Editor"}, {Value: string(account.Viewer), Label: "Viewer"}},
		Form:  r.FormNamed("invite", url.Values{"role": {string(account.Editor)}}),
	}
	for _, member := range members {
		v.Members = append(v.Members, memberLine{Member: member, Fixed: member.MayStepDown(members) != nil})
	}
	if r.Actor.Can(account.Manage) {
		if v.Invitations, err = s.Teams.Invitations(r, r.Actor); err != nil {
			return err
		}
		if v.Orphaned, err = s.Webhooks.List(r, r.Actor, webhook.EndpointFilter{Orphaned: true, Limit: endpointsOnAPage}); err != nil {
			return err
		}
	}
	if r.Actor.Can(account.Manage) && s.SSO != nil {
		if v.HasJoinRule, err = s.SSO.HasRuleFor(r, r.Actor.WorkspaceID); err != nil {
			return err
		}
	}
	return r.Render("settings_members", v)
}

func (s memberScreens) invite(r *web.Request) error {
	sent, err := s.Teams.Invite(r, r.Actor, r.Form.Get("email"), account.Role(r.Form.Get("role")))
	return r.FinishForm(err, s.list, membersPath, "An invitation is on its way to "+sent.Email+".")
}

func (s memberScreens) setRole(r *web.Request) error {
	member, err := s.Teams.SetRole(r, r.Actor, web.PathID[account.UserID](r), account.Role(r.Form.Get("role")))
	return r.FinishForm(err, s.list, membersPath, member.Email+" now has the "+string(member.Role)+" role.")
}

func (s memberScreens) remove(r *web.Request) error {
	err := s.Teams.Remove(r, r.Actor, web.PathID[account.UserID](r))
	return r.FinishForm(err, s.list, membersPath, "The member is removed, and their sessions, tokens and shared reports have ended.")
}

func (s memberScreens) revokeInvitation(r *web.Request) error {
	return r.FinishForm(s.Teams.RevokeInvitation(r, r.Actor, r.HTTP.Params("id")), s.list, membersPath, "The invitation is withdrawn.")
}

type invitationView struct {
	web.Frame
	Invitation  team.Invitation
	RequiresSSO bool
}

// showInvitation spends nothing, since mail scanners open every URL.
func (s memberScreens) showInvitation(r *web.Request) error {
	invitation, err := s.Teams.Invitation(r, r.HTTP.Params("token"))
	if err != nil {
		return err
	}
	return r.Render("settings_invitation", &invitationView{Invitation: invitation, RequiresSSO: s.Accounts.Policy.RequireSSO})
}

func (s memberScreens) accept(r *web.Request) error {
	signedIn, err := s.Teams.Accept(r, r.HTTP.Params("token"))
	if err != nil {
		return err
	}
	r.StartSession(signedIn)
	return r.Redirect(web.LinksPath, "Welcome. You have joined "+signedIn.Actor.WorkspaceName+".")
}
