package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/app/server"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/table"
	"signpost/domain/transfer"
	"signpost/domain/transfer/linkfile"
)

var errFileInForm = fault.New(fault.Invalid, "the body is a form; send the file itself, as curl does with --data-binary @links.csv")

type importOperations struct {
	*API
	transfers *transfer.Service
}

func (a *API) mountImports(transfers *transfer.Service) {
	ops := importOperations{API: a, transfers: transfers}
	a.server.StreamBody(prefix+"/imports", transfer.MaxFileBytes)
	register(a, operation{
		id: "import-links", method: http.MethodPost, path: "/imports", tag: "Import and export", summary: "Import links",
		description: "The body is a CSV, XLSX, JSON, JSON Lines or _redirects file of up to 1 GiB, sent as it is and not in a form. " +
			"A bad row is reported and the rest go in. Sending a file again adds only what is missing. " +
			"While an unread column looks like a key or a guard, nothing is stored and the answer is 422.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusAccepted, "A large file is being imported. Poll the Location until done is true.", asJSON[transfer.Report](a))
		},
	}, ops.start)
	// Described only now, since Huma reads the whole of any body that it knows of.
	a.OpenAPI().Paths[prefix+"/imports"].Post.RequestBody = &huma.RequestBody{
		Required: true, Content: asFile("text/csv", "application/json", table.JSONLines.MediaType(), table.XLSX.MediaType()),
	}
	register(a, operation{
		id: "list-imports", method: http.MethodGet, path: "/imports", tag: "Import and export", summary: "List imports",
		description: "Newest first, and at most 20 a page. A report is kept for 30 days.",
	}, ops.list)
	register(a, operation{
		id: "get-an-import", method: http.MethodGet, path: "/imports/{id}", tag: "Import and export", summary: "Get an import",
	}, ops.get)
	register(a, operation{
		id: "undo-an-import", method: http.MethodPost, path: "/imports/{id}/undo", tag: "Import and export", summary: "Undo an import",
		description: "Deletes the links that the import made and nobody has edited since. It is safe to repeat.",
	}, ops.undo)
	register(a, operation{
		id: "get-import-result", method: http.MethodGet, path: "/imports/{id}/result", tag: "Import and export", summary: "Get import result",
		exports:     "the rows of an import",
		description: "The rows are kept for 24 hours, and after that the answer is 410. Passwords and IP addresses are left empty.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "The uploaded rows, with a column shortUrl.", asFile(table.CSV.MediaType(), table.XLSX.MediaType()))
		},
	}, ops.result)
	register(a, operation{
		id: "delete-import-result", method: http.MethodDelete, path: "/imports/{id}/result", tag: "Import and export",
		summary: "Delete import result", description: "Deletes the uploaded rows now. The links stay.",
	}, ops.deleteResult)
}

type importAnswer struct {
	Status   int
	Location string `header:"Location"`
	Body     transfer.Report
}

func (o importOperations) start(call caller, input *struct {
	DryRun    bool               `query:"dryRun" doc:"Store nothing, and report what would happen."`
	Domain    string             `query:"domain" doc:"Takes the rows that name no domain of the workspace. Left out, its default domain."`
	DateOrder linkfile.DateOrder `query:"dateOrder" enum:"dmy,mdy,ymd" doc:"How to read 01/02/2024, where the file's other dates do not show it."`
	Sheet     string             `query:"sheet" doc:"The sheet of a workbook. Left out, the one that looks most like a list of links."`
	Columns   []string           `query:"column,explode" doc:"NAME:FIELD says what a column is, as in Path:key, and NAME:ignore leaves it out. Repeat it for each column."`
	Reuse     bool               `query:"reuse" default:"true" doc:"false makes a new link for each row, even where rows say the same."`
	Name      string             `query:"name" doc:"What the report calls the file."`
},
) (*importAnswer, error) {
	if len(call.request.Request().Header.MultipartFormBoundary()) > 0 {
		return nil, errFileInForm
	}
	// Huma reads a parameter with no value as one that was left out.
	if call.request.Request().URI().QueryArgs().Has("dryRun") && call.request.Query("dryRun") == "" {
		input.DryRun = true
	}
	report, err := o.transfers.Start(call, call.Actor, o.server.Body(call.request), transfer.Options{
		Name: input.Name, DryRun: input.DryRun, Domain: input.Domain,
		File: linkfile.Options{DateOrder: input.DateOrder, Sheet: input.Sheet, Mapping: input.Columns, LinkPerRow: !input.Reuse},
	})
	if report.Done {
		return &importAnswer{Status: http.StatusOK, Body: report}, err
	}
	return &importAnswer{Status: http.StatusAccepted, Location: prefix + "/imports/" + report.ID.String(), Body: report}, err
}

func (o importOperations) list(call caller, input *struct {
	Paging
},
) (*body[page[transfer.Report]], error) {
	after, err := cursor[transfer.ID](input.After)
	if err != nil {
		return nil, err
	}
	reports, err := o.transfers.List(call, call.Actor, transfer.Page{After: after, Limit: input.Limit})
	return answer(pageOf(reports, func(r *transfer.Report) transfer.ID { return r.ID }), err)
}

func (o importOperations) get(call caller, input *byID) (*body[transfer.Report], error) {
	return answer(o.transfers.Get(call, call.Actor, ident.Parse[transfer.ID](input.ID)))
}

func (o importOperations) result(call caller, input *struct {
	ID     string       `path:"id"`
	Format table.Format `query:"format" default:"csv" enum:"csv,xlsx"`
},
) (*huma.StreamResponse, error) {
	result, err := o.transfers.Result(call, call.Actor, ident.Parse[transfer.ID](input.ID), input.Format)
	return respond(func() { server.Download(o.server, call.request, "links", input.Format, result.Columns, result.Rows) }), err
}

func (o importOperations) deleteResult(call caller, input *byID) (*nothing, error) {
	return nil, o.transfers.DeleteResult(call, call.Actor, ident.Parse[transfer.ID](input.ID))
}

func (o importOperations) undo(call caller, input *byID) (*body[transfer.Report], error) {
	return answer(o.transfers.Undo(call, call.Actor, ident.Parse[transfer.ID](input.ID)))
}
