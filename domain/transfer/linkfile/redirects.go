package linkfile

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

var (
	// A rule is a path, perhaps some query parameters to match, a destination, a status, and conditions.
	redirectRule   = regexp.MustCompile(`^[^\s"]*[^\s",;|:](\s+\S+=\S+)*\s+(/|[a-z]+://)\S*(\s+\d{3}!?)?(\s+\S+=\S+)*(\s+#.*)?$`)
	redirectStatus = regexp.MustCompile(`^\d{3}!?$`)

	errConditional = errors.New("has conditions, which are not imported; make this link by hand, with rules")
)

// looksLikeRedirects recognises the _redirects file of Netlify, Cloudflare Pages and GitLab Pages.
func looksLikeRedirects(opening string) bool {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(opening, "\r", "\n")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return len(lines) > 0 && mostly(lines, func(line string) bool {
		// Other lines with tabs may be a table, whose columns can come in any order.
		table := line[0] != '/' && (strings.Contains(line, "\t") || strings.ContainsAny(strings.Fields(line)[0], ",;|"))
		return !table && redirectRule.MatchString(line)
	}) && slices.ContainsFunc(lines, redirectRule.MatchString)
}

func openRedirects(file File) source {
	return source{rows: lineRows(file, cutRule), names: func() []string { return []string{"from", "to", "status"} }}
}

func cutRule(line string, _ *lineReader) ([]string, error) {
	// An nginx map has the same lines, but for a semicolon.
	words := strings.Fields(strings.TrimRight(line, "; \t"))
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
		words = words[:comment]
	}
	if len(words) > 3 || len(words) == 3 && !redirectStatus.MatchString(words[2]) {
		return nil, errConditional
	}
	return words, nil
}
