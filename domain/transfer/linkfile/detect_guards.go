package linkfile

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// guardWords are found in the names of columns that say when a link stops working, or for whom it works.
var guardWords = []struct {
	field Field
	words *regexp.Regexp
}{
	{fieldPassword, regexp.MustCompile(`pass ?(w|code|phrase)|\b(pass|pwd?|pin|secret|protected|(un)?lock(ed)?)\b|` +
		`(access|entry|security|auth) ?(code|key|token|word)|kennwort|zugangs|contraseña|senha|mot de passe|パスワード|비밀번호|密码`)},
	{fieldMaxClicks, regexp.MustCompile(`\b(max\w*|limit\w*|cap|quota|remaining|left|uses|one ?time|single ?use|burn)\b|limit\b|expir\w* (hits|clicks|visits)`)},
	{fieldExpiresAt, regexp.MustCompile(`expir|\b(exp|ttl|until|till|deadline|ends?|enddate|valid ?(to|thru|through)|lifetime)\b|ablauf|gültig|caduc|vencim|期限|만료|过期`)},
	{fieldStartsAt, regexp.MustCompile(`\b(starts?|startdate|(valid|active) ?(from|since)|not ?before)\b`)},
	{fieldDisabled, regexp.MustCompile(`disab|deactiv|inactive|gesperrt|deaktiv|\b(` + stoppedWords + `)\b`)},
	{fieldEnabled, regexp.MustCompile(`^(is |link )?(` + workingWords + `)$`)},
}

// The user is asked about flags, counts and dates under any name, in any language, except these harmless ones.
var (
	harmlessFlag = regexp.MustCompile(`custom|permanent|favou?rite|star|pinned|featured|crawl|index|track|stats|analytic|https|` +
		`proxy|rewrite|cloak|regex|forward|query|preserve|subdomain|subpath|suffix|case|verified|sent|print|\bhas\b|id$|[^su]s$`)
	clickWord     = regexp.MustCompile(`\b(click|visit|hit|view|open|scan|redemption)s?\b`)
	harmlessCount = regexp.MustCompile(`^\w+$|total|uniq|count|number|sum|last|first|bot|human|qr|link|page|rate|day|week|month|year|\d`)
	// harmlessDate names something that has happened to a link, other than its end.
	harmlessDate = regexp.MustCompile(`ed\b|\b(last|first|sent|seen|date ?time|time|timestamp|datum|fecha|data)$|^(last|first|sent)|` +
		`[cm]time|erstell|geändert|cré|cria|作成|更新|创建|생성`)
	statusName = regexp.MustCompile(`\b(state|status|statut|stato|estado|état|zustand|visibility|privacy|access|availability)$`)
)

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
	return c.guardByCells(words)
}

func (c *column) guardByCells(words string) Field {
	switch {
	case c.holds(passwordHash.MatchString) && c.holds(func(cell string) bool { return cell[0] == '$' || cell[0] == '{' }):
		return fieldPassword
	case statusName.MatchString(words) && !c.onlyHolds(isWorkingStatus) && !c.holds(isDate):
		return fieldStatus
	case c.isRemark():
	case slices.ContainsFunc(c.samples, isStoppedStatus) && slices.ContainsFunc(c.samples, isWord):
		return fieldStatus
	case c.holds(isDate) && slices.ContainsFunc(c.samples, isFutureDate),
		words != "" && !harmlessDate.MatchString(words) && !strings.HasSuffix(words, "id") && c.holds(isRecentDate):
		return fieldExpiresAt
	case clickWord.MatchString(words) && !harmlessCount.MatchString(words) && c.anySet && c.holds(isNumber):
		return fieldMaxClicks
	}
	return ""
}

// flagsSomeRows reports whether the column is a flag that is set on some of the rows, or is named like a state
// that a link is in. rows is how many cells a full column has.
func (c *column) flagsSomeRows(rows int) bool {
	words := c.words()
	harmless := harmlessFlag.MatchString(words) || clickWord.MatchString(words) || knownNames[c.simple] || c.isRemark() ||
		isWorkingStatus(strings.TrimPrefix(words, "is "))
	if harmless || !c.anySet || !c.onlyHolds(isFlag) {
		return false
	}
	return c.anyUnset || len(c.samples) < rows || strings.HasPrefix(words, "is ") || strings.HasSuffix(words, "ed")
}

func (c *column) onlyHolds(fit func(string) bool) bool {
	return !slices.ContainsFunc(c.samples, func(cell string) bool { return !fit(cell) })
}

// isFutureDate passes over numbers, most of which are counts or ids.
func isFutureDate(cell string) bool {
	at, err := anyDate(cell)
	return err == nil && !isNumber(cell) && time.Until(at) > 24*time.Hour
}

// isRecentDate takes a number for a date only in the years in which a short link is likely to end.
func isRecentDate(cell string) bool {
	at, err := anyDate(cell)
	return err == nil && (!isNumber(cell) || at.Year() >= 2015 && at.Year() <= time.Now().Year()+10)
}

// anyDate is for telling whether a cell is a date, where it does not matter which.
func anyDate(cell string) (time.Time, error) {
	return dateParser{orders: func() []DateOrder { return []DateOrder{DayFirst} }, dayZero: ExcelDayZero}.parse(cell)
}
