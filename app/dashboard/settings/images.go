package settings

import (
	"signpost/app/dashboard/web"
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
	web.Frame
	Images []upload.Image
	Next   upload.ID
}

func (s imageScreens) list(r *web.Request) error {
	images, err := s.Uploads.List(r, r.Actor, web.QueryID[upload.ID](r, "after"), imagesOnAPage+1)
	if err != nil {
		return err
	}
	images, last := web.CutPage(images, imagesOnAPage)
	return r.Render("settings_images", &savedImagesView{Images: images, Next: last.ID})
}

func (s imageScreens) delete(r *web.Request) error {
	return r.FinishForm(s.Uploads.Delete(r, r.Actor, web.PathID[upload.ID](r)), s.list, savedImagesPath, "The image is deleted.")
}
