package linkfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})|[^\pL\d]+`)
	// A sureKeyWord counts in any name. A keyWord does not in "country code", or once the key has been found.
	sureKeyWord = regexp.MustCompile(`\b(key|slug|alias|vanity|back ?half|short ?(url|link|code|path))\b`)
	keyWord     = regexp.MustCompile(`\b(path|code|hash|short\w*|keyword|custom|from|old)\b`)

	// guardWords are found in the names of columns that say when a link stops working, or for whom it works.
	guardWords = []struct {
		field Field
		words *regexp.Regexp
	}{
		{fieldPassword, regexp.MustCompile(`pass ?(w|code|phrase)|\b(pass|pwd?|pin|secret|protected)\b|kennwort|contraseña|senha|mot de passe|パスワード|비밀번호|密码`)},
		{fieldMaxClicks, regexp.MustCompile(`\b(max\w*|limit\w*|cap|quota|remaining|left|uses|one ?time|single ?use|burn)\b|limit\b|expir\w* (hits|clicks|visits)`)},
		{fieldExpiresAt, regexp.MustCompile(`expir|\b(exp|ttl|until|till|deadline|ends?|enddate|valid ?(to|thru|through)|lifetime)\b|ablauf|gültig|caduc|vencim|期限|만료|过期`)},
		{fieldStartsAt, regexp.MustCompile(`\b(starts?|startdate|(valid|active) ?(from|since)|not ?before)\b`)},
		{fieldDisabled, regexp.MustCompile(`disab|deactiv|inactive|\b(banned|blocked|deleted|removed|trash\w*|paused|suspended|revoked|private|draft)\b|gesperrt|deaktiv`)},
		{fieldEnabled, regexp.MustCompile(`^(is |link )?(enabled?|active|aktiv|actif|activo|live|published|valid)$`)},
	}
)

// words returns the column's name in lower case, with a space between its words.
func (c *column) words() string {
	if c.simple == "" {
		return ""
	}
	return strings.TrimSpace(strings.ToLower(wordStart.ReplaceAllString(c.name, "$1 $2")))
}

// guard returns the field that would stop or lock links, if the column's name or its cells suggest one.
func (c *column) guard() Field {
	words := c.words()
	for _, guard := range guardWords {
		if guard.words.MatchString(words) && (guard.field == fieldEnabled && c.anyUnset || guard.field != fieldEnabled && c.anySet) {
			if c.holdsURLs() {
				return fieldEndedURL
			}
			return guard.field
		}
	}
	switch {
	case c.holds(passwordHash.MatchString) && c.holds(func(cell string) bool { return cell[0] == '$' }):
		return fieldPassword
	case c.isRemark():
	case slices.ContainsFunc(c.samples, isStoppedStatus) && slices.ContainsFunc(c.samples, isWord):
		return fieldStatus
	case c.holds(isDate) && slices.ContainsFunc(c.samples, isFutureDate):
		return fieldExpiresAt
	}
	return ""
}

// isFutureDate passes over numbers, most of which are counts or ids.
func isFutureDate(cell string) bool {
	at, err := calendar{orders: func() []DateOrder { return []DateOrder{DayFirst} }}.parse(cell)
	return err == nil && !isNumber(cell) && time.Until(at) > 24*time.Hour
}

// markUnread marks the columns that are not read, though leaving them out could kill a link or open a closed one.
func (all columns) markUnread() {
	url := all.with(fieldURL)
	for _, c := range all {
		switch {
		case c.field == fieldTitle && c.simple == "name" && all.lacksKey() && c.holdsKeys() && c.holds(isLowerCase):
			// Lists of go links call the key "name".
			if !c.chosen {
				c.field, c.looksLike = "", fieldKey
			}
		case c.field != "" || len(c.samples) == 0:
		case url == nil && slices.ContainsFunc(c.urls, isAddress):
			c.looksLike = fieldURL
		case c.guard() != "":
			c.looksLike = c.guard()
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
	named := sureKeyWord.MatchString(c.words()) || all.lacksKey() && keyWord.MatchString(c.words()) && !c.isRemark()
	if !all.lacksKey() && (!named || all.repeatsKey(c)) {
		return ""
	}
	switch {
	case c.isRemark() && !named:
	case c.holdsURLs() && (c.mayBeShort() || named):
		return fieldShortURL
	case c.holdsURLs() && url.mayBeShort() && !slices.Contains(destinationNames, url.simple):
		return fieldURL
	case c.holdsKeys() && (!c.onlyNumbers() || named || c.simple == "id" || c.simple == "" && c.index < url.index && url.simple == ""):
		return fieldKey
	case named && c.distinct() && !c.holds(isFlag) && !c.holds(statusCode.MatchString):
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

func isLowerCase(cell string) bool {
	return cell == strings.ToLower(cell)
}

// undecided says what the user has to decide before anything is imported, or returns nil.
func (all columns) undecided() error {
	const maxNamed = 10
	var doubts []string
	example := ""
	for _, c := range all {
		if c.looksLike != "" && len(doubts) < maxNamed {
			if doubts = append(doubts, fmt.Sprintf("%q may be %s", c.name, c.looksLike)); example == "" {
				example = fmt.Sprintf("%q or %q", c.name+":"+string(c.looksLike), c.name+":"+string(Ignore))
			}
		}
	}
	switch {
	case len(doubts) > 0:
		return unreadable("nothing is imported until you say what these columns are: %s; set column to %s, for example",
			strings.Join(doubts, ", "), example)
	case all.with(fieldURL) == nil:
		return unreadable(`nothing is imported until you say which column holds the destinations; set column to "NAME:url"`)
	}
	return nil
}
