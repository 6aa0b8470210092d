package links

import (
	"errors"
	"net/url"
	"time"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/link"
)

const suggestedTags = 24

func (d screens) mountEditor() {
	d.Get(web.LinksPath+"/:id", d.editorScreen(nil))
	d.Post(web.LinksPath+"/:id", d.saveLink)
	d.Post(web.LinksPath+"/:id/delete", d.deleteLink)
	d.Post(web.LinksPath+"/:id/check", d.checkLink)
}

// editorView serves the screen for a new link and the one for a saved link.
type editorView struct {
	web.Frame
	Form   *linkForm
	Notice string
	// Link is zero for a new link.
	Link      link.Link
	Domains   []web.Option
	Templates []link.Template
	// Tags are some that the workspace uses, to pick from.
	Tags []string
	// Secret signs the deliveries to the link's webhook.
	Secret       string
	Draft        draft
	CodeStyle    web.CodeStyle
	InUse        link.UTMValues
	ChecksHealth bool
}

// Editable reports whether the form can be sent by whoever is looking.
func (v *editorView) Editable() bool {
	return v.Link.ID == 0 || v.Can(account.Write)
}

// renderEditor adds what a member gets beside the form. A stranger gets the form alone.
func (d screens) renderEditor(r *web.Request, screen string, v *editorView) (err error) {
	if !r.SignedIn() {
		return r.Render(screen, v)
	}
	if v.Domains, err = d.DomainOptions(r); err != nil {
		return err
	}
	if v.Templates, err = d.Links.Templates(r, r.Actor); err != nil {
		return err
	}
	if v.Tags, err = d.Links.Tags(r, r.Actor, "", suggestedTags); err != nil {
		return err
	}
	if v.InUse, err = d.Links.UTMValues(r, r.Actor); err != nil {
		return err
	}
	if v.Secret, err = d.signingSecret(r, v.Link); err != nil {
		return err
	}
	if v.Draft, err = d.tryDraft(r, v.Form, v.Link); err != nil {
		return err
	}
	return r.Render(screen, v)
}

func (d screens) signingSecret(r *web.Request, of link.Link) (string, error) {
	if of.EndpointID == 0 || !r.Actor.Can(account.Write) {
		return "", nil
	}
	endpoint, err := d.Webhooks.Get(r, r.Actor, of.EndpointID)
	return endpoint.Secret, err
}

// editorScreen shows a form that was refused, or with nil the link as it is.
func (d screens) editorScreen(f *linkForm) web.Handler {
	return func(r *web.Request) (err error) {
		v := &editorView{Form: f, ChecksHealth: d.Health.Enabled()}
		if v.Link, err = d.Links.Get(r, r.Actor, linkID(r)); err != nil {
			return err
		}
		if f == nil {
			v.Form = newLinkForm(link.Request{Spec: v.Link.Spec, Key: v.Link.Key}, r.Zone())
		}
		// Someone who has been told of the other edit may save over it.
		if f == nil || errors.Is(f.Fault, link.ErrChanged) {
			v.Form.Set("updatedAt", v.Link.UpdatedAt.Format(time.RFC3339Nano))
		}
		if v.CodeStyle, err = d.CodeStyle(r); err != nil {
			return err
		}
		v.CodeStyle.Form.Set("path", v.Link.Pattern().Example())
		return d.renderEditor(r, "link_edit", v)
	}
}

// savedMessage says what the button that was pressed has done.
func savedMessage(f *linkForm, saved link.Link) string {
	switch {
	case f.Has("archived") && saved.Archived:
		return "Saved and archived. The link has left the list, and goes on working."
	case f.Has("archived"):
		return "Saved. The link is back in the list."
	case saved.Paused:
		return "Saved. The link is paused until you resume it."
	}
	return "Saved. The next visitor gets the new version."
}

// saveLink also serves the buttons that archive and pause, so that they keep what was typed.
func (d screens) saveLink(r *web.Request) error {
	f := postedLinkForm(r)
	edit := link.Edit{Key: f.Get("key"), Spec: func(spec *link.Spec) error {
		if f.Has("archived") {
			spec.Archived = f.Get("archived") == "true"
		}
		if f.Has("paused") {
			spec.Paused = f.Get("paused") == "true"
		}
		return f.readSpec(spec)
	}}
	if password := f.Get("password"); password != "" || f.Has("removePassword") {
		edit.Password = &password
	}
	edit.IfUpdatedAt, _ = time.Parse(time.RFC3339Nano, f.Get("updatedAt")) // without it the edit is unconditional, as the API's is
	saved, err := d.Links.Update(r, r.Actor, linkID(r), edit)
	if err != nil {
		return r.ShowFormError(err, d.editorScreen(f))
	}
	return r.Redirect(linkPath(saved.ID), savedMessage(f, saved))
}

func (d screens) deleteLink(r *web.Request) error {
	if err := d.Links.Delete(r, r.Actor, linkID(r)); err != nil {
		return err
	}
	return r.Redirect(web.Address(web.LinksPath, url.Values{changedParameter: {linkID(r).String()}}), "The link is in the trash for 30 days.")
}

func (d screens) checkLink(r *web.Request) error {
	if _, err := d.Health.Check(r, r.Actor, linkID(r)); err != nil {
		return err
	}
	return r.Redirect(linkPath(linkID(r)), "")
}
