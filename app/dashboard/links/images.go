package links

import (
	"io"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
)

const uploadPath = web.LinksPath + "/images"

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
