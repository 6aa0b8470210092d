package key

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// trailingPunctuation is what prose and chat apps leave at the end of a link.
const trailingPunctuation = `/.,;:!?)]}>'"*…。、，）」”’ `

// Fold returns the text that all spellings of a key share. Keys are stored and cached by it, so that
// one read brings every key that a typed path could mean. It is part of the stored format.
func Fold(text string) string {
	return strings.Map(foldRune, trimPunctuation(norm.NFC.String(text)))
}

func trimPunctuation(text string) string {
	return strings.TrimRight(text, trailingPunctuation)
}

func foldRune(r rune) rune {
	switch r = foldCase(r); r {
	case 'o':
		return '0'
	case 'i', 'l':
		return '1'
	}
	return r
}

// foldCase goes through upper case so that both Greek sigmas, and both Turkish i's, meet.
func foldCase(r rune) rune {
	return unicode.ToLower(unicode.ToUpper(r))
}

// Accepts reports whether typed is a spelling of k.
func (k Key) Accepts(typed string) bool {
	switch k.Matching {
	case AnyCase:
		return strings.Map(foldCase, k.Text) == strings.Map(foldCase, typed)
	case AnyLookAlike:
		return strings.Map(foldRune, k.Text) == strings.Map(foldRune, typed)
	default:
		return k.Text == typed
	}
}

// Collides reports whether a visitor of either key could end up at the other, by a spelling or by punctuation after it.
func (k Key) Collides(other Key) bool {
	k.Text, other.Text = trimPunctuation(k.Text), trimPunctuation(other.Text)
	return k.Accepts(other.Text) || other.Accepts(k.Text)
}

// Match returns the index of the key that typed means, among keys of its fold, or -1.
// The path as it came is tried first, then without the punctuation at its end, one mark at a time.
func Match(typed string, keys []Key) int {
	typed = norm.NFC.String(typed)
	bare := len(trimPunctuation(typed))
	for end := len(typed); end >= bare; end-- {
		if found := matchWhole(typed[:end], keys); found >= 0 {
			return found
		}
	}
	return -1
}

// matchWhole does not guess between imported keys that differ only by case.
func matchWhole(typed string, keys []Key) int {
	for i, k := range keys {
		if k.Text == typed {
			return i
		}
	}
	found := -1
	for i, k := range keys {
		if k.Accepts(typed) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}
