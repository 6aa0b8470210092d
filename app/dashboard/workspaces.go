package dashboard

import (
	"signpost/domain/account"
	"signpost/domain/ident"
)

func (d *Dashboard) switchWorkspace(r *request) error {
	signedIn, err := d.Accounts.Switch(r, r.actor, ident.Parse[account.WorkspaceID](r.form.Get("workspace")))
	if err != nil {
		return err
	}
	r.startSession(signedIn)
	return r.redirect(linksPath, "")
}
