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
	head []RawRow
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
		if slices.ContainsFunc(candidate.Cells, isWebURL) || !slices.ContainsFunc(candidate.Cells, isDestinationName) {
			continue
		}
		if known := countKnown(candidate.Cells); known > best.known {
			best.names, best.header, best.known = candidate.Cells, candidate.Number, known
		}
	}
	if best.names == nil {
		best.findByURLs()
	}
	plainList := slices.ContainsFunc(head, func(r RawRow) bool { return len(r.Cells) == 1 && isWebURL(r.Cells[0]) })
	best.single = len(best.names) == 1 || best.names != nil && blank(best.names) && plainList
	return best, nil
}

// findByURLs takes a table whose column of URLs has a name of its own, or none.
func (g *grid) findByURLs() {
	first := slices.IndexFunc(g.head, func(r RawRow) bool {
		return slices.ContainsFunc(slices.AppendSeq(slices.Clone(r.Cells), maps.Values(r.Hyperlinks)), isAddress)
	})
	if first < 0 {
		return
	}
	g.names = make([]string, len(g.head[first].Cells))
	// A row with a bare host is data too.
	for first > 0 && slices.ContainsFunc(g.head[first-1].Cells, isBareURL) {
		first--
	}
	if first == 0 {
		return
	}
	above := g.head[first-1]
	g.header = above.Number
	// A title fills only the first cell.
	if len(above.Cells) > 0 && (len(g.names) == 1 || !blank(above.Cells[1:])) {
		g.names = slices.Concat(above.Cells, g.names[min(len(above.Cells), len(g.names)):])
		g.known, g.unnamed = countKnown(g.names), len(g.names)-len(above.Cells)
	}
}

// headData returns the first rows below the header that could be cut into cells.
func (g grid) headData() []RawRow {
	return slices.DeleteFunc(slices.Clone(g.head), func(r RawRow) bool { return r.Number <= g.header || r.err != nil })
}

// betterThan prefers a table with URLs in it, then one with more known names, then one of several columns.
func (g grid) betterThan(other grid) bool {
	switch {
	case g.names == nil || other.names == nil:
		return g.names != nil
	case g.known != other.known:
		return g.known > other.known
	}
	return !g.single && other.single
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
func (g grid) data(yield func(RawRow, error) bool) {
	for r, err := range g.rows {
		if err == nil && r.Number <= g.header {
			continue
		}
		if g.maxCells > 0 && len(r.Cells) > len(g.names) && (len(r.Cells) > g.maxCells || !blank(r.Cells[len(g.names):])) {
			r.err = errExtraCells
		}
		for i, cell := range r.Cells {
			r.Cells[i] = table.Unguard(strings.TrimSpace(cell))
		}
		if !yield(r, err) {
			return
		}
	}
}
