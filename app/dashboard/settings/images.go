package settings

import (
	"signpost/app/dashboard/web"
	"signpost/domain/upload"
)

const (
	savedImagesPath = settingsPath + "/images"
	imagesOnAPage   = 30
)

type savedImagesView struct {
	web.Frame
	Images []upload.Image
	Next   upload.ID
}

func (s screens) listImages(r *web.Request) error {
	images, err := s.Uploads.List(r, r.Actor, web.QueryID[upload.ID](r, "after"), imagesOnAPage+1)
	if err != nil {
		return err
	}
	images, last := web.CutPage(images, imagesOnAPage)
	return r.Render("settings_images", &savedImagesView{Images: images, Next: last.ID})
}

func (s screens) deleteImage(r *web.Request) error {
	return r.FinishForm(s.Uploads.Delete(r, r.Actor, web.PathID[upload.ID](r)), s.listImages, savedImagesPath, "The image is deleted.")
}
