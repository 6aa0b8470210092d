package settings

import (
	"github.com/dustin/go-humanize"

	"signpost/app/dashboard/web"
	"signpost/domain/base/ident"
	"signpost/domain/upload"
)

const (
	savedImagesPath = settingsPath + "/images"
	imagesOnAPage   = 30
)

type imageScreens struct{ screens }

func (s imageScreens) mount() {
	s.Get(savedImagesPath, s.list)
	s.Post(savedImagesPath+"/:id/delete", s.delete)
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

func (s imageScreens) list(r *web.Request) error {
	images, err := s.Uploads.List(r, r.Actor, ident.Parse[upload.ID](r.HTTP.Query("after")), imagesOnAPage+1)
	if err != nil {
		return err
	}
	images, last := web.CutPage(images, imagesOnAPage)
	v := &savedImagesView{settingsFrame: newSettingsFrame(r), Images: images, Next: last.ID}
	return r.Render("settings_images", v)
}

func (s imageScreens) delete(r *web.Request) error {
	return r.Conclude(s.Uploads.Delete(r, r.Actor, settingID[upload.ID](r)), s.list, savedImagesPath, "The image is deleted.")
}
