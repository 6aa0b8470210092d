package linkfile

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"signpost/domain/base/plaintext"
)

const (
	maxColumnsShown = 100
	samplesShown    = 3
	// maxSampleBytes is enough to tell what a cell is, and bounds what a wide file keeps in memory.
	maxSampleBytes = 200
	maxColumns     = 1000
)

// Column is a column of the file, and what it is read as.
type Column struct {
	Name      string   `json:"name"`
	Field     Field    `json:"field,omitempty" doc:"Left out for a column that is not imported."`
	LooksLike Field    `json:"looksLike,omitempty" doc:"The column is unread, but may hold this field. Nothing is imported until the parameter column says what it is."`
	Samples   []string `json:"samples,omitempty" doc:"Its first cells that are not empty. Left out for passwords and IP addresses."`
}

// column is what one pass over the file has shown of a column.
type column struct {
	index int
	// name is unique in the file. simple is empty for a column with no heading.
	name, simple string
	// samples are its first cells that are not empty, and urls the same with hyperlinks in place of labels.
	samples, urls []string
	// sampleRows numbers the rows that the samples are from.
	sampleRows []int
	// anySet and anyUnset say whether any cell of the whole file is other than false, and other than true.
	anySet, anyUnset bool

	field, looksLike Field
	// chosen is set where the field is the user's choice.
	chosen bool
}

type columns []*column

// scanColumns reads the whole file, since a column that matters may be empty in its first thousand rows.
func scanColumns(ctx context.Context, from source) (all columns, err error) {
	for r, err := range from.rows {
		if err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range r.Cells {
			if cell := r.cell(i); cell != "" && r.err == nil {
				if i >= maxColumns {
					return nil, unreadable("row %d has more than %d columns", r.Number, maxColumns)
				}
				all = all.widened(i + 1)
				all[i].observe(r, cell)
			}
		}
	}
	names := from.names()
	all = all.widened(min(len(names), maxColumns))
	taken, wrapper := map[string]bool{}, wrapperOf(names)
	for i, c := range all {
		if i < len(names) {
			c.name, c.simple = plaintext.Excerpt(strings.TrimSpace(names[i])), simpleName(strings.TrimPrefix(names[i], wrapper))
		}
		if c.name == "" || taken[c.name] {
			c.name = strings.TrimSpace(c.name + " " + positionName(i))
		}
		taken[c.name] = true
	}
	return all, nil
}

// wrapperOf returns "fields." where the destination is called fields.url, and no column is plainly one.
func wrapperOf(names []string) string {
	if slices.ContainsFunc(names, isDestinationName) {
		return ""
	}
	for _, name := range names {
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 && isDestinationName(name[dot:]) {
			return name[:dot+1]
		}
	}
	return ""
}

func (all columns) widened(width int) columns {
	for len(all) < width {
		all = append(all, &column{index: len(all)})
	}
	return all
}

func (c *column) observe(r RawRow, cell string) {
	if len(c.samples) < headRows {
		c.samples, c.urls = append(c.samples, sampleOf(cell)), append(c.urls, sampleOf(r.url(c.index)))
		c.sampleRows = append(c.sampleRows, r.Number)
	}
	if len(c.samples) < headRows || !c.anySet || !c.anyUnset {
		const longestFlag = 12
		set, err := parseFlag(cell[:min(len(cell), longestFlag)])
		c.anySet, c.anyUnset = c.anySet || (set || err != nil) && !meansNever(cell), c.anyUnset || !set
	}
}

func sampleOf(cell string) string {
	return strings.Clone(strings.ToValidUTF8(cell[:min(len(cell), maxSampleBytes)], ""))
}

// holds reports whether the column has cells, and most of them fit.
func (c *column) holds(fit func(string) bool) bool {
	return len(c.samples) > 0 && mostly(c.samples, fit)
}

func (c *column) holdsURLs() bool {
	return len(c.urls) > 0 && mostly(c.urls, isAddress)
}

func (c *column) hasURL() bool {
	return slices.ContainsFunc(c.urls, isAddress)
}

// with returns the first column that is read as a field, or nil.
func (all columns) with(f Field) *column {
	return all.first(func(c *column) bool { return c.field == f })
}

func (all columns) first(matches func(*column) bool) *column {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

func (all columns) where(matches func(*column) bool) columns {
	return slices.DeleteFunc(slices.Clone(all), func(c *column) bool { return !matches(c) })
}

// unread returns the columns that have no field, and that the user has not ignored.
func (all columns) unread() columns {
	return all.where(func(c *column) bool { return c.field == "" })
}

// named returns the columns that have one of the simplified names, in the order of the names.
func (all columns) named(names ...string) (found columns) {
	for _, name := range names {
		found = append(found, all.where(func(c *column) bool { return c.simple == name })...)
	}
	return found
}

func (all columns) has(names ...string) bool {
	return len(all.named(names...)) > 0
}

// isPrivate reports whether the cells must stay out of a report, which is kept and which every member can read.
func (c *column) isPrivate() bool {
	isIP := func(cell string) bool { _, err := netip.ParseAddr(cell); return err == nil }
	return c.field == fieldPassword || c.field == fieldSecretPath || c.field == "webhookUrl" ||
		c.guard() == fieldPassword || slices.ContainsFunc(c.samples, isIP)
}

// report leaves out the columns with neither a name nor a cell.
func (all columns) report() (shown []Column) {
	for _, c := range all {
		column := Column{Name: c.name, Field: c.field, LooksLike: c.looksLike}
		if c.field == Ignore {
			column.Field = ""
		}
		if c.field == "" && c.looksLike == "" && (len(shown) >= maxColumnsShown || c.simple == "" && len(c.samples) == 0) {
			continue
		}
		if !c.isPrivate() {
			for _, sample := range c.samples[:min(len(c.samples), samplesShown)] {
				column.Samples = append(column.Samples, plaintext.Excerpt(plaintext.Storable(sample)))
			}
		}
		shown = append(shown, column)
	}
	return shown
}
