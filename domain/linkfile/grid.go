package linkfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"signpost/domain/plaintext"
	"signpost/domain/table"
)

// headRows is how far down a header is looked for, and how many rows show what the columns hold.
const headRows = 50

var errExtraCells = errors.New("has more cells than the header; put quotes around a cell that holds the separator")

// grid is one way to read a file as a table: a sheet, or a CSV file with one separator.
type grid struct {
	rows rows
	head []row
	// layout is nil where no column of URLs was found, and refusal then says why.
	layout  *layout
	refusal error
	// header is the number of the last row above the data.
	header int
	// named counts the columns that were recognised by their name.
	named int
	// single is set where the table is one column wide.
	single bool
	// ragged is set where a row that is wider than the header has been cut in the wrong places.
	ragged bool
}

// findGrid looks for the header among the first rows, since titles and notes may stand above it.
func findGrid(all rows) (grid, error) {
	head, err := firstRows(all, headRows)
	if len(head) == 0 && err != nil {
		return grid{}, err
	}
	best := grid{rows: all, head: head}
	for i, candidate := range head {
		if slices.ContainsFunc(candidate.cells, isWebURL) {
			continue
		}
		found := recognise(candidate.cells, head[i+1:])
		if found.has(fieldURL) && found.named() > best.named {
			best.layout, best.header, best.named = found, candidate.number, found.named()
		}
	}
	if best.layout == nil {
		best.findURLs(head)
	}
	best.single = best.layout != nil && len(best.layout.names) == 1 || best.header == 0 && best.layout != nil && onlyURLs(head)
	return best, nil
}

// onlyURLs reports whether the rows are a plain list of URLs, of which some may hold the separator.
func onlyURLs(head []row) bool {
	return slices.ContainsFunc(head, func(r row) bool { return len(r.cells) == 1 && isWebURL(r.cells[0]) })
}

// mayCutURLs reports whether nothing, neither a name nor a space, sets the later cells apart from a URL in the first.
func (g grid) mayCutURLs() bool {
	if g.layout == nil || g.single || g.named > 0 || g.layout.fields[0] != fieldURL || g.layout.width() > 1 {
		return false
	}
	data := slices.DeleteFunc(slices.Clone(g.head), func(r row) bool { return r.number <= g.header || r.flaw != nil })
	return slices.ContainsFunc(data, func(r row) bool { return !blank(r.cells[1:]) }) &&
		!slices.ContainsFunc(data, func(r row) bool { return strings.Contains(strings.TrimSpace(strings.Join(r.cells, "")), " ") })
}

// findURLs takes a table whose column of URLs has a name of its own, or none.
func (g *grid) findURLs(head []row) {
	first := slices.IndexFunc(head, func(r row) bool { return slices.ContainsFunc(r.cells, isWebURL) })
	if first < 0 {
		return
	}
	names, header := make([]string, len(head[first].cells)), 0
	// A row with an address that lacks its scheme is data too.
	for first > 0 && slices.ContainsFunc(head[first-1].cells, isBareURL) {
		first--
	}
	if first > 0 {
		// The row above may be a title, which is narrower than the table.
		above := head[first-1]
		names, header = slices.Concat(above.cells, names[min(len(above.cells), len(names)):]), above.number
	}
	found := recognise(names, head[first:])
	var candidates []int
	for i := range names {
		if found.fields[i] == "" && slices.ContainsFunc(valuesOf(head[first:], i), isWebURL) {
			candidates = append(candidates, i)
		}
	}
	switch {
	case len(candidates) == 1:
		g.named = found.named()
		found.fields[candidates[0]] = fieldURL
		g.layout, g.header = found, header
	case len(candidates) > 1:
		g.refusal = unreadable(`columns %d and %d both hold URLs; write "URL" above the one that the links should lead to`, candidates[0]+1, candidates[1]+1)
	}
}

// beats prefers a table with URLs in it, then one with more known names, then one of several columns.
func (g grid) beats(other grid) bool {
	return slices.Compare(g.merits(), other.merits()) > 0
}

func (g grid) merits() []int {
	switch {
	case g.layout == nil && g.refusal == nil:
		return nil
	case g.single:
		return []int{g.named, 0}
	}
	return []int{g.named, 1}
}

func (g grid) source() (source, error) {
	if g.refusal != nil {
		return source{}, g.refusal
	}
	if g.layout == nil {
		return source{}, unreadable(`no column of URLs was found in the first %d rows; write "URL" above the column that the links should lead to, or, if the file is JSON, remove what stands before its first [ or {`, headRows)
	}
	columns := g.layout.columns()
	return source{rows: g.data, columns: columns, notes: ignoredNotes(columns)}, nil
}

// data yields the rows below the header.
func (g grid) data(yield func(row, error) bool) {
	for r, err := range g.rows {
		if err == nil && r.number <= g.header {
			continue
		}
		if width := len(g.layout.names); g.ragged && len(r.cells) > width && !blank(r.cells[width:]) {
			r.flaw = errExtraCells
		}
		for i, cell := range r.cells {
			r.cells[i] = table.Unguard(strings.TrimSpace(cell))
		}
		if r.layout = g.layout; !yield(r, err) {
			return
		}
	}
}

func isWebURL(cell string) bool {
	cell = strings.ToLower(strings.TrimSpace(cell))
	return strings.HasPrefix(cell, "https://") || strings.HasPrefix(cell, "http://") || strings.HasPrefix(cell, "www.")
}

// isBareURL reports whether a cell is like shop.example/sale.
func isBareURL(cell string) bool {
	cell = strings.TrimSpace(cell)
	host, _, _ := strings.Cut(cell, "/")
	return strings.Contains(strings.Trim(host, "."), ".") && !strings.Contains(cell, " ")
}

func columnName(names []string, index int) string {
	if name := strings.TrimSpace(names[index]); name != "" {
		return plaintext.Excerpt(name)
	}
	return fmt.Sprintf("column %d", index+1)
}
