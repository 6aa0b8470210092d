package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/ident"
	"signpost/domain/link"
	"signpost/domain/link/qr"
	"signpost/domain/upload"
)

type codeInput struct {
	ID         string    `path:"id"`
	Format     qr.Format `query:"format" enum:"png,svg" default:"png"`
	Size       int       `query:"size" default:"512" minimum:"64" maximum:"2048" doc:"The width and height in pixels."`
	Margin     int       `query:"margin" default:"4" minimum:"0" maximum:"16" doc:"In the code's own squares."`
	Color      string    `query:"color" default:"000000" doc:"In hexadecimal, and clearly darker than the background."`
	Background string    `query:"background" default:"ffffff"`
	Logo       string    `query:"logo" doc:"The id of an uploaded image to put in the middle."`
}

type codeFile struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// MountCodes adds the operation for QR codes.
func (a *API) MountCodes(codes *qr.Service) {
	register(a, operation{
		id: "get-qr-code", method: http.MethodGet, path: "/links/{id}/qr", tag: "Links", summary: "Get QR code",
		description: "The code holds the short URL with a marker, by which stats tell scans from other clicks.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "The code.", asFile("image/png", "image/svg+xml"))
		},
	}, func(call caller, input *codeInput) (*codeFile, error) {
		code, err := codes.ForLink(call, call.Actor, ident.Parse[link.ID](input.ID), qr.Style{
			Format: input.Format, Size: input.Size, Margin: &input.Margin,
			Color: input.Color, Background: input.Background, Logo: ident.Parse[upload.ID](input.Logo),
		})
		return &codeFile{ContentType: code.MediaType, Body: code.Content}, err
	})
}
