package linkfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"signpost/domain/base/table"
	"signpost/domain/link"
)

// ExportColumns returns a link's fields in a CSV file, under their JSON names. A nested field is a cell of JSON.
func ExportColumns() []table.Column[link.Link] {
	columns := []table.Column[link.Link]{
		{Name: "shortUrl", Cell: func(l *link.Link) string { return l.ShortURL }},
		{Name: "url", Cell: func(l *link.Link) string { return l.URL }},
		{Name: "title", Cell: func(l *link.Link) string { return l.Title }},
		{Name: "tags", Cell: tagsCell},
		{Name: "clicks", Cell: func(l *link.Link) string { return strconv.FormatInt(l.Clicks, 10) }},
		{Name: "createdAt", Cell: func(l *link.Link) string { return l.CreatedAt.Format(time.RFC3339Nano) }},
		{Name: "updatedAt", Cell: func(l *link.Link) string { return l.UpdatedAt.Format(time.RFC3339Nano) }},
		{Name: "id", Cell: func(l *link.Link) string { return l.ID.String() }},
		{Name: "domain", Cell: func(l *link.Link) string { return l.Domain }},
		{Name: "key", Cell: func(l *link.Link) string { return l.Key }},
		{Name: "hasPassword", Cell: func(l *link.Link) string { return strconv.FormatBool(l.HasPassword) }},
		{Name: "disabled", Cell: func(l *link.Link) string { return strconv.FormatBool(l.Disabled) }},
	}
	for _, s := range settings {
		if !slices.ContainsFunc(columns, func(column table.Column[link.Link]) bool { return column.Name == string(s.name) }) {
			columns = append(columns, table.Column[link.Link]{Name: string(s.name), Cell: func(l *link.Link) string { return s.format(&l.Spec) }})
		}
	}
	return append(columns, table.Column[link.Link]{Name: string(fieldClicksSpent), Cell: func(l *link.Link) string {
		if l.ClicksSpent == 0 {
			return ""
		}
		return strconv.FormatInt(l.ClicksSpent, 10)
	}})
}

// tagsCell is a plain list, unless a tag holds a mark that would cut it in two on the way back.
func tagsCell(l *link.Link) string {
	plain := strings.Join(l.Tags, ", ")
	if back, err := parseTags(plain); err == nil && slices.Equal(back, l.Tags) {
		return plain
	}
	return settingNamed(fieldTags).format(&l.Spec)
}
