package linkfile

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"signpost/domain/dynamiclink"
)

const maxColumnsShown = 100

// field is what a column is taken for. Besides these, it may name a setting or a parameter of Firebase.
type field string

const (
	fieldURL         field = "url"
	fieldKey         field = "key"
	fieldShortURL    field = "shortUrl"
	fieldCustomLinks field = "customLinks"
	fieldDomain      field = "domain"
	fieldTitle       field = "title"
	fieldTags        field = "tags"
	fieldClicks      field = "clicks"
	fieldCreatedAt   field = "createdAt"
	fieldExpiresAt   field = "expiresAt"
	fieldArchived    field = "archived"
	fieldStatus      field = "status"
	fieldDisabled    field = "disabled"
	fieldPassword    field = "password"
	fieldHasPassword field = "hasPassword"
	fieldSource      field = "utm.source"
	fieldMedium      field = "utm.medium"
	fieldCampaign    field = "utm.campaign"
	fieldTerm        field = "utm.term"
	fieldContent     field = "utm.content"

	firebasePrefix = "firebase."
)

// urlNames are the simplified names of the destination's column, the surest first.
var urlNames = strings.Fields(`longurl destinationurl originalurl targeturl longlink destinationlink originallink fullurl
	finalurl redirecturl destination target redirectto url urls landingpageurl landingpage pageurl link links website`)

// knownNames are those of the other columns. Where a file has two names of one field, the first here wins.
var knownNames = []struct {
	field field
	names []string
}{
	{fieldKey, strings.Fields("key shortcode slashtag originalpath customkey customslug slug customalias alias backhalf keyword")},
	{fieldShortURL, strings.Fields("shorturl shortlink bitlink shortenedurl shortenedlink")},
	{fieldCustomLinks, strings.Fields("customlink customlinks custombitlink custombitlinks")},
	{fieldDomain, strings.Fields("domain shortdomain")},
	{fieldTitle, strings.Fields("title linktitle linkname name description")},
	{fieldTags, strings.Fields("tags tag labels")},
	{fieldClicks, strings.Fields("clicks totalclicks clickcount visits visitcount visitscount hits engagements totalengagements")},
	{fieldCreatedAt, strings.Fields("createdat datecreated created createdon createddate creationdate creationtime creationtimestamp timestamp date")},
	{fieldExpiresAt, strings.Fields("expiresat expirein expires expiry expirydate expirationdate validuntil")},
	{fieldArchived, strings.Fields("archived")},
	{fieldStatus, strings.Fields("status")},
	{fieldDisabled, strings.Fields("disabled banned")},
	{fieldPassword, strings.Fields("password")},
	{fieldHasPassword, strings.Fields("haspassword")},
	{fieldSource, strings.Fields("utmsource")},
	{fieldMedium, strings.Fields("utmmedium")},
	{fieldCampaign, strings.Fields("utmcampaign")},
	{fieldTerm, strings.Fields("utmterm")},
	{fieldContent, strings.Fields("utmcontent")},
}

// layout says what each column is taken for.
type layout struct {
	names  []string
	simple []string
	fields []field
	// firebase is set for Firebase's export, whose columns are the parameters of a long link.
	firebase bool
}

// recognise goes by the columns' names. The rows below them settle the names that mean several things.
func recognise(names []string, below []row) *layout {
	l := &layout{names: names, simple: make([]string, len(names)), fields: make([]field, len(names))}
	for i, name := range names {
		// "Created at (UTC)"
		name, _, _ = strings.Cut(norm.NFKC.String(name), "(")
		l.simple[i] = simplify(name)
	}
	destination := l.takeURL(below)
	if destination == "link" && slices.ContainsFunc(strings.Fields("apn ibi ofl st si"), l.holds) {
		l.firebase = true
		for _, parameter := range dynamiclink.Parameters {
			l.take(field(firebasePrefix+parameter), simplify(parameter))
		}
	}
	for _, known := range knownNames {
		l.take(known.field, known.names...)
	}
	// Bitly and Kutt call the short link "link", which elsewhere is the destination, or anything.
	if i := slices.Index(l.simple, "link"); i >= 0 && mostly(valuesOf(below, i), looksShort) {
		l.take(fieldShortURL, "link")
	}
	// Kutt's and YOURLS's names for the key would mean something else in a marketer's sheet.
	if destination == "target" {
		l.take(fieldKey, "address")
		if l.holds("hits") || l.width() == 2 {
			l.take(fieldKey, "source")
		}
	}
	// Alone, a "Source" or a "Campaign" may be any remark.
	if l.holds("source") && l.holds("medium") {
		for _, f := range []field{fieldSource, fieldMedium, fieldCampaign, fieldTerm, fieldContent} {
			l.take(f, strings.TrimPrefix(string(f), "utm."))
		}
	}
	for _, setting := range settings {
		if i := slices.Index(l.simple, setting.simple); i >= 0 && mostly(valuesOf(below, i), setting.fits) {
			l.take(setting.name, setting.simple)
		}
	}
	return l
}

// takeURL prefers a column that holds URLs, since a "Target" may be an audience. It returns the name it took.
func (l *layout) takeURL(below []row) string {
	holdsURLs := func(cell string) bool { return isWebURL(cell) || isBareURL(cell) }
	best := -1
	for _, name := range urlNames {
		i := slices.Index(l.simple, name)
		if i >= 0 && slices.ContainsFunc(valuesOf(below, i), holdsURLs) {
			best = i
			break
		}
		if best < 0 {
			best = i
		}
	}
	if best < 0 {
		return ""
	}
	l.fields[best] = fieldURL
	return l.simple[best]
}

// take gives a field the first free column that has one of the names.
func (l *layout) take(f field, names ...string) {
	for _, name := range names {
		if i := slices.Index(l.simple, name); i >= 0 && l.fields[i] == "" && !l.has(f) {
			l.fields[i] = f
		}
	}
}

func (l *layout) has(f field) bool {
	return slices.Contains(l.fields, f)
}

func (l *layout) holds(name string) bool {
	return slices.Contains(l.simple, name)
}

// named counts the columns that are taken for something.
func (l *layout) named() int {
	return countSet(l.fields)
}

// width counts the columns that have a name.
func (l *layout) width() int {
	return countSet(l.simple)
}

func countSet[Text ~string](texts []Text) (count int) {
	for _, text := range texts {
		if text != "" {
			count++
		}
	}
	return count
}

func (l *layout) columns() (columns []Column) {
	for i, f := range l.fields {
		if f != "" || len(columns) < maxColumnsShown && (l.simple[i] != "" || l.width() == 0) {
			columns = append(columns, Column{Name: columnName(l.names, i), Field: string(f)})
		}
	}
	return columns
}

func ignoredNotes(columns []Column) []string {
	var ignored []string
	for _, column := range columns {
		if column.Field == "" {
			ignored = append(ignored, column.Name)
		}
	}
	if len(ignored) == 0 {
		return nil
	}
	return []string{"These columns are not imported: " + quoteAll(ignored) + "."}
}

// simplify makes "Long URL", "long_url" and "longUrl" the same.
func simplify(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// valuesOf returns the cells of a column that are not empty.
func valuesOf(below []row, column int) (values []string) {
	for _, r := range below {
		if column < len(r.cells) && strings.TrimSpace(r.cells[column]) != "" {
			values = append(values, strings.TrimSpace(r.cells[column]))
		}
	}
	return values
}

// mostly allows for bad rows among the good.
func mostly(values []string, fit func(string) bool) bool {
	misfits := slices.DeleteFunc(slices.Clone(values), fit)
	return len(misfits)*2 <= len(values)
}

func looksShort(cell string) bool {
	return strings.Contains(cell, "/") && !strings.ContainsAny(cell, " ?#")
}
