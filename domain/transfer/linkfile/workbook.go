package linkfile

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"signpost/domain/base/fault"
)

// Workbook is an open XLSX file.
type Workbook interface {
	io.Closer
	// Sheets names the visible sheets, in order.
	Sheets() []string
	Rows(sheet string) iter.Seq2[RawRow, error]
	// DayZero is the date whose serial number is 0.
	DayZero() time.Time
}

// WorkbookOpener opens an XLSX file. What is wrong with the file comes back as a fault.
type WorkbookOpener func(File) (Workbook, error)

func openSheets(file File, open WorkbookOpener, chosen string) (source, error) {
	workbook, err := open(file)
	if err != nil {
		return source{}, err
	}
	found, err := pickSheet(workbook, chosen)
	found.workbook = workbook
	return found, err
}

// pickSheet passes over sheets of notes, and says which others hold links.
func pickSheet(workbook Workbook, chosen string) (source, error) {
	const maxSheets = 50
	sheets := workbook.Sheets()
	if chosen != "" {
		if sheets = slices.DeleteFunc(sheets, func(name string) bool { return !strings.EqualFold(name, chosen) }); len(sheets) == 0 {
			return source{}, fault.Field("sheet", "is not a visible sheet of the workbook")
		}
	}
	var best grid
	var bestSheet string
	var withLinks []string
	for _, sheet := range sheets[:min(len(sheets), maxSheets)] {
		found, err := findGrid(sheetRows(workbook, sheet))
		if err != nil {
			return source{}, err
		}
		if found.names != nil {
			withLinks = append(withLinks, sheet)
		}
		if found.betterThan(best) {
			best, bestSheet = found, sheet
		}
	}
	picked, err := best.source()
	if others := slices.DeleteFunc(withLinks, func(name string) bool { return name == bestSheet }); len(others) > 0 {
		picked.notes = append(picked.notes, fmt.Sprintf("Only the sheet %q was read. Import these one by one, by name: %s.", bestSheet, quoteAll(others)))
	}
	return picked, err
}

func sheetRows(workbook Workbook, sheet string) rows {
	return func(yield func(RawRow, error) bool) {
		for r, err := range workbook.Rows(sheet) {
			if (err != nil || !blank(r.Cells)) && !yield(r, err) {
				return
			}
		}
	}
}
