package linkfile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
)

// noSeparator reads each line as one cell, so that a comma in a plain list of URLs stays in its URL.
const noSeparator = '\x1f'

var (
	errQuote   = errors.New(`has a quote that is not closed; write a quote inside a cell as ""`)
	errTooWide = errors.New("has more cells than a spreadsheet can")
)

// openCSV tries each separator, and keeps the one that gives the best header.
func openCSV(file File) (source, error) {
	var best grid
	for _, separator := range []rune{',', ';', '\t', '|'} {
		found, err := findGrid(csvRows(file, separator))
		if err != nil {
			return source{}, err
		}
		if len(found.head) == 0 {
			continue
		}
		if separator != '\t' && found.mayCutURLs() {
			found.refusal = unreadable(`the %q in each line could be part of its URL or start a column; `+
				`write "URL" above a plain list, or a name above each column`, separator)
		}
		if best.head == nil || found.betterThan(best) {
			best = found
		}
	}
	if best.head == nil {
		return source{}, unreadable("the file is empty")
	}
	if best.single {
		var err error
		if best, err = findGrid(csvRows(file, noSeparator)); err != nil {
			return source{}, err
		}
	}
	if best.firstRowMayBeCut() {
		best.names = best.names[:len(best.names)-best.unnamed]
	}
	best.maxCells = best.maxValidCells()
	return best.source()
}

// firstRowMayBeCut reports whether the cells that the header has no name for may come from a separator in a URL.
func (g grid) firstRowMayBeCut() bool {
	data := g.headData()
	if g.unnamed == 0 || len(data) == 0 {
		return false
	}
	cells := data[0].Cells
	next := slices.IndexFunc(cells, isAddress) + 1
	return next > 0 && next < len(cells) && next <= len(g.names)-g.unnamed &&
		cells[next] != "" && !strings.Contains(cells[next], " ")
}

// maxValidCells returns how many cells a correctly split row can have. It is the header's
// number, unless the program that wrote the file ends every row with a separator.
func (g grid) maxValidCells() int {
	data := g.headData()
	if len(data) < 2 || slices.ContainsFunc(data, func(r RawRow) bool { return len(r.Cells) != len(data[0].Cells) }) {
		return len(g.names)
	}
	// If every URL has a query, each may have been cut at a separator in it.
	if !slices.ContainsFunc(data, func(r RawRow) bool { return !strings.Contains(strings.Join(r.Cells, ""), "?") }) {
		return len(g.names)
	}
	return max(len(g.names), len(data[0].Cells))
}

// mayCutURLs reports whether nothing, neither a name nor a space, sets the later cells apart from a URL in the first.
func (g grid) mayCutURLs() bool {
	if g.names == nil || g.single || g.known > 0 || !blank(g.names[1:]) {
		return false
	}
	data := g.headData()
	return slices.ContainsFunc(data, func(r RawRow) bool { return !blank(r.Cells[1:]) }) &&
		!slices.ContainsFunc(data, func(r RawRow) bool {
			return !isWebURL(r.Cells[0]) || slices.ContainsFunc(r.Cells[1:], isWebURL) ||
				strings.Contains(strings.TrimSpace(strings.Join(r.Cells, "")), " ")
		})
}

func csvRows(file File, separator rune) rows {
	parser := &csvParser{separator: separator, buffer: bufio.NewReader(nil)}
	return lineRows(file, parser.cells)
}

// csvParser gives encoding/csv one row at a time. Given the whole file, it would let one stray quote
// swallow the rows after it, and would not count empty rows.
type csvParser struct {
	separator rune
	buffer    *bufio.Reader
}

func (p *csvParser) cells(line string, rest *lineReader) ([]string, error) {
	if strings.Count(line, string(p.separator)) >= MaxCells {
		return nil, errTooWide
	}
	if !strings.Contains(line, `"`) {
		return strings.Split(line, string(p.separator)), nil
	}
	cells, err := p.parse(line, false)
	switch {
	case err == nil:
		return cells, nil
	case errors.Is(err, csv.ErrBareQuote):
		return p.parse(line, true)
	case leavesQuoteOpen(line):
		return p.multiLine(line, rest)
	}
	return nil, errQuote
}

// multiLine reads a row with a line break in a cell. If no later line closes the cell, the row fails alone.
func (p *csvParser) multiLine(first string, rest *lineReader) ([]string, error) {
	const maxLines = 1000
	lines, size := []string{first}, len(first)
	for len(lines) < maxLines && size < MaxRowBytes {
		line, ok := rest.peek(len(lines) - 1)
		if !ok {
			break
		}
		lines, size = append(lines, line), size+len(line)
		if leavesQuoteOpen(line) {
			cells, err := p.parse(strings.Join(lines, "\n"), false)
			if err != nil {
				break
			}
			rest.skip(len(lines) - 1)
			return cells, nil
		}
	}
	return nil, errQuote
}

func leavesQuoteOpen(line string) bool {
	return strings.Count(line, `"`)%2 == 1
}

func (p *csvParser) parse(record string, lazyQuotes bool) ([]string, error) {
	p.buffer.Reset(strings.NewReader(record))
	reader := csv.NewReader(p.buffer)
	// Trimming would take an empty cell's tab for space.
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = p.separator, lazyQuotes, p.separator != '\t'
	return reader.Read()
}
