package api

import (
	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/ident"
	"signpost/domain/link"
	"signpost/domain/link/qr"
	"signpost/domain/upload"
)

func (a *API) mountCodes() {
	const tag = "QR codes"
	register(a, operation{
		id: "get-qr-code", route: "GET /links/{id}/qr", tag: tag, summary: "Get QR code",
		description: "The code holds the short URL with a marker, by which stats tell scans from other clicks. " +
			"Options that are left out follow the workspace's saved style.",
		responses: fileResponse("The code.", "image/png", "image/svg+xml"),
	}, func(call caller, input *codeInput) (*codeFile, error) {
		code, err := a.Codes.ForLink(call, call.Actor, input.id(), input.Path, input.style(call))
		return &codeFile{ContentType: code.MediaType, Body: code.Content}, err
	})
	register(a, operation{
		id: "export-qr-codes", route: "GET /exports/qr", tag: tag, summary: "Export QR codes", exports: "QR codes",
		description: "The codes of the links that List links gives for the same filter, up to 10,000. " +
			"A pattern gets no code, and is listed in PATTERNS-LEFT-OUT.txt.",
		responses: fileResponse("A file for each link, named by its key.", "application/zip"),
	}, func(call caller, input *codeExportInput) (*huma.StreamResponse, error) {
		archive, err := a.Codes.ForLinks(call, call.Actor, input.filter(), input.style(call))
		return respond(func() { a.server.Attach(call.request, "qr-codes.zip", archive) }), err
	})
	register(a, operation{id: "get-qr-style", route: "GET /qr-style", tag: tag, summary: "Get QR style"}, withNoInput(a.Codes.SavedStyle))
	register(a, operation{id: "replace-qr-style", route: "PUT /qr-style", tag: tag, summary: "Replace QR style"}, withBody(a.Codes.SaveStyle))
}

// CodeOptions is the part of an input that says how a code looks.
type CodeOptions struct {
	Format     qr.Format `query:"format" enum:"png,svg" default:"png"`
	Size       int       `query:"size" minimum:"64" maximum:"2048" doc:"The width and height in pixels."`
	Margin     int       `query:"margin" minimum:"0" maximum:"16" doc:"In the code's own squares."`
	Color      string    `query:"color" doc:"In hexadecimal, and clearly darker than the background."`
	Background string    `query:"background"`
	Logo       string    `query:"logo" doc:"The id of an uploaded image to put in the middle, or none."`
}

func (o *CodeOptions) style(call caller) qr.Style {
	style := qr.Style{Format: o.Format, Size: o.Size, Color: o.Color, Background: o.Background}
	if call.request.Query("margin") != "" {
		style.Margin = &o.Margin
	}
	if o.Logo == "none" {
		style.Logo = new(upload.ID)
	} else if o.Logo != "" {
		style.Logo = new(ident.Parse[upload.ID](o.Logo))
	}
	return style
}

type codeFile struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

type codeInput struct {
	ByID[link.ID]
	Path string `query:"path" doc:"Required for a pattern: the one of its paths that the code leads to, such as p/42."`
	CodeOptions
}

type codeExportInput struct {
	LinkFilter
	CodeOptions
}
