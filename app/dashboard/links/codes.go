package links

import (
	"cmp"
	"net/url"

	"github.com/gofiber/fiber/v2"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link"
	"signpost/domain/link/qr"
	"signpost/domain/upload"
)

func (d screens) mountCodes() {
	d.Get(web.LinksPath+"/codes", func(r *web.Request) error { return d.sendCodes(r, filterOf(r.Query()), r.Query()) })
	d.Post(web.LinksPath+"/codes", d.sendSelectedCodes)
	d.Get(web.LinksPath+"/:id/qr", d.sendCode)
}

func (d screens) sendSelectedCodes(r *web.Request) error {
	ids := selectedIDs(r)
	if len(ids) == 0 {
		return r.ShowFormError(fault.New(fault.Invalid, "select some links first"), d.showLinks)
	}
	return d.sendCodes(r, link.Filter{IDs: ids}, r.Form.Values)
}

func (d screens) sendCodes(r *web.Request, filter link.Filter, asked url.Values) error {
	archive, err := d.Codes.ForLinks(r, r.Actor, filter, qr.Style{Format: qr.Format(asked.Get("format"))})
	if err != nil {
		return err
	}
	r.RecordExport("QR codes")
	d.Server.Attach(r.HTTP, "qr-codes.zip", archive)
	return nil
}

func (d screens) sendCode(r *web.Request) error {
	asked := r.Query()
	style := qr.Style{Format: qr.Format(asked.Get("format")), Color: asked.Get("color"), Background: asked.Get("background")}
	if asked.Has("logo") {
		style.Logo = new(ident.Parse[upload.ID](asked.Get("logo")))
	}
	numbers := web.Bindings{web.BindNumber("size", &style.Size)}
	if asked.Get("margin") != "" {
		style.Margin = new(0)
		numbers = append(numbers, web.BindNumber("margin", style.Margin))
	}
	if err := numbers.Read(asked); err != nil {
		return err
	}
	code, err := d.Codes.ForLink(r, r.Actor, linkID(r), r.HTTP.Query("path"), style)
	if err != nil {
		return err
	}
	r.HTTP.Attachment("qr-" + linkID(r).String() + "." + string(cmp.Or(style.Format, qr.PNG)))
	r.HTTP.Set(fiber.HeaderContentType, code.MediaType)
	return r.HTTP.Send(code.Content)
}
