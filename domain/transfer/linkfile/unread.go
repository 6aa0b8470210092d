package linkfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})|[^\pL\d]+`)
	// A sureKeyWord counts in any name. A keyWord does not in "country code", or once the key has been found.
	sureKeyWord = regexp.MustCompile(`\b(key|slug|alias|vanity|back ?half|short ?(url|link|code|path))\b`)
	keyWord     = regexp.MustCompile(`\b(path|code|hash|short\w*|keyword|custom|from|old)\b`)
)

// words returns the column's name in lower case, with a space between its words.
func (c *column) words() string {
	if c.simple == "" {
		return ""
	}
	return wordsOf(c.name)
}

func wordsOf(name string) string {
	return strings.TrimSpace(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")))
}

// markUnread marks the columns that are not read, though leaving them out could break a short URL or unlock a guarded link.
func (all columns) markUnread() {
	url := all.with(fieldURL)
	for _, c := range all {
		switch {
		case c.field == fieldTitle && all.lacksKey() && (strings.HasSuffix(c.simple, "name") && c.holdsKeys() || c.holdsRandomKeys()):
			// Lists of go links call the key "name".
			if !c.chosen {
				c.field, c.looksLike = "", fieldKey
			}
		case c.field != "" || len(c.samples) == 0:
		case url == nil && c.hasURL():
			c.looksLike = fieldURL
		case c.guard() != "":
			c.looksLike = c.guard()
		case url != nil && c.flagsSomeRows(len(url.samples)):
			c.looksLike = fieldDisabled
		case url != nil:
			c.looksLike = all.keyField(c, url)
		}
	}
}

func (all columns) lacksKey() bool {
	return all.with(fieldKey) == nil && all.with(fieldShortURL) == nil && all.with(fieldCustomLinks) == nil
}

// keyField says whether an unread column could hold the links' keys or their short URLs.
func (all columns) keyField(c, url *column) Field {
	named := sureKeyWord.MatchString(c.words()) || all.lacksKey() &&
		(keyWord.MatchString(c.words()) && !c.isRemark() || c.endsInKeyNoun() && !c.holdsURLs())
	if !all.lacksKey() && (!named || all.repeatsKey(c)) {
		return ""
	}
	switch {
	case c.holds(imageFile.MatchString) && !named:
	case c.holdsURLs() && !named && !c.isRemark() && url.looksShortened() && !c.looksShortened() && slices.Contains(vagueNames, url.simple):
		return fieldURL
	case c.holdsURLs() && (c.mayBeShort() || c.hasShortURL() || named):
		return fieldShortURL
	case c.holdsRandomKeys():
		return fieldKey
	case c.isRemark() && !named:
	case c.holdsURLs() && url.mayBeShort() && !slices.Contains(destinationNames, url.simple):
		return fieldURL
	case c.holdsKeys() && (!c.onlyHolds(isNumber) || named || c.simple == "id" || c.simple == "" && c.index < url.index && url.simple == ""):
		return fieldKey
	case c.holdsOddKeys(), named && c.distinct() && !c.holds(isFlag) && !c.holds(statusCode.MatchString):
		return fieldKey
	}
	return ""
}

// repeatsKey reports whether a column only says again what the key is, as Short.io's path and secureShortURL do.
func (all columns) repeatsKey(c *column) bool {
	keys := map[int][]string{}
	for _, taken := range all {
		if taken.field == fieldKey || taken.field == fieldShortURL {
			for i, cell := range taken.urls {
				keys[taken.sampleRows[i]] = append(keys[taken.sampleRows[i]], comparableKey(cell))
			}
		}
	}
	for i, cell := range c.urls {
		if !slices.Contains(keys[c.sampleRows[i]], comparableKey(cell)) {
			return false
		}
	}
	return true
}

func comparableKey(cell string) string {
	address, _ := parseAddress(cell) // a cell with no key gives ""
	return strings.ToLower(address.Key)
}

// isWord passes over flags and numbers, which say nothing without a name.
func isWord(cell string) bool {
	return !isFlag(cell) && !isNumber(cell)
}

// undecided says what the user has to decide before anything is imported, or returns nil.
func (all columns) undecided() error {
	const maxNamed = 10
	var unclear []string
	example := ""
	for _, c := range all {
		if c.looksLike != "" && len(unclear) < maxNamed {
			if unclear = append(unclear, fmt.Sprintf("%q may be %s", c.name, c.looksLike)); example == "" {
				example = fmt.Sprintf("%q or %q", c.name+":"+string(c.looksLike), c.name+":"+string(Ignore))
			}
		}
	}
	switch {
	case len(unclear) > 0:
		return unreadable("nothing is imported until you say what these columns are: %s; set column to %s, for example",
			strings.Join(unclear, ", "), example)
	case all.with(fieldURL) == nil:
		return unreadable(`nothing is imported until you say which column holds the destinations; set column to "NAME:url"`)
	}
	return nil
}
