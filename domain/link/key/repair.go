package key

import (
	"net/url"
	"strings"
	"unicode"
)

// Repair undoes what copying and tracking tools do to a short link. It is for a decoded path that names no link.
// It removes spaces at the ends and invisible characters, and cuts off parameters that were appended with &
// or with an encoded ?. Those come back as an encoded query.
//
// Fold cannot do this, since its results are stored.
func Repair(path string) (repaired, query string) {
	path = strings.Map(func(r rune) rune {
		if (unicode.Is(unicode.Cf, r) || unicode.IsControl(r)) && !joinsEmoji(r) {
			return -1
		}
		return r
	}, path)
	if equals := strings.IndexByte(path, '='); equals >= 0 {
		if start := strings.LastIndexAny(path[:equals], "&?"); start >= 0 {
			path, query = path[:start], encodeParameters(path[start+1:])
		}
	}
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Join_Control, r) }
	path = strings.TrimLeftFunc(path, isBlank)
	return strings.TrimRightFunc(path, func(r rune) bool {
		return isBlank(r) || r == '&' || strings.ContainsRune(trailingPunctuation, r)
	}), query
}

func encodeParameters(decoded string) string {
	pairs := strings.FieldsFunc(decoded, func(r rune) bool { return r == '&' })
	for i, pair := range pairs {
		// HTML writes & as &amp;, which some mail programs leave in.
		name, value, _ := strings.Cut(strings.TrimPrefix(pair, "amp;"), "=")
		// Decoding a path leaves a plus as it is, so it still means what its sender meant.
		pairs[i] = strings.NewReplacer("+", "%20", "%2B", "+").Replace(url.QueryEscape(name) + "=" + url.QueryEscape(value))
	}
	return strings.Join(pairs, "&")
}
