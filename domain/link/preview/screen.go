package preview

import (
	"slices"
	"strings"
)

// WithoutURLs returns p without the image and the head tags whose URL is blocked.
func (p Preview) WithoutURLs(blocked func(url string) bool) Preview {
	if blocked(p.Image) {
		p.Image = ""
	}
	p.HeadHTML = HeadWithoutURLs(p.HeadHTML, blocked)
	return p
}

// HeadWithoutURLs returns a head without the tags whose URL is blocked.
func HeadWithoutURLs(markup string, blocked func(url string) bool) string {
	if !strings.Contains(markup, "//") {
		return markup
	}
	all := parseHead(markup, nil)
	kept := head{title: all.title, icons: slices.DeleteFunc(all.icons, func(i Icon) bool { return blocked(i.Href) })}
	dropped := map[string]bool{}
	for _, meta := range all.metas {
		key, url := meta.key(), resolve(meta.Content, nil)
		// A tag such as og:image:alt goes with the og:image before it, or it would describe another picture.
		parent := key[:max(strings.LastIndexByte(key, ':'), 0)]
		if dropped[key] = dropped[parent] || url != "" && blocked(url); !dropped[key] {
			kept.metas = append(kept.metas, meta)
		}
	}
	return kept.String()
}
