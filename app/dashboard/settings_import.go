package dashboard

import (
	"cmp"
	"io"
	"mime/multipart"
	"net/url"

	"signpost/domain/fault"
	"signpost/domain/ident"
	"signpost/domain/linkfile"
	"signpost/domain/transfer"
)

const (
	importPath       = settingsPath + "/import"
	importUploadPath = importPath + "/upload"
	importsOnAPage   = 10
	// The form's few short fields, which come before its file.
	maxUploadFields     = 10
	maxUploadFieldBytes = 1024
)

type importScreens struct{ *Dashboard }

func (s importScreens) mount() {
	s.get(importPath, s.list)
	s.get(importPath+"/:id", s.show)
	s.server.StreamBody(importUploadPath, transfer.MaxFileBytes)
	s.server.Post(importUploadPath, s.serve(membersOnly(s.upload)))
}

type importsView struct {
	settingsFrame
	Reports []transfer.Report
	Next    transfer.ID
	Hosts   []option
	Form    *form
}

func (s importScreens) list(r *request) error {
	reports, reportsErr := s.Transfers.List(r, r.actor, ident.Parse[transfer.ID](r.http.Query("after")), importsOnAPage+1)
	all, domainsErr := s.Domains.List(r, r.actor)
	if err := cmp.Or(reportsErr, domainsErr); err != nil {
		return err
	}
	reports, last := cutPage(reports, importsOnAPage)
	v := &importsView{settingsFrame: r.settingsFrame(), Reports: reports, Next: last.ID}
	initial := url.Values{}
	for _, domain := range all {
		if domain.Verified {
			v.Hosts = append(v.Hosts, option{domain.Host, domain.Host})
		}
		if domain.Default {
			initial.Set("domain", domain.Host)
		}
	}
	v.Form = r.formNamed("import", initial)
	return r.render("settings_import", v)
}

type importView struct {
	settingsFrame
	Report transfer.Report
}

// Count is number for the report's counts.
func (*importView) Count(n int) int64 {
	return int64(n)
}

func (s importScreens) show(r *request) error {
	report, err := s.Transfers.Get(r, r.actor, settingID[transfer.ID](r))
	if err != nil {
		return err
	}
	return r.render("settings_import_report", &importView{settingsFrame: r.settingsFrame(), Report: report})
}

// upload passes the file on as it arrives, so that a large one is never in memory.
func (s importScreens) upload(r *request) error {
	var file *multipart.Part
	read := func(r *request) (fields *form, err error) {
		fields, file, err = readUpToFile(multipart.NewReader(s.server.Body(r.http), string(r.http.Request().Header.MultipartFormBoundary())))
		return fields, err
	}
	return fromOwnFormReadBy(read, func(r *request) error { return s.start(r, file) })(r)
}

func (s importScreens) start(r *request, file *multipart.Part) error {
	if file == nil || file.FileName() == "" {
		return r.refuse(fault.New(fault.Invalid, "choose a file first"), s.list)
	}
	report, err := s.Transfers.Start(r, r.actor, uploadedFile{file}, transfer.Options{
		Name: file.FileName(), DryRun: r.http.QueryBool("preview"),
		Domain: r.form.Get("domain"), DateOrder: linkfile.DateOrder(r.form.Get("dateOrder")), Sheet: r.form.Get("sheet"),
	})
	return r.conclude(err, s.list, importPath+"/"+report.ID.String(), "")
}

var errBrokenUpload = fault.New(fault.Invalid, "the form did not arrive whole")

// readUpToFile returns a nil file for a form that has none.
func readUpToFile(parts *multipart.Reader) (*form, *multipart.Part, error) {
	fields := &form{Values: url.Values{}}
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
