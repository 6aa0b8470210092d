package analytics

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"time"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/share"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

const (
	sharedPath = share.Path + ":token"
	// passLifetime is how long a reader need not type a share's password again.
	passLifetime = 7 * 24 * time.Hour
)

// passCookie does not name the token, since the cookie goes with every request to the host.
func passCookie(token string) string {
	return fmt.Sprintf("signpost_share%.6x", sha256.Sum256([]byte(token)))
}

// mountShared adds the pages of whoever holds a share.
func (d screens) mountShared() {
	d.GetPublic(sharedPath, d.withShare(d.showShared))
	d.PostPublic(sharedPath, d.unlockShared)
	for path, handle := range map[string]func(*report) error{
		"/csv": (*report).download, "/filter": (*report).addFilter, "/part": func(shown *report) error { return shown.sendPart("shared") },
	} {
		d.GetPublic(sharedPath+path, d.withShare(func(r *web.Request, reader *share.Reader) error {
			asked, err := exactReport(r, share.Path+r.HTTP.Params("token"), reader)
			if err != nil {
				return err
			}
			return handle(asked)
		}))
	}
}

// withShare asks for the share's password first, if it has one.
func (d screens) withShare(handle func(*web.Request, *share.Reader) error) web.Handler {
	return func(r *web.Request) error {
		token := r.HTTP.Params("token")
		r.HTTP.Set("X-Robots-Tag", "noindex")
		reader, err := d.Shares.Open(r, token, r.Cookie(passCookie(token)))
		if errors.Is(err, share.ErrLocked) {
			r.HTTP.Status(http.StatusUnauthorized)
			return showLocked(r)
		}
		if err != nil {
			return err
		}
		r.SharedPeriod = reader.Period
		d.showBrand(r, reader)
		return handle(r, reader)
	}
}

// showBrand takes the brand of a shared link's domain, or else of the workspace's default one.
func (d screens) showBrand(r *web.Request, reader *share.Reader) {
	domain := d.Directory.ByID(reader.DomainID)
	if reader.DomainID == 0 {
		domain, _ = d.Directory.For(reader.WorkspaceID, "") // every workspace has a default
	}
	r.ShowBrand(domain.Brand)
}

type lockedView struct {
	web.Frame
	Form *web.Form
	// Action is the share's own address.
	Action string
}

func showLocked(r *web.Request) error {
	return r.Render("shared_locked", &lockedView{Form: r.FormNamed("unlock", nil), Action: web.Address(share.Path+r.HTTP.Params("token"), r.Query())})
}

func (d screens) unlockShared(r *web.Request) error {
	token := r.HTTP.Params("token")
	pass, err := d.Shares.Unlock(r, token, r.Client(), r.Form.Get("password"))
	r.Form.Set("password", "")
	if fault.Is(err, fault.Forbidden) {
		err = &fault.Error{Kind: fault.Forbidden, Field: "password", Message: "is not the right one"}
	}
	if err == nil {
		r.SetCookie(passCookie(token), pass, passLifetime)
	}
	return r.FinishForm(err, showLocked, web.Address(share.Path+token, r.Query()), "")
}

type sharedView struct {
	web.Frame
	Report *report
	Title  string
}

func (d screens) showShared(r *web.Request, reader *share.Reader) error {
	shown, err := newReport(r, share.Path+r.HTTP.Params("token"), reader)
	if err != nil {
		return err
	}
	subject := reader.Subject
	shown.LinkID = cmp.Or(subject.LinkID, shown.LinkID)
	if err := shown.read(); err != nil {
		return err
	}
	// A link is named through the share itself, which knows only its own links and hides the private ones.
	nameLink := func(id link.ID) string {
		query := shown.query()
		query.Filters = dimension.OnlyLink(id)
		lines, _ := reader.Breakdown(r, query) // the page does without the name
		if len(lines) == 0 {
			return ""
		}
		return lines[0].ShortURL
	}
	shown.Chips = chipsOf(share.Subject{Query: subject.Query}.Filters(), reader.Shows, nameLink)
	shown.setChips(nameLink)
	return r.Render("shared", &sharedView{Report: shown, Title: titleOf(reader)})
}

func titleOf(reader *share.Reader) string {
	switch subject := reader.Subject; {
	case reader.Private:
		return "A private link"
	case reader.ShortURL != "":
		return web.WithoutScheme(reader.ShortURL)
	case subject.Tag != "" && subject.Campaign != "":
		return "Tag “" + subject.Tag + "”, Campaign “" + subject.Campaign + "”"
	case subject.Tag != "":
		return "Tag “" + subject.Tag + "”"
	case subject.Campaign != "":
		return "Campaign “" + subject.Campaign + "”"
	case subject.Query != "":
		return "Shared report"
	}
	return "All links"
}
