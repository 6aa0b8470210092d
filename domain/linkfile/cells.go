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
)

func parseCount(cell string) (int64, error) {
	const maxCount = 1 << 53
	if cell == "" {
		return 0, nil
	}
	number, err := strconv.ParseFloat(cell, 64)
	if err != nil || strings.Contains(cell, ".") {
		cell = norm.NFKC.String(cell)
		if match := groupedDigits.FindStringSubmatch(cell); match != nil {
			cell = strings.Map(keepDigit, match[1])
		}
		number, err = strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	}
	if err != nil || number < 0 || number > maxCount || number != math.Trunc(number) {
		return 0, errNotACount
	}
	return int64(number), nil
}

func keepDigit(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}

func parseFlag(cell string) (bool, error) {
	switch simplify(cell) {
	case "", "false", "no", "n", "0", "falsch", "faux", "falso":
		return false, nil
	case "true", "yes", "y", "x", "1", "wahr", "vrai", "verdadero":
		return true, nil
	}
	return false, errNotAFlag
}

// parseTags takes a JSON list of names or of objects with a name, or names with a mark between them.
func parseTags(cell string) ([]string, error) {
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
