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

// ownSiteNames head the recipient's own site, if the list has other URLs.
var ownSiteNames = []string{"website", "websiteurl"}

// recogniseRecipients gives fields to the columns of a list of people. It guesses no key, since no old short URL is at stake.
func (all columns) recogniseRecipients() {
	all.recogniseNames()
	all.skipOwnSite()
	for _, c := range all {
		switch {
		case c.chosen, c.name == string(c.field) && (c.field == fieldTitle || c.field == fieldTags), c.simple == "linktitle":
		case c.mayDescribeEither():
			c.field, c.looksLike = "", c.field
		case slices.Contains(aboutRecipient, c.field):
			c.field = ""
		}
		if c.field == "" && all.with(fieldURL) == nil && c.hasURL() {
			c.looksLike = fieldURL
		}
	}
}

// mayDescribeEither reports whether a heading suits the person as well as the link, as "Title" and "Expiry date" do.
func (c *column) mayDescribeEither() bool {
	if len(c.samples) == 0 {
		return false
	}
	spelledOut := c.simple == simplify(string(c.field))
	switch c.field {
	case fieldTitle, fieldTags:
		return spelledOut
	case fieldKey, fieldStartsAt, fieldExpiresAt:
		return !spelledOut
	default:
		return false
	}
}

// skipOwnSite moves the destination from a "Website" to a "Link" beside it. Beside other URLs, the user must choose.
func (all columns) skipOwnSite() {
	site := all.with(fieldURL)
	others := all.unread().where((*column).hasURL)
	if site == nil || site.chosen || !slices.Contains(ownSiteNames, site.simple) || len(others) == 0 {
		return
	}
	site.field = ""
	if named := others.named(slices.Concat(destinationNames, vagueNames)...); len(named) == 1 {
		named[0].field = fieldURL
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

// storableCells returns a row's cells, with the passwords and IP addresses left empty.
func (l layout) storableCells(r RawRow) []string {
	cells := slices.Clone(r.Cells[:min(len(r.Cells), len(l.private))])
	for i := range cells {
		if cells[i] = cmp.Or(r.Dates[i], cells[i]); l.private[i] {
			cells[i] = ""
		}
	}
	return cells
}
