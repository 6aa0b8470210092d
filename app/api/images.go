package api

import (
	"net/http"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/upload"
)

type imageInput struct {
	RawBody []byte `contentType:"image/*"`
}

// mountImages adds the operations on uploaded images, and the public path that serves them on every host.
func (a *API) mountImages() {
	const tag = "Images"
	register(a, operation{
		id: "upload-image", route: "POST /images", tag: tag, summary: "Upload image", status: http.StatusCreated, maxBody: upload.MaxBytes,
		description: "The body is a PNG, JPEG, GIF or WebP file, for a link's preview or a QR code's logo. Only its pixels are kept.",
	}, func(call caller, input *imageInput) (*body[upload.Image], error) {
		return answer(a.Uploads.Add(call, call.Actor, input.RawBody))
	})
	register(a, operation{id: "list-images", route: "GET /images", tag: tag, summary: "List images", description: "Newest first."},
		paged(a.Uploads.List, func(image upload.Image) string { return image.ID.String() }))
	register(a, operation{id: "delete-image", route: "DELETE /images/{id}", tag: tag, summary: "Delete image"}, deleteByID(a.Uploads.Delete))

	a.server.Get(upload.Path+":name", func(c *fiber.Ctx) error {
		file, err := a.Uploads.Named(c.UserContext(), c.Params("name"))
		if err != nil {
			return err
		}
		c.Set(fiber.HeaderContentType, file.MediaType)
		c.Set(fiber.HeaderCacheControl, "public, max-age=31536000, immutable") // a name is never given to another image
		c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
		return c.Send(file.Content)
	})
}
