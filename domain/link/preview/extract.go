package preview

import (
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/base/plaintext"
)

// MaxFetchedHeadBytes bounds what is stored of a destination's head.
const MaxFetchedHeadBytes = 16 << 10

// These tags concern the destination's own site or session. App Links tags (al:) would bypass the short link.
var siteKeyPattern = regexp.MustCompile(`^(viewport|robots|googlebot|al:.*)$|csrf|verif|nonce`)

// How much a tag adds to a preview, most first.
const (
	essential = iota
	social
	decorative
	incidental
)

// Extract returns the safe tags of a page in canonical form, with URLs made absolute.
// The caller bounds the page's size. Only a failure to read is an error.
func Extract(utf8Page io.Reader, pageURL *url.URL) (head string, err error) {
	markup, err := io.ReadAll(utf8Page)
	if err != nil {
		return "", fmt.Errorf("read the page: %w", err)
	}
	page := parseHead(string(markup), pageURL)
	page.title = plaintext.Truncate(page.title, MaxTitleChars)
	page.metas = slices.DeleteFunc(page.metas, func(m Meta) bool { return siteKeyPattern.MatchString(m.key()) })
	for i, meta := range page.metas {
		if !urlKeyPattern.MatchString(meta.key()) {
			page.metas[i].Content = plaintext.Truncate(meta.Content, MaxDescriptionChars)
		}
	}
	return page.truncated(MaxFetchedHeadBytes).String(), nil
}

// truncated keeps the most useful tags that fit. They stay in order, since og:image:width describes the og:image before it.
func (h head) truncated(maxBytes int) head {
	kept := head{title: h.title}
	room := maxBytes - len(kept.String())
	take := func(markup string) bool {
		size := len(markup) + len("\n")
		if size > room {
			return false
		}
		room -= size
		return true
	}

	priority := priorities(h.metas)
	taken := make([]bool, len(h.metas))
	for level := essential; level <= incidental; level++ {
		for i, meta := range h.metas {
			taken[i] = taken[i] || priority[i] == level && take(meta.markup())
		}
		for _, icon := range h.icons {
			if level == decorative && take(icon.markup()) {
				kept.icons = append(kept.icons, icon)
			}
		}
	}
	for i, meta := range h.metas {
		if taken[i] {
			kept.metas = append(kept.metas, meta)
		}
	}
	return kept
}

func priorities(metas []Meta) []int {
	priority := make([]int, len(metas))
	seen := map[string]bool{}
	for i, meta := range metas {
		key := meta.key()
		switch {
		case seen[key]:
			priority[i] = incidental
		case slices.Contains(titleKeys, key), slices.Contains(descriptionKeys, key), slices.Contains(imageKeys, key):
			priority[i] = essential
		case strings.HasPrefix(key, "og:"), strings.HasPrefix(key, "twitter:"):
			priority[i] = social
		default:
			priority[i] = incidental
		}
		seen[key] = true
	}
	return priority
}
