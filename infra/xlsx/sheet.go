package xlsx

import (
	"encoding/xml"
	"errors"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"signpost/domain/transfer/linkfile"
)

var (
	hyperlinkFormula = regexp.MustCompile(`(?i)^\s*HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,;)]`)

	errStop = errors.New("no more rows are wanted")
)

type sheet struct {
	name, part string
}

// Rows implements linkfile.Workbook.
func (w *workbook) Rows(name string) iter.Seq2[linkfile.RawRow, error] {
	return func(yield func(linkfile.RawRow, error) bool) {
		if err := w.readRows(w.sheetNamed(name), yield); err != nil && !errors.Is(err, errStop) {
			yield(linkfile.RawRow{}, err)
		}
	}
}

func (w *workbook) readRows(from *sheet, yield func(linkfile.RawRow, error) bool) error {
	links, err := w.hyperlinksOf(from)
	if err != nil {
		return err
	}
	part, err := openPart(w.parts[from.part])
	if err != nil {
		return err
	}
	defer part.Close()
	number := 0
	return part.each(func(element xml.StartElement) error {
		if element.Name.Local != "row" {
			return nil
		}
		// A row or a cell that does not say where it is follows the one before.
		if said, err := strconv.Atoi(attribute(element, "r")); err == nil && said > number {
			number = said
		} else {
			number++
		}
		row := rowReader{part: part, book: w, RawRow: linkfile.RawRow{Number: number}}
		if err := part.inside(row.readCell); err != nil {
			return err
		}
		for _, link := range links[number] {
			row.link(link.column, link.target)
		}
		if row.Percent = int(part.read * 100 / max(part.size, 1)); !yield(row.RawRow, nil) {
			return errStop
		}
		return nil
	})
}

// rowReader fills one row.
type rowReader struct {
	linkfile.RawRow
	part *partReader
	book *workbook
	// next is the column of a cell that names none.
	next, bytes int
}

func (r *rowReader) readCell(token xml.Token) error {
	cell, ok := token.(xml.StartElement)
	if !ok || cell.Name.Local != "c" {
		return nil
	}
	column, _, ok := parseReference(attribute(cell, "r"))
	if !ok {
		column = r.next
	}
	if r.next = column + 1; column >= linkfile.MaxCells {
		return errDamaged
	}
	value, formula, err := r.readContent()
	if err != nil {
		return err
	}
	if attribute(cell, "t") == "s" && value != "" {
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil {
			return errDamaged
		}
		if value, err = r.book.strings.get(index); err != nil {
			return err
		}
	}
	if match := hyperlinkFormula.FindStringSubmatch(formula); match != nil {
		r.link(column, strings.ReplaceAll(match[1], `""`, `"`))
		if value == "" { // no spreadsheet has calculated the formula yet
			value = r.Hyperlinks[column]
		}
	}
	if date := r.book.dateOf(cell, value); date != "" {
		if r.Dates == nil {
			r.Dates = map[int]string{}
		}
		r.Dates[column] = date
	}
	// Many cells can name one long shared text.
	if r.bytes += len(value); r.bytes > linkfile.MaxRowBytes {
		return errTooLong
	}
	if value != "" {
		r.Cells = append(r.Cells, make([]string, max(column+1-len(r.Cells), 0))...)
		r.Cells[column] = value
	}
	return nil
}

func (r *rowReader) readContent() (value, formula string, err error) {
	err = r.part.inside(func(token xml.Token) (err error) {
		element, _ := token.(xml.StartElement) // any other token has no name
		switch element.Name.Local {
		case "v", "is":
			value, err = r.part.text()
		case "f":
			formula, err = r.part.text()
		}
		return err
	})
	return value, formula, err
}

func (r *rowReader) link(column int, target string) {
	if r.Hyperlinks == nil {
		r.Hyperlinks = map[int]string{}
	}
	r.Hyperlinks[column] = target
}

// parseReference reads a cell's name, such as B3, as a column from 0 and a row from 1.
func parseReference(name string) (column, row int, ok bool) {
	const maxLetters = 3
	digits := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	letters := name[:len(name)-len(digits)]
	row, err := strconv.Atoi(digits)
	if err != nil || letters == "" || len(letters) > maxLetters {
		return 0, 0, false
	}
	for _, letter := range letters {
		column = column*26 + int(letter-'A') + 1
	}
	return column - 1, row, true
}
