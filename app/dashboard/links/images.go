package links

import (
	"cmp"
	"fmt"
	"io"

	"github.com/gofiber/fiber/v2"

	"signpost/app/dashboard/web"
	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link/qr"
	"signpost/domain/upload"
)

const (
	uploadPath = web.LinksPath + "/images"
	maxLogos   = 100
)

func (d screens) mountImages() {
	d.Server.AllowBody(uploadPath, upload.MaxBytes+server.MaxBodyBytes)
	d.Server.KnowSenders("/-/", func(c *fiber.Ctx) (account.Actor, error) {
		r := &web.Request{Context: c.UserContext(), HTTP: c, Dashboard: d.Dashboard}
		return d.Accounts.Authenticate(r, account.Session, r.Cookie(web.SessionCookie))
	})
	d.Post(uploadPath, d.uploadImage)
	d.Get(web.LinksPath+"/:id/qr", d.sendCode)
}

// uploadImage answers the editor's script with the image as JSON.
func (d screens) uploadImage(r *web.Request) error {
	header, err := r.HTTP.FormFile("image")
	if err != nil {
		return fault.Field("image", "is required")
	}
	file, err := header.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	added, err := d.Uploads.Add(r, r.Actor, content)
	if err != nil {
		return err
	}
	return r.HTTP.JSON(added)
}

func (d screens) logoOptions(r *web.Request) (choices []web.Option, err error) {
	images, err := d.Uploads.List(r, r.Actor, 0, maxLogos)
	for _, image := range images {
		choices = append(choices, web.Option{
			Value: image.ID.String(),
			Label: fmt.Sprintf("%d×%d, %s", image.Width, image.Height, image.CreatedAt.In(r.Zone()).Format(web.DateLayout)),
		})
	}
	return choices, err
}

func (d screens) sendCode(r *web.Request) error {
	asked := r.Query()
	style := qr.Style{
		Format: qr.Format(asked.Get("format")), Color: asked.Get("color"), Background: asked.Get("background"),
		Logo: ident.Parse[upload.ID](asked.Get("logo")),
	}
	numbers := web.Bindings{web.BindNumber("size", &style.Size)}
	if asked.Get("margin") != "" {
		style.Margin = new(0)
		numbers = append(numbers, web.BindNumber("margin", style.Margin))
	}
	if err := numbers.Read(asked); err != nil {
		return err
	}
	code, err := d.Codes.ForLink(r, r.Actor, linkID(r), style)
	if err != nil {
		return err
	}
	r.HTTP.Attachment("qr-" + linkID(r).String() + "." + string(cmp.Or(style.Format, qr.PNG)))
	r.HTTP.Set(fiber.HeaderContentType, code.MediaType)
	return r.HTTP.Send(code.Content)
}
