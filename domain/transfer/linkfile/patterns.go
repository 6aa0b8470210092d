package linkfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/link/key"
)

var (
	// foreignPlaceholder is :name, or :name* for the rest of a path, as Netlify and Vercel write them.
	foreignPlaceholder = regexp.MustCompile(`:([A-Za-z_]\w*)(\*?)`)
	// otherWildcard finds what has no equal here: a wildcard within a part of the path, or a regular expression.
	otherWildcard = regexp.MustCompile(`\*|/:[A-Za-z]|\(\.|^\^`)

	errPattern = errors.New("has a wildcard that cannot be imported; only a whole :name, and a * at the end, can")
)

// asPattern rewrites the placeholders of a path such as /blog/:year/*. Netlify calls the value of its * splat.
func asPattern(path string) (string, error) {
	parts := strings.Split(path, "/")
	if len(parts) == 1 {
		return path, nil
	}
	for i, part := range parts {
		found := foreignPlaceholder.FindStringSubmatch(part)
		switch {
		case part == "*" && i == len(parts)-1:
			parts[i] = "{splat...}"
		case found == nil || found[0] != part:
		case found[2] == "*":
			parts[i] = "{" + found[1] + "...}"
		default:
			parts[i] = "{" + found[1] + "}"
		}
	}
	if path = strings.Join(parts, "/"); otherWildcard.MatchString(path) {
		return "", errPattern
	}
	return path, nil
}

// convertPlaceholders rewrites :name in the destination, where the row's key has such a placeholder.
func (rec *Record) convertPlaceholders() {
	names := key.PatternOf(cmp.Or(rec.Key, rec.short.Key)).Names()
	if names == nil {
		return
	}
	rec.URL = foreignPlaceholder.ReplaceAllStringFunc(rec.URL, func(found string) string {
		if name := strings.Trim(found, ":*"); slices.Contains(names, name) {
			return "{" + name + "}"
		}
		return found
	})
}
