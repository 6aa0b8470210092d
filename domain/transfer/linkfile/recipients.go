package linkfile

import (
	"cmp"
	"slices"
)

// aboutRecipient are the fields whose usual headings, such as Name, Status or Date, describe the person in a list
// of recipients. Read as a link's, they would copy personal data into it for good, or refuse the row.
var aboutRecipient = []Field{
	fieldTitle, fieldTags, fieldDomain, fieldClicks, fieldCreatedAt, fieldDisabled, fieldEnabled, fieldStatus, fieldArchived,
	fieldShortURL, "externalId",
}

// recogniseRecipients is recognise and markUnread for a list of people. It guesses no key, since no old short URL is at stake.
func (all columns) recogniseRecipients() {
	all.recogniseNames()
	for _, c := range all {
		spelledOut := c.simple == string(fieldTitle) || c.simple == string(fieldTags)
		if !c.chosen && !spelledOut && slices.Contains(aboutRecipient, c.field) {
			c.field = ""
		}
		if c.field == "" && all.with(fieldURL) == nil && slices.ContainsFunc(c.urls, isAddress) {
			c.looksLike = fieldURL
		}
	}
}

// header returns the file's own headings, and a column's position where it has none.
func (all columns) header(names []string) []string {
	header := make([]string, len(all))
	for i, c := range all {
		if header[i] = c.name; i < len(names) && names[i] != "" {
			header[i] = names[i]
		}
	}
	return header
}

// keepable returns a row's cells, with the passwords and IP addresses left empty.
func (l layout) keepable(r row) []string {
	cells := slices.Clone(r.cells[:min(len(r.cells), len(l.private))])
	for i := range cells {
		if cells[i] = cmp.Or(r.dates[i], cells[i]); l.private[i] {
			cells[i] = ""
		}
	}
	return cells
}
