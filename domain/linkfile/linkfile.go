// Package linkfile reads links from CSV, XLSX and JSON files, as other shorteners export them and as people save them.
// It also gives the columns of Signpost's own export, which it must be able to read back.
package linkfile

import (
	"fmt"
	"io"
	"iter"
	"sync"
)

// File is a file on disk. It is read more than once.
type File interface {
	io.ReaderAt
	io.Closer
	// Name is the file's path.
	Name() string
	Size() int64
}

// Column is a column of the file.
type Column struct {
	Name  string `json:"name"`
	Field string `json:"field,omitempty" doc:"Left out for a column that is not imported."`
}

// Options say what a file does not.
type Options struct {
	// Sheet picks a sheet of a workbook. Empty is the one that looks most like a list of links.
	Sheet     string
	DateOrder DateOrder
}

// Reader reads a file whose form has been worked out.
type Reader struct {
	Columns []Column
	// Notes say what else to know about how the file is read.
	Notes []string

	source    source
	dateOrder DateOrder
}

// Row is a row of a table or an object of a JSON file.
type Row struct {
	// Number is what the user's spreadsheet or editor shows.
	Number int
	// Percent is how much of the file ends with this row, and Bytes the size of its cells.
	Percent, Bytes int
	Record
	// Flaw says why the row has no Record.
	Flaw error
	// Notes add to the Reader's what this row has brought up.
	Notes []string
}

// Open returns a fault for a file that holds no links.
func Open(file File, openWorkbook WorkbookOpener, options Options) (*Reader, error) {
	found, err := openSource(file, openWorkbook, options.Sheet)
	reader := &Reader{Columns: found.columns, Notes: found.notes, source: found, dateOrder: options.DateOrder}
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

// Rows yields the rows that are not empty. An error means that the rest of the file cannot be read.
func (r *Reader) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var next Row
		dates := r.calendar(func(note string) { next.Notes = append(next.Notes, note) })
		for raw, err := range r.source.rows {
			if err != nil {
				yield(Row{}, err)
				return
			}
			next = Row{Number: raw.number, Percent: raw.percent}
			for _, cell := range raw.cells {
				next.Bytes += len(cell)
			}
			if next.Record, next.Flaw = raw.read(dates); !yield(next, nil) {
				return
			}
		}
	}
}

func (r *Reader) calendar(note func(string)) calendar {
	dates := calendar{dayZero: excelDayZero(), order: sync.OnceValue(func() DateOrder {
		if r.dateOrder != "" {
			return r.dateOrder
		}
		order, shownBy := settleOrder(r.source.rows)
		if first, settled := map[DateOrder]string{DayFirst: "day", MonthFirst: "month"}[order]; settled {
			note(fmt.Sprintf("Dates are read with the %s first, as in row %d.", first, shownBy))
		}
		return order
	})}
	if r.source.workbook != nil {
		dates.dayZero = r.source.workbook.DayZero()
	}
	return dates
}
