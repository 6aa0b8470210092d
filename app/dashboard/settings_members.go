package dashboard

import (
	"net/url"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/webhook"
)

const membersPath = settingsPath + "/members"

type memberScreens struct{ *Dashboard }

func (s memberScreens) mount() {
	s.get(membersPath, s.list)
	s.post(membersPath, s.invite)
	s.post(membersPath+"/:id/role", s.setRole)
	s.post(membersPath+"/:id/remove", s.remove)
	s.post(membersPath+"/invitations/:id/revoke", s.uninvite)
	s.getPublic("/-/invitation/:token", s.showInvitation)
	s.postPublic("/-/invitation/:token", s.accept)
}

type membersView struct {
	settingsFrame
	Members     []memberLine
	Invitations []team.Invitation
	// Orphaned are the webhooks that former editors set up.
	Orphaned []webhook.Endpoint
	Roles    []option
	Form     *form
}

type memberLine struct {
	team.Member
	// Fixed is set for a member who has to stay an owner.
	Fixed bool
}

func (s memberScreens) list(r *request) error {
	members, err := s.Teams.Members(r, r.actor)
	if err != nil {
		return err
	}
	v := &membersView{
		settingsFrame: r.settingsFrame(),
		Roles:         []option{{string(account.Owner), "Owner"}, {string(account.Editor), "Editor"}, {string(account.Viewer), "Viewer"}},
		Form:          r.formNamed("invite", url.Values{"role": {string(account.Editor)}}),
	}
	for _, member := range members {
		v.Members = append(v.Members, memberLine{Member: member, Fixed: member.MayStepDown(members) != nil})
	}
	if r.actor.Can(account.Manage) {
		if v.Invitations, err = s.Teams.Invitations(r, r.actor); err != nil {
			return err
		}
		if v.Orphaned, err = s.Webhooks.Orphaned(r, r.actor, 0, endpointsOnAPage); err != nil {
			return err
		}
	}
	return r.render("settings_members", v)
}

func (s memberScreens) invite(r *request) error {
	sent, err := s.Teams.Invite(r, r.actor, r.form.Get("email"), account.Role(r.form.Get("role")))
	return r.conclude(err, s.list, membersPath, "An invitation is on its way to "+sent.Email+".")
}

func (s memberScreens) setRole(r *request) error {
	member, err := s.Teams.SetRole(r, r.actor, settingID[account.UserID](r), account.Role(r.form.Get("role")))
	return r.conclude(err, s.list, membersPath, member.Email+" now has the "+string(member.Role)+" role.")
}

func (s memberScreens) remove(r *request) error {
	err := s.Teams.Remove(r, r.actor, settingID[account.UserID](r))
	return r.conclude(err, s.list, membersPath, "The member is removed, and their sessions, tokens and shared reports have ended.")
}

func (s memberScreens) uninvite(r *request) error {
	return r.conclude(s.Teams.Uninvite(r, r.actor, r.http.Params("id")), s.list, membersPath, "The invitation is withdrawn.")
}

type invitationView struct {
	frame
	Invitation team.Invitation
}

// showInvitation spends nothing, since mail scanners open every URL.
func (s memberScreens) showInvitation(r *request) error {
	invitation, err := s.Teams.Invitation(r, r.http.Params("token"))
	if err != nil {
		return err
	}
	return r.render("settings_invitation", &invitationView{Invitation: invitation})
}

func (s memberScreens) accept(r *request) error {
	signedIn, err := s.Teams.Accept(r, r.http.Params("token"))
	if err != nil {
		return err
	}
	r.startSession(signedIn)
	return r.redirect(linksPath, "Welcome. You have joined "+signedIn.Actor.WorkspaceName+".")
}
