// Package linkfile reads links from CSV, XLSX, JSON and _redirects files, as other shorteners export them and as
// people save them. It also gives the columns of Signpost's own export, which it must be able to read back.
package linkfile

import (
	"context"
	"fmt"
	"io"
	"iter"
	"sync"
)

// File is a file on disk. It is read more than once.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Options are the user's choices for reading a file.
type Options struct {
	// Sheet picks a sheet of a workbook. Empty is the one that looks most like a list of links.
	Sheet     string
	DateOrder DateOrder
	Mapping   Mapping
	// LinkPerRow reads the file as a list of recipients, of whom each gets a link of their own.
	LinkPerRow bool
}

// Reader reads a file whose format has been worked out.
type Reader struct {
	source  source
	options Options
	layout  layout
}

// Plan is how a file will be read.
type Plan struct {
	Columns []Column
	// Header names each of a Row's Cells.
	Header []string
	// Notes say what else to know about it.
	Notes []string
	// Undecided is a fault that names what the user has to decide first. While it is set, no row may be imported.
	Undecided error
}

// Row is a row of a table or an object of a JSON file.
type Row struct {
	// Number is what the user's spreadsheet or editor shows.
	Number int
	// Position counts the rows from 1.
	Position int
	// Cells are those that may be stored.
	Cells []string
	// Percent is how much of the file ends with this row, and Bytes the size of its cells.
	Percent, Bytes int
	Record
	// Err says why the row gives no link. The Record then holds only what could be read.
	Err error
	// Notes add to the Plan's what this row has brought up.
	Notes []string
}

// Open reads only the start of most files. It returns a fault for one that holds no links.
func Open(file File, openWorkbook WorkbookOpener, options Options) (*Reader, error) {
	found, err := openSource(file, openWorkbook, options.Sheet)
	reader := &Reader{source: found, options: options}
	if err != nil {
		_ = reader.Close() // what is wrong with the file matters more
		return nil, err
	}
	return reader, nil
}

// Close leaves the File open.
func (r *Reader) Close() error {
	if r.source.workbook == nil {
		return nil
	}
	return r.source.workbook.Close()
}

// Plan reads the whole file and decides what each column is. It comes before Rows.
func (r *Reader) Plan(ctx context.Context) (Plan, error) {
	all, err := scanColumns(ctx, r.source)
	if err != nil {
		return Plan{}, err
	}
	if err := r.options.Mapping.apply(all); err != nil {
		return Plan{}, err
	}
	if r.options.LinkPerRow {
		all.recogniseRecipients()
	} else {
		all.recogniseNames()
		all.assignKey()
		all.markUnread()
	}
	r.layout = all.layout()
	plan := Plan{Columns: all.report(), Header: all.header(r.source.names()), Notes: r.source.notes, Undecided: all.undecided()}
	var ignored []string
	for _, column := range plan.Columns {
		if column.Field == "" && column.LooksLike == "" {
			ignored = append(ignored, column.Name)
		}
	}
	if len(ignored) > 0 && r.options.LinkPerRow {
		plan.Notes = append(plan.Notes, "These columns stay in your sheet, and go into no link: "+quoteAll(ignored)+".")
	} else if len(ignored) > 0 {
		plan.Notes = append(plan.Notes, "These columns are not imported: "+quoteAll(ignored)+".")
	}
	return plan, nil
}

// Rows yields the rows that are not empty. An error means that the rest of the file cannot be read.
func (r *Reader) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var next Row
		dates := r.dateParser(func(note string) { next.Notes = append(next.Notes, note) })
		for raw, err := range r.source.rows {
			if err != nil {
				yield(Row{}, err)
				return
			}
			next = Row{Number: raw.Number, Position: next.Position + 1, Cells: r.layout.storableCells(raw), Percent: raw.Percent, Bytes: raw.bytes()}
			if next.Record, next.Err = r.layout.read(raw, dates); r.options.LinkPerRow {
				next.Reuse = new(false)
			}
			if !yield(next, nil) {
				return
			}
		}
	}
}

func (r *Reader) dateParser(note func(string)) dateParser {
	dates := dateParser{dayZero: ExcelDayZero, orders: sync.OnceValue(func() []DateOrder {
		if r.options.DateOrder != "" {
			return []DateOrder{r.options.DateOrder}
		}
		orders, shownBy := possibleOrders(r.source.rows, r.layout)
		if len(orders) == 1 {
			first := map[DateOrder]string{DayFirst: "day", MonthFirst: "month", YearFirst: "year"}[orders[0]]
			note(fmt.Sprintf("Dates are read with the %s first, as in row %d.", first, shownBy))
		}
		return orders
	})}
	if r.source.workbook != nil {
		dates.dayZero = r.source.workbook.DayZero()
	}
	return dates
}
