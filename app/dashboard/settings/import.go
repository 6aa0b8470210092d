package settings

import (
	"cmp"
	"io"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"signpost/app/dashboard/web"
	"signpost/app/server"
	"signpost/domain/base/fault"
	"signpost/domain/base/table"
	"signpost/domain/transfer"
	"signpost/domain/transfer/linkfile"
)

const (
	importPath       = settingsPath + "/import"
	importUploadPath = importPath + "/upload"
	importsOnAPage   = 10
	// The form's short fields, one for each column among them, come before its file.
	maxUploadFields     = 270
	maxUploadFieldBytes = 1024
)

type importScreens struct{ screens }

func (s importScreens) mount() {
	s.Get(importPath, s.list)
	s.Get(importPath+"/:id", s.show)
	s.Post(importPath+"/:id/undo", s.undo)
	s.Get(importPath+"/:id/result", s.sendResult)
	s.Post(importPath+"/:id/result/delete", s.deleteResult)
	s.Server.StreamBody(importUploadPath, transfer.MaxFileBytes)
	s.Server.Post(importUploadPath, s.Serve(web.MembersOnly(s.upload)))
}

// importForm is the form that sends a file. A preview's page has it too, since the server does not keep the file.
type importForm struct {
	Hosts []web.Option
	Form  *web.Form
}

// importForm starts from the choices in the page's address, such as those that a preview was made with.
func (s importScreens) importForm(r *web.Request) (importForm, error) {
	all, err := s.Domains.List(r, r.Actor)
	upload := importForm{Form: r.FormNamed("import", r.Query())}
	for _, domain := range all {
		if domain.Default {
			upload.Hosts = slices.Insert(upload.Hosts, 0, web.Option{Value: "", Label: "As in the file, or else " + domain.Host})
		}
		if domain.Verified {
			upload.Hosts = append(upload.Hosts, web.Option{Value: domain.Host, Label: domain.Host})
		}
	}
	return upload, err
}

type importsView struct {
	web.Frame
	importForm
	Reports []transfer.Report
	Next    transfer.ID
}

func (s importScreens) list(r *web.Request) error {
	page := transfer.Page{After: web.QueryID[transfer.ID](r, "after"), Limit: importsOnAPage + 1, WithoutDryRuns: true}
	reports, reportsErr := s.Transfers.List(r, r.Actor, page)
	upload, formErr := s.importForm(r)
	if err := cmp.Or(reportsErr, formErr); err != nil {
		return err
	}
	reports, last := web.CutPage(reports, importsOnAPage)
	return r.Render("settings_import", &importsView{importForm: upload, Reports: reports, Next: last.ID})
}

type importView struct {
	web.Frame
	importForm
	Report transfer.Report
}

// Count converts one of the report's counts for the template function "number".
func (*importView) Count(n int) int64 {
	return int64(n)
}

// Mappable reports whether the page offers to send the file again, with other choices for its columns.
func (v *importView) Mappable() bool {
	return v.Can("write") && (v.Report.DryRun || v.Report.NeedsMapping)
}

// HasDestination reports whether any column is read as the destination.
func (v *importView) HasDestination() bool {
	return slices.ContainsFunc(v.Report.Columns, func(column linkfile.Column) bool { return column.Field == "url" })
}

// Fields returns a column's menu.
func (*importView) Fields(column linkfile.Column) []linkfile.Field {
	fields := linkfile.Fields()
	if column.Field != "" && !slices.Contains(fields, column.Field) {
		return append(fields, column.Field)
	}
	return fields
}

func (s importScreens) show(r *web.Request) error {
	report, reportErr := s.Transfers.Get(r, r.Actor, web.PathID[transfer.ID](r))
	upload, formErr := s.importForm(r)
	if err := cmp.Or(reportErr, formErr); err != nil {
		return err
	}
	for i, failure := range report.Failed {
		report.Failed[i].Reason = withFieldLabel(failure.Reason, report.Columns)
	}
	return r.Render("settings_import_report", &importView{importForm: upload, Report: report})
}

// withFieldLabel replaces the field name that starts a reason with its label, unless another column has that name.
func withFieldLabel(reason string, columns []linkfile.Column) string {
	name, rest, found := strings.Cut(reason, ": ")
	field := linkfile.Field(name)
	if !found || slices.ContainsFunc(columns, func(c linkfile.Column) bool { return c.Name == name && c.Field != "" && c.Field != field }) {
		return reason
	}
	return field.Label() + ": " + rest
}

func (s importScreens) undo(r *web.Request) error {
	id := web.PathID[transfer.ID](r)
	if _, err := s.Transfers.Undo(r, r.Actor, id); err != nil {
		return err
	}
	return r.Redirect(importPath+"/"+id.String(), "")
}

func (s importScreens) sendResult(r *web.Request) error {
	format := table.Format(r.HTTP.Query("format", string(table.CSV)))
	result, err := s.Transfers.Result(r, r.Actor, web.PathID[transfer.ID](r), format)
	if err != nil {
		return err
	}
	r.RecordExport("the rows of an import")
	server.Download(s.Server, r.HTTP, "links", format, result.Columns, result.Rows)
	return nil
}

func (s importScreens) deleteResult(r *web.Request) error {
	id := web.PathID[transfer.ID](r)
	return r.FinishForm(s.Transfers.DeleteResult(r, r.Actor, id), s.show, importPath+"/"+id.String(), "The file's rows are deleted.")
}

// upload passes the file on as it arrives, so that a large one is never in memory.
func (s importScreens) upload(r *web.Request) error {
	var file *multipart.Part
	read := func(r *web.Request) (fields *web.Form, err error) {
		fields, file, err = readUpToFile(multipart.NewReader(s.Server.Body(r.HTTP), string(r.HTTP.Request().Header.MultipartFormBoundary())))
		return fields, err
	}
	return web.WithForm(read, func(r *web.Request) error { return s.start(r, file) })(r)
}

func (s importScreens) start(r *web.Request, file *multipart.Part) error {
	if file == nil || file.FileName() == "" {
		return r.ShowFormError(fault.New(fault.Invalid, "choose a file first"), s.list)
	}
	// A menu at which nothing is chosen sends an empty value.
	mapping := slices.DeleteFunc(slices.Clone(r.Form.Values["column"]), func(choice string) bool { return choice == "" })
	report, err := s.Transfers.Start(r, r.Actor, uploadedFile{file}, transfer.Options{
		Name: file.FileName(), DryRun: r.HTTP.QueryBool("preview"), Domain: r.Form.Get("domain"),
		File: linkfile.Options{
			DateOrder: linkfile.DateOrder(r.Form.Get("dateOrder")), Sheet: r.Form.Get("sheet"), Mapping: mapping,
			LinkPerRow: r.Form.Has("linkPerRow"),
		},
	})
	choices := url.Values{}
	if report.DryRun || report.NeedsMapping {
		for _, name := range []string{"domain", "dateOrder", "sheet", "linkPerRow"} {
			choices[name] = r.Form.Values[name]
		}
	}
	if report.NeedsMapping {
		err = nil // the report's page asks for the mapping
	}
	return r.FinishForm(err, s.list, web.Address(importPath+"/"+report.ID.String(), choices), "")
}

var errBrokenUpload = fault.New(fault.Invalid, "the form did not arrive whole")

// readUpToFile returns a nil file for a form that has none.
func readUpToFile(parts *multipart.Reader) (*web.Form, *multipart.Part, error) {
	fields := &web.Form{Values: url.Values{}}
	for range maxUploadFields {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a form that was cut short
			return fields, nil, nil
		case err != nil:
			return nil, nil, errBrokenUpload
		case part.FormName() == "file":
			return fields, part, nil
		}
		value, err := io.ReadAll(io.LimitReader(part, maxUploadFieldBytes))
		if err != nil {
			return nil, nil, errBrokenUpload
		}
		fields.Add(part.FormName(), string(value))
	}
	return nil, nil, fault.New(fault.Invalid, "the form has more than %d fields", maxUploadFields)
}

// uploadedFile blames the sender, not the server's disk, for a file that breaks off.
type uploadedFile struct {
	*multipart.Part
}

func (f uploadedFile) Read(into []byte) (int, error) {
	n, err := f.Part.Read(into)
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // multipart returns it bare
		err = errBrokenUpload
	}
	return n, err
}
