package linkfile

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	errNotACount = errors.New("is not a whole number of 0 or more")
	errNotAFlag  = errors.New("is neither true nor false")
	errNotTags   = errors.New("is not a list of tags")

	// A count has no fraction, so a mark before each three digits can only set off thousands.
	groupedDigits = regexp.MustCompile(`^([1-9]\d{0,2}(?:[,.' ’]\d{3})+)(?:[.,]0{1,2})?$`)
	nonDigit      = regexp.MustCompile(`\D`)
	// placeholder is what people, Python, Ruby and pandas write for no value. NA and Nan can be a region and a name.
	placeholder = regexp.MustCompile(`^[(<\[]?((?i:n/a|n\.a\.|none|nil|null)|NaN|nan|NaT|<NA>|[-–—?]+)[)>\]]?$`)
	bareURL     = regexp.MustCompile(`^([\pL\d_-]+\.)+\pL[\pL\d-]+(:\d+)?([/?#]\S*)?$`)
)

func isPlaceholder(cell string) bool {
	const longest = 8
	return len(cell) <= longest && placeholder.MatchString(cell)
}

func parseCount(cell string) (int64, error) {
	const maxCount = 1 << 53
	if cell == "" {
		return 0, nil
	}
	number, err := strconv.ParseFloat(cell, 64)
	if err != nil || strings.Contains(cell, ".") {
		cell = norm.NFKC.String(cell)
		if match := groupedDigits.FindStringSubmatch(cell); match != nil {
			cell = nonDigit.ReplaceAllString(match[1], "")
		}
		number, err = strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	}
	if err != nil || number < 0 || number > maxCount || number != math.Trunc(number) {
		return 0, errNotACount
	}
	return int64(number), nil
}

func parseFlag(cell string) (bool, error) {
	switch simplify(cell) {
	case "", "false", "f", "no", "n", "off", "0", "falsch", "faux", "falso":
		return false, nil
	case "true", "t", "yes", "y", "on", "x", "1", "wahr", "vrai", "verdadero":
		return true, nil
	}
	return false, errNotAFlag
}

// parseTags takes a JSON list of names or of objects with a name, or names with a mark between them.
func parseTags(cell string) ([]string, error) {
	if cell == "{}" { // PostgreSQL's empty array
		return nil, nil
	}
	if strings.HasPrefix(cell, "[") && json.Valid([]byte(cell)) {
		return parseTagList([]byte(cell))
	}
	marks := ",;\n"
	if strings.Contains(cell, "|") {
		marks = "|"
	}
	tags := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(marks, r) })
	for i, tag := range tags {
		tags[i] = strings.TrimSpace(tag)
	}
	return tags, nil
}

func parseTagList(list []byte) ([]string, error) {
	var names []string
	if json.Unmarshal(list, &names) == nil {
		return names, nil
	}
	var objects []struct{ Name string }
	if json.Unmarshal(list, &objects) != nil {
		return nil, errNotTags
	}
	names = make([]string, len(objects))
	for i, object := range objects {
		names[i] = object.Name
	}
	return names, nil
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// hasScheme reports whether a cell is like https://shop.example or shop://sale.
func hasScheme(cell string) bool {
	scheme, _, found := strings.Cut(strings.TrimSpace(cell), "://")
	return found && scheme != "" && !strings.ContainsAny(scheme, " \t,;|/\"{[:=")
}

func isWebURL(cell string) bool {
	cell = strings.TrimSpace(cell)
	return hasScheme(cell) || len(cell) > 4 && strings.EqualFold(cell[:4], "www.")
}

// isBareURL reports whether a cell is like shop.example or shop.example/sale.
func isBareURL(cell string) bool {
	return bareURL.MatchString(strings.TrimSpace(cell))
}

// isAddress reports whether a cell can only be a URL. A bare host could also be a key or a file's name.
func isAddress(cell string) bool {
	return isWebURL(cell) || strings.Contains(cell, "/") && isBareURL(cell)
}

func isAnyURL(cell string) bool {
	return isWebURL(cell) || isBareURL(cell)
}

// mostly allows for bad rows among the good. It holds for no values at all.
func mostly(values []string, fit func(string) bool) bool {
	misfits := 0
	for _, value := range values {
		if !fit(value) {
			misfits++
		}
	}
	return misfits*2 <= len(values)
}
