package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/app/server"
	"signpost/domain/base/table"
	"signpost/domain/link"
	"signpost/domain/transfer"
	"signpost/domain/transfer/linkfile"
)

// MountTransfer adds the operations that import and export links.
func (a *API) MountTransfer(transfers *transfer.Service, links *link.Service) {
	ops := transferOperations{API: a, links: links}
	a.mountImports(transfers)
	register(a, operation{
		id: "export-links", method: http.MethodGet, path: "/exports/links", tag: "Import and export", summary: "Export links", exports: "links",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "The links that pass the filter.", asFile(table.CSV.MediaType(), table.JSONLines.MediaType()))
		},
	}, ops.export)
}

type transferOperations struct {
	*API
	links *link.Service
}

func (o transferOperations) export(call caller, input *struct {
	LinkFilter
	Format table.Format `query:"format" default:"csv" enum:"csv,jsonl"`
},
) (*huma.StreamResponse, error) {
	links, err := o.links.Export(call, call.Actor, input.filter())
	return respond(func() {
		server.Download(o.server, call.request, "links", input.Format, linkfile.ExportColumns(), links)
	}), err
}
