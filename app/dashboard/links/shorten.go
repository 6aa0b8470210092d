package links

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"regexp"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/link"
)

// A GET only fills in the form, since any site can send a member's browser to this address.
func (d screens) mountShorten() {
	d.Get(web.ShortenPath, d.showShorten)
	d.Post(web.ShortenPath, d.shorten)
}

type shortenView struct {
	web.Frame
	Form *web.Form
	// Address is the page's own, to which a bookmarklet or a shortcut adds the URL.
	Address     string
	Bookmarklet template.URL
}

// urlInText finds the page's URL where an Android app shares it: in the text, often after a title.
var urlInText = regexp.MustCompile(`https?://\S+`)

func (d screens) showShorten(r *web.Request) error {
	if err := r.Actor.May(account.Create); err != nil {
		return err
	}
	asked := r.Query()
	shared := cmp.Or(asked.Get("url"), urlInText.FindString(asked.Get("text")), urlInText.FindString(asked.Get("title")))
	address := fmt.Sprintf("%s%s?%s=%s&url=", d.Directory.Base().Origin, web.ShortenPath, account.WorkspaceParameter, r.Actor.WorkspaceID)
	script := "void(window.open('" + template.JSEscapeString(address) +
		"'+encodeURIComponent(location.href)+'&title='+encodeURIComponent(document.title),'_blank','noopener'))"
	title := fmt.Sprintf("%.*s", link.MaxTitleChars, asked.Get("title"))
	return r.Render("shorten", &shortenView{
		Form: r.FormNamed("shorten", url.Values{"url": {shared}, "title": {title}}), Address: address, Bookmarklet: template.URL("javascript:" + script),
	})
}

func (d screens) shorten(r *web.Request) error {
	made, isNew, err := d.Links.Create(r, r.Actor, link.Request{Spec: link.Spec{URL: r.Form.Get("url"), Title: r.Form.Get("title")}})
	if err != nil {
		return r.ShowFormError(err, d.showShorten)
	}
	return d.showMade(r, made, isNew)
}
