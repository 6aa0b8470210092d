package linkfile

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"signpost/domain/base/table"
)

// headRows is how far down a header is looked for, and how many cells show what a column holds.
const headRows = 50

var errExtraCells = errors.New("has too many cells, more than the header; put quotes around a cell that holds the separator")

// grid is one way to read a file as a table: a sheet, or a CSV file with one separator.
type grid struct {
	rows rows
	head []row
	// names is nil where neither a header nor a URL was found.
	names   []string
	refusal error
	// header is the number of the last row above the data.
	header int
	// unnamed counts the last of names, for which the first row of data has cells and the header has none.
	unnamed int
	// known counts the names that mean a field.
	known int
	// single is set where the table is one column wide.
	single bool
	// maxCells is set for text, where a row with more has been cut in the wrong places.
	maxCells int
}

// findGrid looks for the header among the first rows, since titles and notes may stand above it.
func findGrid(all rows) (grid, error) {
	head, err := firstRows(all, headRows)
	if err != nil {
		return grid{}, err
	}
	best := grid{rows: all, head: head}
	for _, candidate := range head {
		if slices.ContainsFunc(candidate.cells, isWebURL) || !slices.ContainsFunc(candidate.cells, isDestinationName) {
			continue
		}
		if known := countKnown(candidate.cells); known > best.known {
			best.names, best.header, best.known = candidate.cells, candidate.number, known
		}
	}
	if best.names == nil {
		best.findByURLs()
	}
	plainList := slices.ContainsFunc(head, func(r row) bool { return len(r.cells) == 1 && isWebURL(r.cells[0]) })
	best.single = len(best.names) == 1 || best.names != nil && blank(best.names) && plainList
	return best, nil
}

// findByURLs takes a table whose column of URLs has a name of its own, or none.
func (g *grid) findByURLs() {
	first := slices.IndexFunc(g.head, func(r row) bool {
		return slices.ContainsFunc(slices.AppendSeq(slices.Clone(r.cells), maps.Values(r.hyperlinks)), isAddress)
	})
	if first < 0 {
		return
	}
	g.names = make([]string, len(g.head[first].cells))
	// A row with a bare host is data too.
	for first > 0 && slices.ContainsFunc(g.head[first-1].cells, isBareURL) {
		first--
	}
	if first == 0 {
		return
	}
	above := g.head[first-1]
	g.header = above.number
	// A title fills only the first cell.
	if len(above.cells) > 0 && (len(g.names) == 1 || !blank(above.cells[1:])) {
		g.names = slices.Concat(above.cells, g.names[min(len(above.cells), len(g.names)):])
		g.known, g.unnamed = countKnown(g.names), len(g.names)-len(above.cells)
	}
}

// headData returns the first rows below the header that could be cut into cells.
func (g grid) headData() []row {
	return slices.DeleteFunc(slices.Clone(g.head), func(r row) bool { return r.number <= g.header || r.err != nil })
}

// beats prefers a table with URLs in it, then one with more known names, then one of several columns.
func (g grid) beats(other grid) bool {
	return slices.Compare(g.score(), other.score()) > 0
}

func (g grid) score() []int {
	switch {
	case g.names == nil:
		return nil
	case g.single:
		return []int{g.known, 0}
	}
	return []int{g.known, 1}
}

func (g grid) source() (source, error) {
	if g.refusal != nil {
		return source{}, g.refusal
	}
	if g.names == nil {
		return source{}, unreadable(`no column of URLs was found in the first %d rows; write "URL" above the column that the `+
			`links should lead to, or, if the file is JSON, remove what stands before its first [ or {`, headRows)
	}
	return source{rows: g.data, names: func() []string { return g.names }}, nil
}

// data yields the rows below the header.
func (g grid) data(yield func(row, error) bool) {
	for r, err := range g.rows {
		if err == nil && r.number <= g.header {
			continue
		}
		if g.maxCells > 0 && len(r.cells) > len(g.names) && (len(r.cells) > g.maxCells || !blank(r.cells[len(g.names):])) {
			r.err = errExtraCells
		}
		for i, cell := range r.cells {
			r.cells[i] = table.Unguard(strings.TrimSpace(cell))
		}
		if !yield(r, err) {
			return
		}
	}
}
