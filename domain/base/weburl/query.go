package weburl

import (
	"net/url"
	"slices"
	"strings"
)

// AddQuery appends the pairs of query to a cleaned URL, before its fragment.
// A name that the URL already has is skipped, as is a pair with no name, and no byte of the URL is rewritten.
func AddQuery(cleaned, query string) string {
	if query == "" {
		return cleaned
	}
	address, fragment, hasFragment := strings.Cut(cleaned, "#")
	_, present, hasQuery := strings.Cut(address, "?")
	taken := map[string]bool{"": true}
	for pair := range strings.SplitSeq(present, "&") {
		taken[pairName(pair)] = true
	}

	var added []string
	for pair := range strings.SplitSeq(query, "&") {
		pair = strings.ReplaceAll(escape(pair), "#", "%23")
		if !taken[pairName(pair)] {
			added = append(added, pair)
		}
	}
	if len(added) == 0 {
		return cleaned
	}

	switch {
	case !hasQuery:
		address += "?"
	case present != "" && !strings.HasSuffix(present, "&"):
		address += "&"
	}
	address += strings.Join(added, "&")
	if hasFragment {
		address += "#" + fragment
	}
	return address
}

// Escape encodes a query value with %20 for a space, since Android and many apps do not read + as one.
func Escape(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

// pairName decodes the name, or a visitor could override the owner's ref by sending r%65f.
func pairName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	if decoded, err := url.QueryUnescape(name); err == nil {
		return decoded
	}
	return name
}

// SetQuery is AddQuery for pairs that win: the URL's own pairs of the same names are taken out first.
func SetQuery(cleaned, query string) string {
	address, fragment, hasFragment := strings.Cut(cleaned, "#")
	if path, present, hasQuery := strings.Cut(address, "?"); hasQuery {
		var names []string
		for pair := range strings.SplitSeq(query, "&") {
			names = append(names, pairName(pair))
		}
		address = path + "?" + WithoutNames(present, names...)
	}
	if hasFragment {
		address += "#" + fragment
	}
	return AddQuery(address, query)
}

// WithoutNames returns a raw query less the pairs with these names. The others stay byte for byte.
func WithoutNames(query string, names ...string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		return pair != "" && slices.Contains(names, pairName(pair))
	}), "&")
}
