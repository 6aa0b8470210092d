// Package key makes, checks and matches keys: the part of a short link after the slash.
package key

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxChars bounds a key. It keeps an index entry within PostgreSQL's limit in any script.
const MaxChars = 200

// Key is a key as its link shows it.
type Key struct {
	Text     string
	Matching Matching
}

// Matching says which other spellings lead to a key. Its values are stored.
type Matching int

// The kinds of matching.
const (
	// Exact keys use letter case to stay short.
	Exact Matching = iota
	// AnyCase keys were chosen by someone.
	AnyCase
	// AnyLookAlike keys are read off paper, so O counts as 0, and I and l as 1.
	AnyLookAlike
)

var (
	reservedFirstParts = []string{"-", "api", "v1", ".well-known"}
	reservedFiles      = []string{"robots.txt", "favicon.ico"}
)

// ParseCustom checks a key that a person typed.
func ParseCustom(text string) (Key, error) {
	chosen, err := check(strings.TrimSpace(text), func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) || strings.ContainsRune("-_./", r)
	})
	// Chat apps leave a closing dot out of the link.
	if strings.HasSuffix(chosen.Text, ".") {
		return Key{}, errors.New("ends in a dot, which would be taken for the end of a sentence")
	}
	return chosen, err
}

// ParseImported checks a key that another shortener made. It allows whatever the path of a URL can carry,
// such as emoji and spaces, since the link is already printed somewhere.
func ParseImported(text string) (Key, error) {
	return check(text, func(r rune) bool {
		return (unicode.IsGraphic(r) || joinsEmoji(r)) && r != utf8.RuneError && !strings.ContainsRune(`?#\`, r)
	})
}

// joinsEmoji reports whether r is a joiner, or one of the tags that spell a regional flag.
func joinsEmoji(r rune) bool {
	return unicode.Is(unicode.Join_Control, r) || r >= '\U000E0020' && r <= '\U000E007F'
}

func check(text string, allowed func(rune) bool) (Key, error) {
	text = norm.NFC.String(text)
	if utf8.RuneCountInString(text) > MaxChars {
		return Key{}, fmt.Errorf("is longer than %d characters", MaxChars)
	}
	for _, r := range text {
		if (r == '{' || r == '}') && !allowed(r) {
			return Key{}, errors.New("has a brace; a placeholder such as {id} must be all that stands between two slashes")
		}
		if !allowed(r) {
			return Key{}, fmt.Errorf("holds %q; use letters, digits, dots, - and _, with / between parts", r)
		}
	}
	for part := range strings.SplitSeq(text, "/") {
		if strings.Trim(part, trailingPunctuation) == "" {
			return Key{}, errors.New("has an empty part; / may only stand between letters or digits")
		}
	}
	if Reserved(text) {
		return Key{}, errors.New("is a path that Signpost keeps for itself")
	}
	return Key{Text: text, Matching: AnyCase}, nil
}

// Reserved reports whether the product's own routes would answer for this key.
func Reserved(text string) bool {
	text = strings.ToLower(text)
	first, _, nested := strings.Cut(text, "/")
	return nested && slices.Contains(reservedFirstParts, first) || slices.Contains(reservedFiles, text)
}
