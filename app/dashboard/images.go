package dashboard

import (
	"cmp"
	"fmt"
	"io"

	"github.com/gofiber/fiber/v2"

	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link/qr"
	"signpost/domain/upload"
)

const (
	uploadPath = linksPath + "/images"
	maxLogos   = 100
)

func (d *Dashboard) mountImages() {
	d.server.AllowBody(uploadPath, upload.MaxBytes+server.MaxBodyBytes)
	d.server.KnowSenders("/-/", func(c *fiber.Ctx) (account.Actor, error) {
		r := &request{Context: c.UserContext(), http: c, dashboard: d}
		return d.Accounts.Authenticate(r, account.Session, r.cookie(sessionCookie))
	})
	d.post(uploadPath, d.uploadImage)
	d.get(linksPath+"/:id/qr", d.sendCode)
}

// uploadImage answers the editor's script with the image as JSON.
func (d *Dashboard) uploadImage(r *request) error {
	header, err := r.http.FormFile("image")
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
	added, err := d.Uploads.Add(r, r.actor, content)
	if err != nil {
		return err
	}
	return r.http.JSON(added)
}

func (d *Dashboard) logoOptions(r *request) (choices []option, err error) {
	images, err := d.Uploads.List(r, r.actor, 0, maxLogos)
	for _, image := range images {
		choices = append(choices, option{
			Value: image.ID.String(),
			Label: fmt.Sprintf("%d×%d, %s", image.Width, image.Height, image.CreatedAt.In(r.zone()).Format(dateLayout)),
		})
	}
	return choices, err
}

func (d *Dashboard) sendCode(r *request) error {
	asked := r.query()
	style := qr.Style{
		Format: qr.Format(asked.Get("format")), Color: asked.Get("color"), Background: asked.Get("background"),
		Logo: ident.Parse[upload.ID](asked.Get("logo")),
	}
	numbers := bindings{bindNumber("size", &style.Size)}
	if asked.Get("margin") != "" {
		style.Margin = new(0)
		numbers = append(numbers, bindNumber("margin", style.Margin))
	}
	if err := numbers.read(asked); err != nil {
		return err
	}
	code, err := d.Codes.ForLink(r, r.actor, linkID(r), style)
	if err != nil {
		return err
	}
	r.http.Attachment("qr-" + linkID(r).String() + "." + string(cmp.Or(style.Format, qr.PNG)))
	r.http.Set(fiber.HeaderContentType, code.MediaType)
	return r.http.Send(code.Content)
}
