package dashboard

import (
	"errors"
	"net/url"
	"strconv"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/link/qr"
)

const suggestedTags = 24

func (d *Dashboard) mountEditor() {
	d.get(linksPath+"/:id", d.showEditor)
	d.post(linksPath+"/:id", d.saveLink)
	d.post(linksPath+"/:id/delete", d.deleteLink)
}

// editorView serves the screen for a new link and the one for a saved link.
type editorView struct {
	frame
	Form   *linkForm
	Notice string
	// Link is zero for a new link.
	Link      link.Link
	Domains   []option
	Templates []link.Template
	// Tags are some that the workspace uses, to pick from.
	Tags []string
	// Secret signs the deliveries to the link's webhook.
	Secret string
	Draft  draft
	Code   *form
	Logos  []option
}

// Editable reports whether the form can be sent by whoever is looking.
func (v *editorView) Editable() bool {
	return v.Link.ID == 0 || v.Can(account.Write)
}

// renderEditor adds what a member gets beside the form. A stranger gets the form alone.
func (d *Dashboard) renderEditor(r *request, screen string, v *editorView) (err error) {
	if !r.signedIn() {
		return r.render(screen, v)
	}
	if v.Domains, err = d.domainOptions(r); err != nil {
		return err
	}
	if v.Templates, err = d.Links.Templates(r, r.actor); err != nil {
		return err
	}
	if v.Tags, err = d.Links.Tags(r, r.actor, "", suggestedTags); err != nil {
		return err
	}
	if v.Secret, err = d.signingSecret(r, v.Link); err != nil {
		return err
	}
	if v.Draft, err = d.tryDraft(r, v.Form, v.Link); err != nil {
		return err
	}
	return r.render(screen, v)
}

func (d *Dashboard) signingSecret(r *request, of link.Link) (string, error) {
	if of.EndpointID == 0 || !r.actor.Can(account.Write) {
		return "", nil
	}
	endpoint, err := d.Webhooks.Get(r, r.actor, of.EndpointID)
	return endpoint.Secret, err
}

func (d *Dashboard) showEditor(r *request) error {
	return d.editorScreen(nil)(r)
}

// editorScreen shows a form that was refused, or with nil the link as it is.
func (d *Dashboard) editorScreen(f *linkForm) handler {
	return func(r *request) (err error) {
		v := &editorView{Form: f, Code: &form{name: "qr", Values: url.Values{
			"color": {"#000000"}, "background": {"#ffffff"}, "size": {strconv.Itoa(qr.DefaultSize)}, "margin": {strconv.Itoa(qr.DefaultMargin)},
		}}}
		if v.Link, err = d.Links.Get(r, r.actor, linkID(r)); err != nil {
			return err
		}
		if f == nil {
			v.Form = newLinkForm(link.Request{Spec: v.Link.Spec, Key: v.Link.Key}, r.zone())
		}
		// Someone who has been told of the other edit may save over it.
		if f == nil || errors.Is(f.refusal, link.ErrChanged) {
			v.Form.Set("updatedAt", v.Link.UpdatedAt.Format(time.RFC3339Nano))
		}
		if v.Logos, err = d.logoOptions(r); err != nil {
			return err
		}
		return d.renderEditor(r, "link_edit", v)
	}
}

// savedMessages has what to say after each of the editor's buttons, by the value that it gives to archived.
var savedMessages = map[string]string{
	"":      "Saved. The next visitor gets the new version.",
	"true":  "Saved and archived. The link has left the list, and goes on working.",
	"false": "Saved. The link is back in the list.",
}

// saveLink also serves the buttons Archive and Restore, so that they keep what was typed.
func (d *Dashboard) saveLink(r *request) error {
	f := postedLinkForm(r)
	edit := link.Edit{Key: f.Get("key"), Spec: func(spec *link.Spec) error {
		if f.Has("archived") {
			spec.Archived = f.Get("archived") == "true"
		}
		return f.readSpec(spec)
	}}
	if password := f.Get("password"); password != "" || f.Has("removePassword") {
		edit.Password = &password
	}
	edit.Over, _ = time.Parse(time.RFC3339Nano, f.Get("updatedAt")) // without it the edit is unconditional, as the API's is
	saved, err := d.Links.Update(r, r.actor, linkID(r), edit)
	if err != nil {
		return r.refuse(err, d.editorScreen(f))
	}
	return r.redirect(linkPath(saved.ID), savedMessages[f.Get("archived")])
}

func (d *Dashboard) deleteLink(r *request) error {
	if err := d.Links.Delete(r, r.actor, linkID(r)); err != nil {
		return err
	}
	return r.redirect(linksPath, "The link is deleted.")
}
