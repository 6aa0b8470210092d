package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/app/server"
	"signpost/domain/linkfile"
	"signpost/domain/table"
	"signpost/domain/transfer"
)

// MountTransfer adds the operations that import and export links.
func (a *API) MountTransfer(transfers *transfer.Service) {
	ops := transferOperations{API: a, transfers: transfers}
	a.mountImports(transfers)
	register(a, operation{
		method: http.MethodGet, path: "/exports/links", tag: "Import and export", summary: "Export links",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "Every link, archived ones too, oldest first.", asFile(table.CSV.MediaType(), table.JSONLines.MediaType()))
		},
	}, ops.export)
}

type transferOperations struct {
	*API
	transfers *transfer.Service
}

func (o transferOperations) export(call caller, input *struct {
	Format table.Format `query:"format" default:"csv" enum:"csv,jsonl"`
},
) (*huma.StreamResponse, error) {
	links, err := o.transfers.Export(call, call.Actor)
	return respond(func() {
		server.Download(o.server, call.request, "links", input.Format, linkfile.ExportColumns(), links)
	}), err
}
