package link

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/domains"
)

// Query is a Filter that has been checked. Conditions that are zero keep every link.
type Query struct {
	WorkspaceID account.WorkspaceID
	// Terms must each be a part of the link's SearchText.
	Terms     []string
	Tag       string
	Campaign  string
	DomainID  domains.ID
	Archived  ArchiveState
	StarredBy account.UserID
	IDs       []ID
	Deleted   bool
	Health    HealthState
	Order     Order
	After     Position
	Limit     int
}

func (q *Query) search(typed string) error {
	if utf8.RuneCountInString(typed) > MaxSearchChars {
		return fault.Field("search", "is longer than %d characters", MaxSearchChars)
	}
	if q.Terms = strings.Fields(foldForSearch(plaintext.Storable(typed))); len(q.Terms) > MaxSearchTerms {
		return fault.Field("search", "holds more than %d words", MaxSearchTerms)
	}
	return nil
}

// HasTerms reports whether a link's SearchText holds all of the query's terms.
func (q *Query) HasTerms(l *Link) bool {
	text := l.SearchText()
	return !slices.ContainsFunc(q.Terms, func(term string) bool { return !strings.Contains(text, term) })
}

// SearchText is what a search looks through. It is stored, so a change to it needs a migration that empties the index.
func (l *Link) SearchText() string {
	text := l.Key + " " + l.Title + " " + l.URL
	if strings.Contains(l.URL, "%") || strings.Contains(l.URL, "xn--") {
		text += " " + readable(l.URL)
	}
	return strings.ReplaceAll(foldForSearch(text), "\x00", " ") // from %00, which PostgreSQL cannot store
}

// readable returns a URL as a browser's address bar shows it, and as people remember it.
func readable(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		if host, err := idna.ToUnicode(parsed.Host); err == nil {
			address = strings.Replace(address, parsed.Host, host, 1)
		}
	}
	if decoded, err := url.PathUnescape(address); err == nil {
		return decoded
	}
	return address
}

// foldForSearch drops letter case, width and accents. It keeps the marks of other scripts, where they are letters.
func foldForSearch(text string) string {
	const firstAccent, lastAccent = '\u0300', '\u036f'
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if firstAccent <= r && r <= lastAccent {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(text)))
}

// Position is a place in a list: that of a link. The zero Position is before the first.
type Position struct {
	ID     ID
	Clicks int64
}

const cursorFormat = "%s %d %d"

// Cursor is how a caller names the position.
func (p Position) Cursor(order Order) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, cursorFormat, order, p.ID, p.Clicks))
}

func (p *Position) parse(cursor string, order Order) error {
	if cursor == "" {
		return nil
	}
	var madeFor Order
	decoded, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
	_, scanErr := fmt.Sscanf(string(decoded), cursorFormat, &madeFor, &p.ID, &p.Clicks)
	if cmp.Or(decodeErr, scanErr) != nil || madeFor != order || p.ID <= 0 || p.Clicks < 0 {
		return fault.Field("after", "is not a cursor that a page in this order gave as next")
	}
	return nil
}
