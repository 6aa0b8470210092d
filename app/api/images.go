package api

import (
	"net/http"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/ident"
	"signpost/domain/upload"
)

// MountImages adds the operations on uploaded images, and the public path that serves them on every host.
func (a *API) MountImages(uploads *upload.Service) {
	ops := imageOperations{uploads: uploads}
	register(a, operation{
		id: "upload-image", method: http.MethodPost, path: "/images", tag: "Images", summary: "Upload image", status: http.StatusCreated, maxBody: upload.MaxBytes,
		description: "The body is a PNG, JPEG, GIF or WebP file, for a link's preview or a QR code's logo. Only its pixels are kept.",
	}, ops.add)
	register(a, operation{
		id: "list-images", method: http.MethodGet, path: "/images", tag: "Images", summary: "List images", description: "Newest first.",
	}, ops.list)
	register(a, operation{
		id: "delete-image", method: http.MethodDelete, path: "/images/{id}", tag: "Images", summary: "Delete image",
	}, ops.delete)
	a.server.Get(upload.Path+":name", ops.serve)
}

type imageOperations struct {
	uploads *upload.Service
}

type imageInput struct {
	RawBody []byte `contentType:"image/*"`
}

func (o imageOperations) add(call caller, input *imageInput) (*body[upload.Image], error) {
	return answer(o.uploads.Add(call, call.Actor, input.RawBody))
}

func (o imageOperations) list(call caller, input *struct{ Paging }) (*body[page[upload.Image]], error) {
	after, err := cursor[upload.ID](input.After)
	if err != nil {
		return nil, err
	}
	images, err := o.uploads.List(call, call.Actor, after, input.Limit)
	return answer(pageOf(images, func(image *upload.Image) upload.ID { return image.ID }), err)
}

func (o imageOperations) delete(call caller, input *byID) (*nothing, error) {
	return nil, o.uploads.Delete(call, call.Actor, ident.Parse[upload.ID](input.ID))
}

// serve lets an image be cached for a year, since a name is never given to another.
func (o imageOperations) serve(c *fiber.Ctx) error {
	file, err := o.uploads.Named(c.UserContext(), c.Params("name"))
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, file.MediaType)
	c.Set(fiber.HeaderCacheControl, "public, max-age=31536000, immutable")
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	return c.Send(file.Content)
}
