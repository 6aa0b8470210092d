package dashboard

import (
	"net/http"

	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

func (d *Dashboard) mountNewLink() {
	d.getPublic("/", inShownWorkspace(d.showHome))
	d.postPublic("/", d.createLink)
}

func (d *Dashboard) showHome(r *request) error {
	switch {
	case !r.signedIn() && !d.Accounts.OpenSignup():
		return r.render("welcome", &emailView{Form: r.formNamed("signin", nil)})
	case r.signedIn() && !r.actor.Can(account.Create):
		return r.redirect(linksPath, "")
	case r.signedIn() && r.http.Query("copy") != "":
		return d.showCopy(r, ident.Parse[link.ID](r.http.Query("copy")))
	}
	return d.newLinkScreen(newLinkForm(link.Request{}, r.zone()), "")(r)
}

// showCopy fills the form from another link. Sent unchanged, it still makes a new one.
func (d *Dashboard) showCopy(r *request, id link.ID) error {
	original, err := d.Links.Get(r, r.actor, id)
	if err != nil {
		return err
	}
	f := newLinkForm(link.Request{Spec: original.Spec, Domain: original.Domain}, r.zone())
	f.Set("fresh", "on")
	if original.HasPassword {
		return d.newLinkScreen(f, "A password is not copied. Set one under Limits.")(r)
	}
	return d.newLinkScreen(f, "")(r)
}

func (d *Dashboard) newLinkScreen(f *linkForm, notice string) handler {
	return func(r *request) error {
		return d.renderEditor(r, "link_new", &editorView{Form: f, Notice: notice})
	}
}

func (d *Dashboard) createLink(r *request) error {
	f := postedLinkForm(r)
	// Only a stranger's form asks for an address. It stays theirs if someone has signed in since, in another tab.
	if !r.signedIn() || f.Has("email") {
		return d.mailConfirmation(r, f)
	}
	asked, err := f.request()
	if err != nil {
		return r.refuse(err, d.newLinkScreen(f, ""))
	}
	made, isNew, err := d.Links.Create(r, r.actor, asked)
	if err != nil {
		return r.refuse(err, d.newLinkScreen(f, ""))
	}
	return d.showMade(r, made, isNew)
}

func (d *Dashboard) mailConfirmation(r *request, f *linkForm) error {
	email := f.Get("email")
	err := d.Accounts.MailConfirmation(r, email, r.client(), func() ([]byte, error) {
		asked, err := f.request()
		if err != nil {
			return nil, err
		}
		return d.Links.EncodePending(r, asked)
	})
	switch {
	case err == nil:
		return r.render("mailed", &mailedView{Email: email, Confirming: true})
	case d.Accounts.OpenSignup():
		return r.refuse(err, d.newLinkScreen(f, ""))
	}
	return err
}

// createPending makes a stranger's link. Their ticket is spent by now, so a refusal hands them the form back.
func (d *Dashboard) createPending(r *request, encoded []byte) error {
	pending, err := d.Links.DecodePending(encoded)
	if err != nil {
		return err
	}
	made, refusal := d.Links.CreatePending(r, r.actor, pending)
	if refusal == nil {
		return d.showMade(r, made, true)
	}
	f := newLinkForm(pending.Request, r.zone())
	r.form = f.form
	return r.refuse(refusal, d.newLinkScreen(f, "You are signed in, but the link needs a change. If it had a password, type that again."))
}

type madeView struct {
	frame
	Link  link.Link
	IsNew bool
	// Secret signs the deliveries to the link's webhook.
	Secret string
}

func (d *Dashboard) showMade(r *request, made link.Link, isNew bool) error {
	secret, err := d.signingSecret(r, made)
	if err != nil {
		return err
	}
	if isNew {
		r.http.Status(http.StatusCreated)
	}
	return r.render("link_made", &madeView{Link: made, IsNew: isNew, Secret: secret})
}
