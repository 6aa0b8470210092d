package preview

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"signpost/domain/base/weburl"
)

var (
	keyPattern      = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9:._-]{0,99}$`)
	absolutePattern = regexp.MustCompile(`^(?i:https?:)?//`)
	// The content of these is loaded by whoever reads the tag.
	urlKeyPattern = regexp.MustCompile(`^(og:url|og:(image|video|audio)(:url|:secure_url)?|twitter:(url|image|image:src|player|player:stream)|msapplication-tileimage)$`)

	// These change how a browser treats the page that carries them.
	refusedKeys = []string{"referrer", "refresh", "charset", "content-type", "content-security-policy", "set-cookie"}
	iconRels    = []string{"icon", "shortcut icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon"}
)

// parseHead picks the safe tags out of any markup. With no pageURL, a tag with a relative URL is dropped.
func parseHead(markup string, pageURL *url.URL) head {
	title, tags := scan(markup)
	base := baseOf(tags, pageURL)
	parsed := head{title: title}
	for _, tag := range tags {
		if tag.DataAtom == atom.Meta {
			parsed.metas = append(parsed.metas, metasOf(tag, base)...)
		} else if icon, ok := iconOf(tag, base); ok {
			parsed.icons = append(parsed.icons, icon)
		}
	}
	return parsed
}

// scan returns the title and the meta, link and base tags. It reads past </head>, since pages that
// stream put their tags in the body, and it builds no tree, so deep nesting costs nothing.
func scan(markup string) (title string, tags []html.Token) {
	tokens := html.NewTokenizer(strings.NewReader(markup))
	svgDepth := 0
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		opens := token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken
		switch {
		case token.DataAtom == atom.Svg && token.Type == html.StartTagToken:
			svgDepth++
		case token.DataAtom == atom.Svg && token.Type == html.EndTagToken:
			svgDepth = max(svgDepth-1, 0)
		case !opens:
		case svgDepth > 0:
			// A drawing's <title> is a tooltip, and may close itself.
			tokens.NextIsNotRawText()
		case token.DataAtom == atom.Title && title == "":
			if tokens.Next() == html.TextToken {
				title = oneLine(string(tokens.Text()))
			}
		case token.DataAtom == atom.Meta, token.DataAtom == atom.Link, token.DataAtom == atom.Base:
			tags = append(tags, token)
		}
	}
	return title, tags
}

func baseOf(tags []html.Token, pageURL *url.URL) *url.URL {
	first := slices.IndexFunc(tags, func(tag html.Token) bool { return tag.DataAtom == atom.Base && valueOf(tag, "href") != "" })
	if pageURL == nil || first < 0 {
		return pageURL
	}
	base, err := pageURL.Parse(valueOf(tags[first], "href"))
	if err != nil || !weburl.IsWeb(base.String()) {
		return pageURL
	}
	return base
}

// metasOf returns two metas for a tag that has both a name and a property.
func metasOf(tag html.Token, base *url.URL) []Meta {
	if valueOf(tag, "http-equiv") != "" {
		return nil
	}
	var metas []Meta
	for _, meta := range []Meta{{Name: valueOf(tag, "name")}, {Property: valueOf(tag, "property")}} {
		key := meta.key()
		if !keyPattern.MatchString(meta.Name+meta.Property) || slices.Contains(refusedKeys, key) {
			continue
		}
		meta.Content = valueOf(tag, "content")
		if urlKeyPattern.MatchString(key) {
			meta.Content = resolve(meta.Content, base)
		}
		if strings.HasPrefix(key, "og:") || strings.HasPrefix(key, "twitter:") {
			meta = newMeta(key, meta.Content)
		}
		if meta.Content != "" && !slices.Contains(metas, meta) {
			metas = append(metas, meta)
		}
	}
	return metas
}

func iconOf(tag html.Token, base *url.URL) (Icon, bool) {
	rel := strings.ToLower(valueOf(tag, "rel"))
	if rel == "alternate icon" || rel == "icon shortcut" {
		rel = "icon"
	}
	if tag.DataAtom != atom.Link || !slices.Contains(iconRels, rel) {
		return Icon{}, false
	}
	icon := Icon{Rel: rel, Href: resolve(valueOf(tag, "href"), base), Type: valueOf(tag, "type"), Sizes: valueOf(tag, "sizes")}
	return icon, icon.Href != ""
}

// resolve returns reference as an http or https URL, or "". An absolute URL is not re-encoded, since it may be signed.
func resolve(reference string, base *url.URL) string {
	if !absolutePattern.MatchString(reference) {
		if base == nil || reference == "" {
			return ""
		}
		resolved, err := base.Parse(reference)
		if err != nil || resolved.Host == "" {
			return ""
		}
		reference = resolved.String()
	} else if base != nil && strings.HasPrefix(reference, "//") {
		reference = base.Scheme + ":" + reference
	}
	cleaned, err := weburl.CleanWeb(reference)
	if err != nil {
		return ""
	}
	return cleaned
}

func valueOf(tag html.Token, name string) string {
	for _, attr := range tag.Attr {
		if attr.Key == name {
			return oneLine(attr.Val)
		}
	}
	return ""
}

// oneLine turns each run of spaces and control characters into one space. Wide and no-break spaces are text, and stay.
func oneLine(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool { return r == ' ' || unicode.IsControl(r) })
	return strings.Join(words, " ")
}
