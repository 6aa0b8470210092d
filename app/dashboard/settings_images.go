package dashboard

import (
	"github.com/dustin/go-humanize"

	"signpost/domain/base/ident"
	"signpost/domain/upload"
)

const (
	savedImagesPath = settingsPath + "/images"
	imagesOnAPage   = 30
)

type imageScreens struct{ *Dashboard }

func (s imageScreens) mount() {
	s.get(savedImagesPath, s.list)
	s.post(savedImagesPath+"/:id/delete", s.delete)
}

type savedImagesView struct {
	settingsFrame
	Images []upload.Image
	Next   upload.ID
}

// Size writes a number of bytes.
func (*savedImagesView) Size(bytes int) string {
	return humanize.Bytes(uint64(bytes))
}

func (s imageScreens) list(r *request) error {
	images, err := s.Uploads.List(r, r.actor, ident.Parse[upload.ID](r.http.Query("after")), imagesOnAPage+1)
	if err != nil {
		return err
	}
	images, last := cutPage(images, imagesOnAPage)
	v := &savedImagesView{settingsFrame: r.settingsFrame(), Images: images, Next: last.ID}
	return r.render("settings_images", v)
}

func (s imageScreens) delete(r *request) error {
	return r.conclude(s.Uploads.Delete(r, r.actor, settingID[upload.ID](r)), s.list, savedImagesPath, "The image is deleted.")
}
