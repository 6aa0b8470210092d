package linkfile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"strings"
)

const (
	// noSeparator reads each line as one cell, so that a comma in a plain list of URLs stays in its URL.
	noSeparator = '\x1f'
	// maxCells is the width of an Excel sheet.
	maxCells = 16384
)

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
		if separator != '\t' && found.mayCutURLs() {
			found.refusal = unreadable(`the %q in each line could be part of its URL or start a column; write "URL" above a plain list, or a name above each column`, separator)
		}
		if found.beats(best) {
			best = found
		}
	}
	if best.single {
		found, err := findGrid(csvRows(file, noSeparator))
		if err != nil {
			return source{}, err
		}
		best = found
	}
	best.ragged = true
	return best.source()
}

func csvRows(file File, separator rune) rows {
	return func(yield func(row, error) bool) {
		content := textOf(file)
		parser := csvParser{lines: newLineReader(content), separator: separator, buffer: bufio.NewReader(nil)}
		for number := 1; ; number++ {
			line, ok := parser.lines.next()
			if !ok {
				if err := parser.lines.err(number); err != nil {
					yield(row{}, err)
				}
				return
			}
			cells, flaw := parser.cells(line)
			if (flaw != nil || !blank(cells)) && !yield(row{number: number, percent: content.percent(), cells: cells, flaw: flaw}, nil) {
				return
			}
		}
	}
}

// csvParser gives encoding/csv one row at a time. Given the whole file, it would let one stray quote
// swallow the rows after it, and would not count empty rows.
type csvParser struct {
	lines     *lineReader
	separator rune
	buffer    *bufio.Reader
}

func (p *csvParser) cells(line string) ([]string, error) {
	if strings.Count(line, string(p.separator)) >= maxCells {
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
		return p.multiLine(line)
	}
	return nil, errQuote
}

// multiLine reads a row with a line break in a cell. If no later line closes the cell, the row fails alone.
func (p *csvParser) multiLine(first string) ([]string, error) {
	const maxLines = 1000
	lines, size := []string{first}, len(first)
	for len(lines) < maxLines && size < maxRowBytes {
		line, ok := p.lines.peek(len(lines) - 1)
		if !ok {
			break
		}
		lines, size = append(lines, line), size+len(line)
		if leavesQuoteOpen(line) {
			cells, err := p.parse(strings.Join(lines, "\n"), false)
			if err != nil {
				break
			}
			p.lines.skip(len(lines) - 1)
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
