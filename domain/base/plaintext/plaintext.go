// Package plaintext checks the short texts that people type, such as titles and names.
package plaintext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"signpost/domain/base/fault"
)

// Line trims *text, and refuses it if it is more than one line of at most maxChars characters.
func Line(field string, text *string, maxChars int) error {
	*text = strings.TrimSpace(*text)
	switch {
	case utf8.RuneCountInString(*text) > maxChars:
		return fault.Field(field, "is longer than %d characters", maxChars)
	case !utf8.ValidString(*text):
		return fault.Field(field, "is not valid UTF-8")
	case strings.ContainsFunc(*text, unicode.IsControl):
		return fault.Field(field, "holds a control character or a line break")
	}
	return nil
}

// RequiredLine is Line for a text that must not be empty.
func RequiredLine(field string, text *string, maxChars int) error {
	if strings.TrimSpace(*text) == "" {
		return fault.Field(field, "is required")
	}
	return Line(field, text, maxChars)
}

// Storable returns text that cannot be refused, such as a visitor's header, in a form that
// both databases take: valid UTF-8 with no NUL.
func Storable(text string) string {
	const replacement = string(utf8.RuneError)
	return strings.ReplaceAll(strings.ToValidUTF8(text, replacement), "\x00", replacement)
}

// Truncate cuts a text to maxChars characters, the last of which is then an ellipsis.
func Truncate(text string, maxChars int) string {
	if utf8.RuneCountInString(text) <= maxChars {
		return text
	}
	return string([]rune(text)[:maxChars-1]) + "…"
}

// Excerpt shortens a user's text to 60 characters, for a report.
func Excerpt(text string) string {
	if start := fmt.Sprintf("%.60s", text); start != text {
		return start + "…"
	}
	return text
}
