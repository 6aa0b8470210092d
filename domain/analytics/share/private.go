package share

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"signpost/domain/analytics/stats"
	"signpost/domain/link"
)

// linksPerRead bounds the links in memory while a long breakdown is checked.
const linksPerRead = 200

var (
	alphanumeric = regexp.MustCompile(`^[A-Za-z0-9]{17,}$`)
	mixedCase    = regexp.MustCompile(`[a-z][0-9]*[A-Z]`)
)

// isPrivate reports whether knowing a link's key is worth something: it is the secret itself,
// it spends one of a few clicks, or it lets someone try passwords.
func isPrivate(l *link.Link) bool {
	return l.Guarded() || looksUnguessable(l.Key)
}

// looksUnguessable goes by the key's form, since an imported key has no scheme. It covers the 17 characters
// that Signpost and Firebase draw, and longer keys in mixed case.
func looksUnguessable(key string) bool {
	const drawnLength = 17
	last := path.Base(key)
	return alphanumeric.MatchString(last) && (len(last) == drawnLength || mixedCase.MatchString(last))
}

// hidePrivateLinks replaces the address of each private or deleted link in a breakdown with a label.
// The label counts lines, since a link's id is the start of its key.
func (r *Reader) hidePrivateLinks(ctx context.Context, by stats.Dimension, breakdown []stats.Line) error {
	if by != stats.ByLink {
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
				lines[i] = stats.Line{Value: "A deleted link", Clicks: line.Clicks}
			case isPrivate(&found):
				hidden++
				lines[i] = stats.Line{Value: fmt.Sprint("Private link ", hidden), Clicks: line.Clicks}
			}
		}
	}
	return nil
}
