package transfer

import (
	"context"
	"iter"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/table"
)

const (
	// SheetKept is how long a file's cells are kept. They may be personal data, so it is no longer than a download needs.
	SheetKept = 24 * time.Hour
	// Above maxSheetBytes the cells are not kept, unless LinkPerRow is set, so that a large import is not stored twice.
	maxSheetBytes = 10 << 20
	rowsPerRead   = 500
)

var errNoResult = fault.New(fault.Gone,
	"this import's rows are not kept: they go after 24 hours or an undo, and a dry run or a file over 10 MiB without reuse=false has none")

// Sheet is what is kept for a short time of a file's cells, apart from its rows.
type Sheet struct {
	Header []string
	// Samples belong to the report's columns, by their index.
	Samples   [][]string
	ExpiresAt time.Time
}

// SheetRow is a row of the file, and what became of it.
type SheetRow struct {
	// Position counts the file's rows from 1.
	Position          int
	Cells             []string
	ShortURL, Problem string
}

// Result is an uploaded file with a short URL in each row.
type Result struct {
	Columns []table.Column[SheetRow]
	Rows    iter.Seq2[SheetRow, error]
}

// Result returns the rows of a finished import, to be written in the given format.
func (s *Service) Result(ctx context.Context, actor account.Actor, id ID, format table.Format) (Result, error) {
	// The rows are for whoever could have uploaded them, and not for a viewer.
	if err := actor.MayDisclose(); err != nil {
		return Result{}, err
	}
	report, sheet, err := s.read(ctx, actor, id)
	switch {
	case err != nil:
		return Result{}, err
	case !report.Done:
		return Result{}, fault.New(fault.Conflict, "the import is still running; its result comes once it is done")
	case report.ResultUntil.IsZero():
		return Result{}, errNoResult
	case format != table.CSV && format != table.XLSX:
		return Result{}, fault.Field("format", "must be csv or xlsx")
	case format == table.XLSX && report.Rows > table.MaxWorkbookRows:
		return Result{}, fault.Field("format", "must be csv, since a workbook cannot hold so many rows")
	}
	return Result{Columns: resultColumns(sheet.Header, report.FailedCount > 0), Rows: s.sheetRows(ctx, id)}, nil
}

// DeleteResult deletes all that is kept of a file's cells before its time. The links stay.
func (s *Service) DeleteResult(ctx context.Context, actor account.Actor, id ID) error {
	if err := actor.May(account.Write); err != nil {
		return err
	}
	report, _, err := s.read(ctx, actor, id)
	if err != nil {
		return err
	}
	if !report.Done {
		return fault.New(fault.Conflict, "the import is still running; delete its rows once it is done")
	}
	return s.store.DeleteSheet(ctx, id)
}

// read returns a report, with what it shows of the file's cells for as long as those are kept.
func (s *Service) read(ctx context.Context, actor account.Actor, id ID) (Report, Sheet, error) {
	report, err := s.store.Import(ctx, actor.WorkspaceID, id)
	if err != nil {
		return Report{}, Sheet{}, err
	}
	sheet, err := s.store.Sheet(ctx, id)
	return report.failIfStale().withSheet(sheet, actor), sheet, err
}

func (r Report) withSheet(sheet Sheet, reader account.Actor) Report {
	if sheet.ExpiresAt.IsZero() {
		r.ResultUntil = time.Time{}
	}
	// Samples are cells of the file, which may hold personal data.
	if reader.MayDisclose() != nil {
		return r
	}
	for i := range min(len(r.Columns), len(sheet.Samples)) {
		r.Columns[i].Samples = sheet.Samples[i]
	}
	return r
}

// withoutSamples is the report as it is stored, since it outlasts the file's cells.
func (r Report) withoutSamples() Report {
	r.Columns = slices.Clone(r.Columns)
	for i := range r.Columns {
		r.Columns[i].Samples = nil
	}
	return r
}

func (s *Service) sheetRows(ctx context.Context, id ID) iter.Seq2[SheetRow, error] {
	return func(yield func(SheetRow, error) bool) {
		for after := 0; ; {
			rows, err := s.store.SheetRows(ctx, id, after, rowsPerRead)
			if err != nil {
				yield(SheetRow{}, err)
			}
			if err != nil || len(rows) == 0 {
				return
			}
			for _, row := range rows {
				if after = row.Position; !yield(row, nil) {
					return
				}
			}
		}
	}
}

func resultColumns(header []string, anyFailed bool) (columns []table.Column[SheetRow]) {
	for i, name := range header {
		columns = append(columns, table.Column[SheetRow]{Name: name, Cell: func(r *SheetRow) string {
			if i < len(r.Cells) {
				return r.Cells[i]
			}
			return ""
		}})
	}
	// A mail merge finds a column by its name, so no two may share one.
	add := func(name string, cell func(*SheetRow) string) {
		for slices.Contains(header, name) {
			name += "_new"
		}
		columns = append(columns, table.Column[SheetRow]{Name: name, Cell: cell})
	}
	add("shortUrl", func(r *SheetRow) string { return r.ShortURL })
	if anyFailed {
		add("problem", func(r *SheetRow) string { return r.Problem })
	}
	return columns
}

// sheetRows gives a row with several addresses the outcome of its first.
func (b *batch) sheetRows() (rows []SheetRow) {
	for _, item := range b.items {
		if len(rows) > 0 && rows[len(rows)-1].Position == item.position {
			continue
		}
		row := SheetRow{Position: item.position, Cells: item.cells}
		if err := item.failure(); err != nil {
			row.Problem = plaintext.Storable(err.Error())
		} else {
			row.ShortURL = item.entry.ShortURL
		}
		rows = append(rows, row)
	}
	return rows
}
