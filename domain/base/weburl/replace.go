package weburl

import (
	"slices"
	"strings"
)

// SetQuery is AddQuery for pairs that win: the URL's own pairs of the same names are taken out first.
func SetQuery(cleaned, query string) string {
	address, fragment, hasFragment := strings.Cut(cleaned, "#")
	if path, present, hasQuery := strings.Cut(address, "?"); hasQuery {
		address = path + "?" + WithoutNames(present, pairNames(query)...)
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

func pairNames(query string) []string {
	names := strings.Split(query, "&")
	for i, pair := range names {
		names[i] = pairName(pair)
	}
	return names
}
