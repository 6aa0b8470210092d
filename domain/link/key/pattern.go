package key

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Limits on patterns.
const (
	MaxPlaceholders = 10
	// MaxMatchBytes bounds a path that a pattern matches. Its values are stored percent-encoded, and must fit
	// in an index entry of PostgreSQL.
	MaxMatchBytes = 700
)

var placeholderPart = regexp.MustCompile(`^\{([A-Za-z_]\w*)(\.\.\.)?\}$`)

// Values are what a path holds in the place of a pattern's placeholders, by their names.
type Values map[string]string

// Query writes the values as a query, such as id=42.
func (v Values) Query() string {
	var pairs []string
	for name, value := range v {
		pairs = append(pairs, name+"="+url.QueryEscape(value))
	}
	slices.Sort(pairs)
	return strings.Join(pairs, "&")
}

// Pattern is a key with placeholders, such as p/{id} or docs/{path...}. The zero Pattern is none.
type Pattern []part

// part is what stands between two slashes.
type part struct {
	kind partKind
	// text is the literal, or the placeholder's name.
	text string
}

// partKind counts from the most specific.
type partKind int

const (
	literal partKind = iota
	onePart
	restOfPath
)

// PatternOf returns the pattern that a checked key is, or nil for an ordinary key.
func PatternOf(text string) (pattern Pattern) {
	if !strings.Contains(text, "{") {
		return nil
	}
	for piece := range strings.SplitSeq(text, "/") {
		switch found := placeholderPart.FindStringSubmatch(piece); {
		case found == nil:
			pattern = append(pattern, part{literal, piece})
		case found[2] == "":
			pattern = append(pattern, part{onePart, found[1]})
		default:
			pattern = append(pattern, part{restOfPath, found[1]})
		}
	}
	if len(pattern.Names()) == 0 {
		return nil
	}
	return pattern
}

// OrPattern lets a check of keys, ParseCustom or ParseImported, take patterns too.
func OrPattern(check func(string) (Key, error)) func(string) (Key, error) {
	return func(text string) (Key, error) {
		trimmed := norm.NFC.String(strings.TrimSpace(text))
		pattern := PatternOf(trimmed)
		if pattern == nil {
			return check(text)
		}
		names := slices.Sorted(slices.Values(pattern.Names()))
		switch {
		case utf8.RuneCountInString(trimmed) > MaxChars:
			return Key{}, fmt.Errorf("is longer than %d characters", MaxChars)
		case len(names) > MaxPlaceholders:
			return Key{}, fmt.Errorf("has more than %d placeholders", MaxPlaceholders)
		case len(names) > len(slices.Compact(names)):
			return Key{}, errors.New("has the same placeholder twice")
		case slices.ContainsFunc(pattern[:len(pattern)-1], func(p part) bool { return p.kind == restOfPath }):
			return Key{}, errors.New("has a placeholder with ... before its end")
		}
		_, err := check(pattern.Example())
		return Key{Text: trimmed, Matching: AnyCase}, err
	}
}

// Names returns the names of the placeholders, in order.
func (p Pattern) Names() (names []string) {
	for _, part := range p {
		if part.kind != literal {
			names = append(names, part.text)
		}
	}
	return names
}

// Rest returns the name of the placeholder for the rest of a path, or "".
func (p Pattern) Rest() string {
	if last := p[len(p)-1]; last.kind == restOfPath {
		return last.text
	}
	return ""
}

// Path returns the path that holds these values.
func (p Pattern) Path(values Values) string {
	pieces := make([]string, len(p))
	for i, part := range p {
		if pieces[i] = part.text; part.kind != literal {
			pieces[i] = values[part.text]
		}
	}
	return strings.Join(pieces, "/")
}

// Example returns a path that the pattern matches.
func (p Pattern) Example() string {
	values := Values{}
	for _, name := range p.Names() {
		values[name] = "1"
	}
	return p.Path(values)
}

// Prefix returns the fold of the pattern's first part, or "" if that is a placeholder.
func (p Pattern) Prefix() string {
	if p[0].kind != literal {
		return ""
	}
	return PrefixOf(Fold(p.Example()))
}

// PrefixOf returns the first part of a fold that has several, and otherwise "".
func PrefixOf(fold string) string {
	return fold[:max(0, strings.IndexByte(fold, '/'))]
}

// Match returns the values in a decoded path, or nil if the pattern does not match it. Literals match in any letter case.
func (p Pattern) Match(path string) Values {
	if len(path) > MaxMatchBytes {
		return nil
	}
	values, rest, more := Values{}, path, true
	for _, part := range p {
		if !more {
			return nil
		}
		var piece string
		if part.kind == restOfPath {
			piece, more = rest, false
		} else {
			piece, rest, more = strings.Cut(rest, "/")
		}
		if !part.accepts(piece) {
			return nil
		}
		if part.kind != literal {
			values[part.text] = piece
		}
	}
	if more || Reserved(path) {
		return nil
	}
	return values
}

func (p part) accepts(piece string) bool {
	switch {
	case p.kind == literal:
		return piece == p.text || Key{Text: p.text, Matching: AnyCase}.Accepts(norm.NFC.String(piece))
	case piece == "":
		return p.kind == restOfPath
	case !utf8.ValidString(piece) || strings.ContainsFunc(piece, unicode.IsControl):
		return false
	}
	// No escaping keeps a browser from reading .. as the folder above, and some servers read a backslash as a slash.
	for step := range strings.FieldsFuncSeq(piece, func(r rune) bool { return r == '/' || r == '\\' }) {
		if step == "." || step == ".." {
			return false
		}
	}
	return piece[0] != '/'
}

// Compare puts the more specific of two patterns first, unless they tie.
func (p Pattern) Compare(other Pattern) int {
	return slices.CompareFunc(p, other, func(a, b part) int { return cmp.Compare(a.kind, b.kind) })
}

// Ties reports whether some path matches both patterns, and neither is the more specific.
// One is more specific if the other matches all of its paths, and more.
func (p Pattern) Ties(other Pattern) bool {
	var narrower, wider bool
	for i := range min(len(p), len(other)) {
		a, b := p[i], other[i]
		if a.kind == literal && b.kind == literal && !a.accepts(b.text) {
			return false
		}
		narrower, wider = narrower || a.kind < b.kind, wider || a.kind > b.kind
		if a.kind == restOfPath || b.kind == restOfPath {
			return narrower == wider
		}
	}
	return len(p) == len(other) && narrower == wider
}
