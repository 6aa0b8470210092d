package linkfile

import (
	"bytes"
	"io"
	"iter"
	"strings"

	"signpost/domain/fault"
)

// maxRowBytes is above the largest link that the API takes.
const maxRowBytes = 2 << 20

// row is a Row that has only been cut into cells. Empty ones are never yielded.
type row struct {
	// number is what the user's spreadsheet or editor shows.
	number int
	// percent is how much of the file ends with this row.
	percent int
	cells   []string
	layout  *layout
	// flaw is set for a row that could not be cut into cells.
	flaw error
}

// rows starts again from the top each time it is ranged over. An error ends it.
type rows = iter.Seq2[row, error]

// source is a file whose form has been worked out.
type source struct {
	rows    rows
	columns []Column
	notes   []string
	// workbook is nil for a text file.
	workbook Workbook
}

// openSource tells the formats apart by content, since names and media types are often wrong.
func openSource(file File, openWorkbook WorkbookOpener, sheet string) (source, error) {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, 4))
	switch {
	case err != nil:
		return source{}, err
	case bytes.Equal(start, []byte("PK\x03\x04")):
		return openSheets(file, openWorkbook, sheet)
	case bytes.Equal(start, []byte("\xd0\xcf\x11\xe0")):
		return source{}, unreadable("the file is an old Excel workbook (.xls) or has a password; save it as .xlsx or CSV, with no password")
	}
	opening, err := checkText(file)
	switch {
	case err != nil:
		return source{}, err
	case opening == "":
		return source{}, unreadable("the file is empty")
	case looksLikeJSON(opening):
		return openJSON(file, opening)
	}
	return openCSV(file)
}

func unreadable(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...)
}

func blank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}

// firstRows returns up to count rows, and the error that ended them early.
func firstRows(all rows, count int) (first []row, err error) {
	for r, err := range all {
		if err != nil {
			return first, err
		}
		if first = append(first, r); len(first) == count {
			break
		}
	}
	return first, nil
}
