package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/table"
	"signpost/domain/transfer"
	"signpost/domain/transfer/linkfile"
)

var errFileInForm = fault.New(fault.Invalid, "the body is a form; send the file itself, as curl does with --data-binary @links.csv")

type importInput struct {
	DryRun    bool               `query:"dryRun" doc:"Store nothing, and report what would happen."`
	Domain    string             `query:"domain" doc:"Takes the rows that name no domain of the workspace. Left out, its default domain."`
	DateOrder linkfile.DateOrder `query:"dateOrder" enum:"dmy,mdy,ymd" doc:"How to read 01/02/2024, where the file's other dates do not show it."`
	Sheet     string             `query:"sheet" doc:"The sheet of a workbook. Left out, the one that looks most like a list of links."`
	Columns   []string           `query:"column,explode" doc:"NAME:FIELD says what a column is, as in Path:key, and NAME:ignore leaves it out. Repeat it for each column."`
	Reuse     bool               `query:"reuse" default:"true" doc:"false makes a new link for each row, even where rows say the same."`
	Name      string             `query:"name" doc:"What the report calls the file."`
}

type importResultInput struct {
	ByID[transfer.ID]
	Format table.Format `query:"format" default:"csv" enum:"csv,xlsx"`
}

type linkExportInput struct {
	LinkFilter
	Format table.Format `query:"format" default:"csv" enum:"csv,jsonl"`
}

func (a *API) mountTransfer() {
	const tag = "Import and export"
	register(a, operation{
		id: "import-links", route: "POST /imports", tag: tag, summary: "Import links", maxBody: transfer.MaxFileBytes,
		description: "The body is a CSV, XLSX, JSON, JSON Lines or _redirects file of up to 1 GiB, sent as it is and not in a form. " +
			"A bad row is reported and the rest go in. Sending a file again adds only what is missing. " +
			"While an unread column looks like a key or a guard, nothing is stored and the answer is 422.",
		streams: []string{"text/csv", "application/json", table.JSONLines.MediaType(), table.XLSX.MediaType()},
		responses: responses{
			"202": {Description: "A large file is being imported. Poll the Location until done is true.", Content: asJSON[transfer.Report](a)},
		},
	}, func(call caller, input *importInput) (*located[transfer.Report], error) {
		if len(call.request.Request().Header.MultipartFormBoundary()) > 0 {
			return nil, errFileInForm
		}
		// Huma reads a parameter with no value as one that was left out.
		if call.request.Request().URI().QueryArgs().Has("dryRun") && call.request.Query("dryRun") == "" {
			input.DryRun = true
		}
		report, err := a.Transfers.Start(call, call.Actor, a.server.Body(call.request), transfer.Options{
			Name: input.Name, DryRun: input.DryRun, Domain: input.Domain,
			File: linkfile.Options{DateOrder: input.DateOrder, Sheet: input.Sheet, Mapping: input.Columns, LinkPerRow: !input.Reuse},
		})
		if report.Done {
			return &located[transfer.Report]{Status: http.StatusOK, Body: report}, err
		}
		return &located[transfer.Report]{Status: http.StatusAccepted, Location: prefix + "/imports/" + report.ID.String(), Body: report}, err
	})
	list := func(ctx context.Context, actor account.Actor, after transfer.ID, limit int) ([]transfer.Report, error) {
		return a.Transfers.List(ctx, actor, transfer.Page{After: after, Limit: limit})
	}
	register(a, operation{
		id: "list-imports", route: "GET /imports", tag: tag, summary: "List imports",
		description: "Newest first, and at most 20 a page. A report is kept for 30 days.",
	}, paged(list, func(r transfer.Report) string { return r.ID.String() }))
	register(a, operation{id: "get-an-import", route: "GET /imports/{id}", tag: tag, summary: "Get an import"}, withID(a.Transfers.Get))
	register(a, operation{
		id: "undo-an-import", route: "POST /imports/{id}/undo", tag: tag, summary: "Undo an import",
		description: "Deletes the links that the import made and nobody has edited since. It is safe to repeat.",
	}, withID(a.Transfers.Undo))
	register(a, operation{
		id: "get-import-result", route: "GET /imports/{id}/result", tag: tag, summary: "Get import result", exports: "the rows of an import",
		description: "The rows are kept for 24 hours, and after that the answer is 410. Passwords and IP addresses are left empty.",
		responses:   fileResponse("The uploaded rows, with a column shortUrl.", table.CSV.MediaType(), table.XLSX.MediaType()),
	}, func(call caller, input *importResultInput) (*huma.StreamResponse, error) {
		result, err := a.Transfers.Result(call, call.Actor, input.id(), input.Format)
		return respond(func() { server.Download(a.server, call.request, "links", input.Format, result.Columns, result.Rows) }), err
	})
	register(a, operation{
		id: "delete-import-result", route: "DELETE /imports/{id}/result", tag: tag, summary: "Delete import result",
		description: "Deletes the uploaded rows now. The links stay.",
	}, deleteByID(a.Transfers.DeleteResult))
	register(a, operation{
		id: "export-links", route: "GET /exports/links", tag: tag, summary: "Export links", exports: "links",
		responses: fileResponse("The links that pass the filter.", table.CSV.MediaType(), table.JSONLines.MediaType()),
	}, func(call caller, input *linkExportInput) (*huma.StreamResponse, error) {
		rows, err := a.Links.Export(call, call.Actor, input.filter())
		return respond(func() { server.Download(a.server, call.request, "links", input.Format, linkfile.ExportColumns(), rows) }), err
	})
}
