package links

import (
	"io"

	"github.com/gofiber/fiber/v2"

	"signpost/app/dashboard/web"
	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/upload"
)

const uploadPath = web.LinksPath + "/images"

func (d screens) mountImages() {
	d.Server.AllowBody(uploadPath, upload.MaxBytes+server.MaxBodyBytes)
	d.Server.KnowSenders("/-/", func(c *fiber.Ctx) (account.Actor, error) {
		r := &web.Request{Context: c.UserContext(), HTTP: c, Dashboard: d.Dashboard}
		return d.Accounts.Authenticate(r, account.Session, r.Cookie(web.SessionCookie))
	})
	d.Post(uploadPath, d.uploadImage)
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
