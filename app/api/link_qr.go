package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/ident"
	"signpost/domain/link"
	"signpost/domain/link/qr"
	"signpost/domain/upload"
)

// MountCodes adds the operations for QR codes.
func (a *API) MountCodes(codes *qr.Service) {
	const tag = "QR codes"
	ops := codeOperations{API: a, codes: codes}
	register(a, operation{
		id: "get-qr-code", method: http.MethodGet, path: "/links/{id}/qr", tag: tag, summary: "Get QR code",
		description: "The code holds the short URL with a marker, by which stats tell scans from other clicks. " +
			"Options that are left out follow the workspace's saved style.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "The code.", asFile("image/png", "image/svg+xml"))
		},
	}, ops.get)
	register(a, operation{
		id: "export-qr-codes", method: http.MethodGet, path: "/exports/qr", tag: tag, summary: "Export QR codes", exports: "QR codes",
		description: "The codes of the links that List links gives for the same filter, up to 10,000. " +
			"A pattern gets no code, and is listed in PATTERNS-LEFT-OUT.txt.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "A file for each link, named by its key.", asFile("application/zip"))
		},
	}, ops.export)
	register(a, operation{
		id: "get-qr-style", method: http.MethodGet, path: "/qr-style", tag: tag, summary: "Get QR style",
	}, func(call caller, _ *nothing) (*body[qr.SavedStyle], error) {
		return answer(codes.SavedStyle(call, call.Actor))
	})
	register(a, operation{
		id: "replace-qr-style", method: http.MethodPut, path: "/qr-style", tag: tag, summary: "Replace QR style",
	}, func(call caller, input *body[qr.SavedStyle]) (*body[qr.SavedStyle], error) {
		return answer(codes.SaveStyle(call, call.Actor, input.Body))
	})
}

type codeOperations struct {
	*API
	codes *qr.Service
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

func (o codeOperations) get(call caller, input *struct {
	ID   string `path:"id"`
	Path string `query:"path" doc:"Required for a pattern: the one of its paths that the code leads to, such as p/42."`
	CodeOptions
},
) (*codeFile, error) {
	code, err := o.codes.ForLink(call, call.Actor, ident.Parse[link.ID](input.ID), input.Path, input.style(call))
	return &codeFile{ContentType: code.MediaType, Body: code.Content}, err
}

func (o codeOperations) export(call caller, input *struct {
	LinkFilter
	CodeOptions
},
) (*huma.StreamResponse, error) {
	archive, err := o.codes.ForLinks(call, call.Actor, input.filter(), input.style(call))
	return respond(func() { o.server.Attach(call.request, "qr-codes.zip", archive) }), err
}
