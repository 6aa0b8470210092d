package weburl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Placeholder finds {name} and {name...}. Its group is the name.
var Placeholder = regexp.MustCompile(`\{([A-Za-z_]\w*)(?:\.\.\.)?\}`)

// unsafeBefore matches the text before a placeholder that could do more than hold a value.
var unsafeBefore = regexp.MustCompile(strings.Join([]string{
	`%[0-9A-Fa-f]?$`,            // it could complete an escape
	`^[^#]*\?([^#]*&)?[^=&#]*$`, // it would name a parameter
	`#Intent;`,                  // it could choose an Android intent's scheme or package
}, "|"))

var twoDotsInPath = regexp.MustCompile(`^[^?#]*(\.|%2[eE]){2}`)

// CheckPlaceholders refuses a cleaned URL in which a placeholder could be more than a value.
// rest names the one that stands for the rest of a path, if any: its value may be empty, or end in a slash.
func CheckPlaceholders(cleaned, rest string) error {
	places := Placeholder.FindAllStringIndex(cleaned, -1)
	if places == nil {
		return nil
	}
	for _, place := range places {
		if unsafeBefore.MatchString(cleaned[:place[0]]) {
			return fmt.Errorf("has %s where no value can stand; put it in the path, or in a parameter's value", cleaned[place[0]:place[1]])
		}
	}
	one, another := Placeholder.ReplaceAllString(cleaned, "a"), Placeholder.ReplaceAllString(cleaned, "b")
	emptied := Placeholder.ReplaceAllString(Fill(cleaned, map[string]string{rest: ""}), "a")
	if originOf(one) != originOf(another) || originOf(one) != originOf(emptied) || !slices.Equal(HostsIn(one), HostsIn(another)) {
		return errors.New("has a placeholder in its host; put it in the path, or in a parameter's value")
	}
	if emptied != one && twoDotsInPath.MatchString(emptied) {
		return fmt.Errorf("would have .. in its path if {%s} were empty", rest)
	}
	return nil
}

// originOf returns a URL's scheme and authority.
func originOf(cleaned string) string {
	scheme, rest, _ := strings.Cut(cleaned, ":")
	rest, hasAuthority := strings.CutPrefix(rest, "//")
	if !hasAuthority {
		return scheme
	}
	authority, _ := splitAuthority(rest)
	return scheme + "://" + authority
}

// Fill puts values into a URL that has passed CheckPlaceholders. Only letters, digits and -._~ stay unescaped,
// and outside the query slashes.
func Fill(cleaned string, values map[string]string) string {
	path, query, hasQuery := strings.Cut(cleaned, "?")
	path = FillText(path, values, func(value string) string { return strings.ReplaceAll(Escape(value), "%2F", "/") })
	if !hasQuery {
		return path
	}
	return path + "?" + FillText(query, values, Escape)
}

// FillText replaces each placeholder that has a value with that value, encoded. Other braces stay.
func FillText(text string, values map[string]string, encode func(string) string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	var filled strings.Builder
	for piece := range strings.SplitAfterSeq(text, "}") {
		start := strings.LastIndexByte(piece, '{')
		name, closed := strings.CutSuffix(piece[start+1:], "}")
		if value, known := values[strings.TrimSuffix(name, "...")]; known && closed && start >= 0 {
			piece = piece[:start] + encode(value)
		}
		filled.WriteString(piece)
	}
	return filled.String()
}
