package preview

import (
	"cmp"
	"html"
	"slices"
	"strings"
)

// Meta is a <meta> tag. Exactly one of Name and Property is set.
type Meta struct {
	Name     string
	Property string
	Content  string
}

// Icon is a <link> tag to an icon at an http or https URL. Type and Sizes may be empty.
type Icon struct {
	Rel   string
	Href  string
	Type  string
	Sizes string
}

// head holds the tags of a page that are safe to repeat.
type head struct {
	title string
	metas []Meta
	icons []Icon
}

// newMeta puts key in the attribute where its readers look: Open Graph in property, the rest in name.
func newMeta(key, content string) Meta {
	if strings.HasPrefix(key, "og:") {
		return Meta{Property: key, Content: content}
	}
	return Meta{Name: key, Content: content}
}

func (m Meta) key() string {
	return strings.ToLower(cmp.Or(m.Property, m.Name))
}

// content returns the content of the first of keys that h has.
func (h head) content(keys ...string) string {
	for _, key := range keys {
		if i := slices.IndexFunc(h.metas, func(m Meta) bool { return m.key() == key }); i >= 0 {
			return h.metas[i].Content
		}
	}
	return ""
}

// String writes the canonical form, one tag to a line.
func (h head) String() string {
	var lines []string
	if h.title != "" {
		lines = append(lines, "<title>"+html.EscapeString(h.title)+"</title>")
	}
	for _, meta := range h.metas {
		lines = append(lines, meta.markup())
	}
	for _, icon := range h.icons {
		lines = append(lines, icon.markup())
	}
	return strings.Join(lines, "\n")
}

func (m Meta) markup() string {
	return "<meta" + attribute("name", m.Name) + attribute("property", m.Property) + attribute("content", m.Content) + ">"
}

func (i Icon) markup() string {
	return "<link" + attribute("rel", i.Rel) + attribute("href", i.Href) + attribute("type", i.Type) + attribute("sizes", i.Sizes) + ">"
}

func attribute(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + `="` + html.EscapeString(value) + `"`
}
