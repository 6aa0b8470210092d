package links

import (
	"net/http"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/link"
)

func (d screens) mountNewLink() {
	d.GetPublic("/", web.InShownWorkspace(d.showHome))
	d.PostPublic("/", d.createLink)
}

func (d screens) showHome(r *web.Request) error {
	switch {
	case !r.SignedIn() && (!d.Accounts.Policy.OpenSignup || d.Accounts.Policy.RequireSSO):
		return r.Render("welcome", r.SignInView())
	case r.SignedIn() && !r.Actor.Can(account.Create):
		return r.Redirect(web.LinksPath, "")
	case r.SignedIn() && r.HTTP.Query("copy") != "":
		return d.showCopy(r, web.QueryID[link.ID](r, "copy"))
	}
	return d.newLinkScreen(newLinkForm(link.Request{}, r.Zone()), "")(r)
}

// showCopy fills the form from another link. Sent unchanged, it still makes a new one.
func (d screens) showCopy(r *web.Request, id link.ID) error {
	original, err := d.Links.Get(r, r.Actor, id)
	if err != nil {
		return err
	}
	f := newLinkForm(link.Request{Spec: original.Spec, Domain: original.Domain}, r.Zone())
	f.Set("fresh", "on")
	if original.HasPassword {
		return d.newLinkScreen(f, "A password is not copied. Set one under Limits.")(r)
	}
	return d.newLinkScreen(f, "")(r)
}

func (d screens) newLinkScreen(f *linkForm, notice string) web.Handler {
	return func(r *web.Request) error {
		return d.renderEditor(r, "link_new", &editorView{Form: f, Notice: notice})
	}
}

func (d screens) createLink(r *web.Request) error {
	f := postedLinkForm(r)
	// Only the signed-out form has an email field. It is confirmed by mail even if someone has since signed in, in another tab.
	if !r.SignedIn() || f.Has("email") {
		return d.mailConfirmation(r, f)
	}
	asked, err := f.request()
	if err != nil {
		return r.ShowFormError(err, d.newLinkScreen(f, ""))
	}
	made, isNew, err := d.Links.Create(r, r.Actor, asked)
	if err != nil {
		return r.ShowFormError(err, d.newLinkScreen(f, ""))
	}
	return d.showMade(r, made, isNew)
}

func (d screens) mailConfirmation(r *web.Request, f *linkForm) error {
	email := f.Get("email")
	err := d.Accounts.MailConfirmation(r, email, r.Client(), func() ([]byte, error) {
		asked, err := f.request()
		if err != nil {
			return nil, err
		}
		return d.Links.EncodePending(r, asked)
	})
	switch {
	case err == nil:
		return r.Render("mailed", &web.MailedView{Email: email, Confirming: true})
	case d.Accounts.Policy.OpenSignup:
		return r.ShowFormError(err, d.newLinkScreen(f, ""))
	}
	return err
}

// CreatePending makes a stranger's link. Their ticket is spent by now, so an error hands them the form back.
func CreatePending(r *web.Request, encoded []byte) error {
	d := screens{r.Dashboard}
	pending, err := d.Links.DecodePending(encoded)
	if err != nil {
		return err
	}
	made, err := d.Links.CreatePending(r, r.Actor, pending)
	if err == nil {
		return d.showMade(r, made, true)
	}
	f := newLinkForm(pending.Request, r.Zone())
	r.Form = f.Form
	return r.ShowFormError(err, d.newLinkScreen(f, "You are signed in, but the link needs a change. If it had a password, type that again."))
}

type madeView struct {
	web.Frame
	Link  link.Link
	IsNew bool
	// Secret signs the deliveries to the link's webhook.
	Secret string
}

func (d screens) showMade(r *web.Request, made link.Link, isNew bool) error {
	secret, err := d.signingSecret(r, made)
	if err != nil {
		return err
	}
	if isNew {
		r.HTTP.Status(http.StatusCreated)
	}
	return r.Render("link_made", &madeView{Link: made, IsNew: isNew, Secret: secret})
}
