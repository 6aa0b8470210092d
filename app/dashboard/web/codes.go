package web

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"strconv"

	"signpost/domain/account"
	"signpost/domain/link/qr"
)

const maxLogos = 100

// CodeStyle is what the "qr-style" template takes: the fields of a QR code's style.
type CodeStyle struct {
	Form      *Form
	Logos     []Option
	CanUpload bool
}

// CodeStyle returns the fields as they were just posted, or else with the workspace's saved style.
func (d *Dashboard) CodeStyle(r *Request) (CodeStyle, error) {
	saved, err := d.Codes.SavedStyle(r, r.Actor)
	if err != nil {
		return CodeStyle{}, err
	}
	style := CodeStyle{CanUpload: r.Actor.Can(account.Write), Form: r.FormNamed("qr", url.Values{
		"color": {saved.Color}, "background": {saved.Background}, "logo": {saved.Logo.String()},
		"size": {strconv.Itoa(saved.Size)}, "margin": {strconv.Itoa(*saved.Margin)},
	})}
	images, err := d.Uploads.List(r, r.Actor, 0, maxLogos)
	for _, image := range images {
		style.Logos = append(style.Logos, Option{
			Value: image.ID.String(),
			Label: fmt.Sprintf("%d×%d, %s", image.Width, image.Height, image.CreatedAt.In(r.Zone()).Format(DateLayout)),
		})
	}
	return style, err
}

// InlineCode returns a short URL's code in the saved style, as the src of an image.
func (d *Dashboard) InlineCode(r *Request, shortURL string) (template.URL, error) {
	code, err := d.Codes.Preview(r, r.Actor, shortURL, qr.Style{Format: qr.SVG})
	return template.URL("data:" + code.MediaType + ";base64," + base64.StdEncoding.EncodeToString(code.Content)), err
}
