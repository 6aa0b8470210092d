package share

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/link"
)

// linksPerRead bounds the links in memory while a long breakdown is checked.
const linksPerRead = 200

var (
	alphanumeric = regexp.MustCompile(`^[A-Za-z0-9]{17,}$`)
	mixedCase    = regexp.MustCompile(`[a-z][0-9]*[A-Z]`)
	// longToken is a UUID, 64 bits or more in hexadecimal, or a longer run than any word.
	longToken = regexp.MustCompile(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}|[[:xdigit:]]{16}|[A-Za-z0-9]{26}`)
	// switches are common in random text, and rare inside words.
	switches = regexp.MustCompile(`[A-Za-z][0-9]|[0-9][A-Za-z]|[a-z][A-Z]`)
)

// isPrivate reports whether knowing a link's key is worth something: it is the secret itself,
// it spends one of a few clicks, or it lets someone try passwords.
func isPrivate(l *link.Link) bool {
	return l.Guarded() || looksUnguessable(l.Key)
}

// looksUnguessable goes by the key's form, since an imported key has no scheme. Any part of its path can be the secret.
func looksUnguessable(key string) bool {
	return slices.ContainsFunc(strings.Split(key, "/"), looksRandom)
}

func looksRandom(part string) bool {
	// Signpost and Firebase draw 17 characters.
	const drawnLength, minLength, minSwitches = 17, 16, 4
	return alphanumeric.MatchString(part) && (len(part) == drawnLength || mixedCase.MatchString(part)) ||
		longToken.MatchString(part) || len(part) >= minLength && len(switches.FindAllString(part, minSwitches)) == minSwitches
}

// hidePrivateLinks replaces the address of each private or deleted link in a breakdown with a label.
// The label counts lines, since a link's id is the start of its key.
func (r *Reader) hidePrivateLinks(ctx context.Context, by dimension.Name, breakdown []stats.Line) error {
	if by != dimension.Link {
		return nil
	}
	hidden := 0
	for lines := range slices.Chunk(breakdown, linksPerRead) {
		ids := make([]link.ID, len(lines))
		for i := range lines {
			ids[i] = lines[i].LinkID
		}
		links, err := r.links.LinksByID(ctx, ids)
		if err != nil {
			return err
		}
		for i, line := range lines {
			switch found, exists := links[line.LinkID]; {
			case !exists:
				lines[i] = stats.Line{Value: "A deleted link", Counts: line.Counts}
			case isPrivate(&found):
				hidden++
				lines[i] = stats.Line{Value: fmt.Sprint("Private link ", hidden), Counts: line.Counts}
			}
		}
	}
	return nil
}
