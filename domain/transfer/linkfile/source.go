package linkfile

import (
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/base/fault"
)

// Limits on a row.
const (
	// MaxRowBytes is above the largest link that the API takes.
	MaxRowBytes = 2 << 20
	// MaxCells is the width of an Excel sheet.
	MaxCells = 16384
)

var sqlDump = regexp.MustCompile(`(?im)\ASQLite format 3|^\s*(insert\s+(ignore\s+)?into\s+\S+\s*(\(|values)|` +
	`create\s+table\s+(if not exists\s+)?\S+\s*\(|copy\s.+\sfrom stdin;|-- .*(sql|database|mariadb) dump)`)

// RawRow is a Row that has only been cut into cells.
type RawRow struct {
	// Number is what the user's spreadsheet or editor shows.
	Number int
	// Percent is how much of the file, or of the sheet, ends with this row.
	Percent int
	// Cells are as they are stored, so a workbook's date is its serial number.
	Cells []string
	// Hyperlinks are the targets of a workbook's cells, and Dates its dates and times in ISO 8601, by column.
	Hyperlinks, Dates map[int]string
	// err is set for a row that could not be cut into cells.
	err error
}

// cell returns a cell's text, and "" for what databases and programs write for no value.
func (r RawRow) cell(column int) string {
	if column >= len(r.Cells) {
		return ""
	}
	switch cell := strings.TrimSpace(r.Cells[column]); cell {
	case "null", "NULL", "Null", "(null)", "(NULL)", "[NULL]", "<null>", `\N`, "undefined", "#N/A":
		return ""
	default:
		return cell
	}
}

// url returns a cell that should hold a URL. Where it shows a label, its hyperlink counts.
func (r RawRow) url(column int) string {
	if target := r.Hyperlinks[column]; target != "" && !hasScheme(r.cell(column)) {
		return target
	}
	return r.cell(column)
}

// rows skips empty rows, and starts again from the top each time it is ranged over. An error ends it.
type rows = iter.Seq2[RawRow, error]

// source is a file whose format has been worked out, as a table.
type source struct {
	rows rows
	// names returns the columns' names, with "" for none. JSON gains names as its rows are read.
	names func() []string
	notes []string
	// workbook is nil for a text file.
	workbook Workbook
}

// openSource tells the formats apart by content, since names and media types are often wrong.
func openSource(file File, openWorkbook WorkbookOpener, sheet string) (source, error) {
	signature, err := io.ReadAll(io.NewSectionReader(file, 0, 4))
	if err != nil {
		return source{}, err
	}
	start, _ := io.ReadAll(io.LimitReader(textOf(file), 64<<10)) // reading the rows meets the error again, with its line
	switch opening := strings.TrimSpace(string(start)); {
	case string(signature) == "PK\x03\x04":
		return openSheets(file, openWorkbook, sheet)
	case string(signature) == "\xd0\xcf\x11\xe0":
		return source{}, unreadable("the file is an old Excel workbook (.xls) or has a password; save it as .xlsx or CSV, with no password")
	case jsonOpening.MatchString(opening):
		return openJSON(file, opening)
	case sqlDump.MatchString(opening):
		return source{}, unreadable("the file is an SQL dump or database; export the table of links as CSV with its column names " +
			`(phpMyAdmin: Export, format CSV; psql: \copy links TO 'links.csv' CSV HEADER; ` +
			`sqlite3 -header -csv FILE 'SELECT * FROM links')`)
	case looksLikeRedirects(opening):
		return openRedirects(file), nil
	}
	return openCSV(file)
}

func unreadable(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...)
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// firstRows returns up to count rows, and the error that ended them early.
func firstRows(all rows, count int) (first []RawRow, err error) {
	const maxBytes = 4 * MaxRowBytes
	size := 0
	for r, err := range all {
		if err != nil {
			return first, err
		}
		if first, size = append(first, r), size+r.bytes(); len(first) == count || size > maxBytes {
			break
		}
	}
	return first, nil
}

func (r RawRow) bytes() (size int) {
	for _, cell := range r.Cells {
		size += len(cell)
	}
	return size
}
