package linkfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/dynamiclink"
)

// leadsToName is a name for the destination such as "Goes to" or "Points at".
var leadsToName = regexp.MustCompile(`^(go|goe|point|lead|link|redirect|forward|resolve|map)s?(to|at)(url)?$`)

// layout says how to read each row. An empty field is a column that is left out.
type layout struct {
	names  []string
	fields []Field
	// firebase is set for Firebase's export, whose columns are the parameters of a long link.
	firebase bool
	// forwardsQuery is set for Shlink's export, whose links pass on the visitor's query unless they say otherwise.
	forwardsQuery bool
	// private marks the columns whose cells are never stored.
	private []bool
}

func (all columns) layout() layout {
	l := layout{forwardsQuery: all.has("shortcode") && all.has("longurl") && all.has("tags", "domain", "shorturl")}
	for _, c := range all {
		f := c.field
		if f == Ignore {
			f = ""
		}
		l.names, l.fields, l.private = append(l.names, c.name), append(l.fields, f), append(l.private, c.isPrivate())
		l.firebase = l.firebase || strings.HasPrefix(string(f), firebasePrefix)
	}
	return l
}

// recogniseNames gives fields to the columns to which the user gave none, by their names and their cells.
func (all columns) recogniseNames() {
	all.assignDestination()
	if url := all.with(fieldURL); url != nil && url.simple == "link" && all.has("apn", "ibi", "ofl", "st", "si") {
		for _, parameter := range dynamiclink.Parameters {
			all.assign(Field(firebasePrefix+parameter), nil, simplify(parameter))
		}
	}
	// Alone, a "Source" or a "Campaign" may be any remark.
	if all.has("source", "campaignsource", "utmsource") && all.has("medium", "campaignmedium", "utmmedium") {
		all.assign(fieldCampaign, nil, "utmcampaign", "campaignname", "campaign")
		for _, f := range []Field{fieldSource, fieldMedium, fieldTerm, fieldContent} {
			name := strings.TrimPrefix(string(f), "utm.")
			all.assign(f, nil, "utm"+name, "campaign"+name, name)
		}
	}
	for _, known := range knownFields {
		all.assign(known.field, known.fits, strings.Fields(known.names)...)
	}
	// Polr serves a secret link at KEY/SECRET only.
	if all.has("isdisabled", "iscustom") {
		all.assign(fieldSecretPath, nil, "secretkey")
	}
	// Rebrandly's flag is about a link's statistics.
	if all.has("slashtag") {
		all.assign(Ignore, nil, "ispublic")
	}
	for _, s := range settings {
		all.assign(s.name, s.fits, s.simple)
	}
}

// assign gives a field the first unread column that has one of the names, and cells that fit.
func (all columns) assign(f Field, fits func(string) bool, names ...string) {
	for _, c := range all.named(names...) {
		if c.field == "" && (all.with(f) == nil || f.repeatable()) && (fits == nil || mostly(c.urls, fits)) {
			c.field = f
		}
	}
}

// assignDestination goes by cells before names, since a "Target" may be an audience and a "Link" a key.
func (all columns) assignDestination() {
	if all.with(fieldURL) != nil {
		return
	}
	unread := all.unread()
	sure, vague := unread.named(destinationNames...), unread.named(vagueNames...)
	others := unread.where(func(c *column) bool { return c.hasURL() && (!knownNames[c.simple] || c.mayNameKey()) })
	hasBareURL := func(c *column) bool { return slices.ContainsFunc(c.urls, isBareURL) }
	for _, c := range []*column{
		sure.first((*column).hasURL),
		others.first(func(c *column) bool { return leadsToName.MatchString(c.simple) }),
		destinationAmong(vague.where((*column).hasURL)),
		vague.first((*column).hasURL),
		sure.first(hasBareURL),
		destinationAmong(others.where(func(c *column) bool { return !c.isRemark() })),
		vague.first(hasBareURL),
		destinationAmong(others),
	} {
		if c != nil {
			c.field = fieldURL
			return
		}
	}
	if len(others) > 0 {
		return
	}
	// A workbook may have its URLs behind the titles. Failing that, the rows will say what is wrong with their cells.
	linked := unread.first(func(c *column) bool { return c.holdsURLs() && !c.holds(isAddress) })
	if last := cmp.Or(slices.Concat(columns{linked}, sure, vague)...); last != nil {
		last.field = fieldURL
	}
}

// destinationAmong returns the only column of URLs, or the longer of two. It is nil where the cells do not tell.
func destinationAmong(candidates columns) *column {
	if len(candidates) == 1 {
		return candidates[0]
	}
	if len(candidates) != 2 {
		return nil
	}
	first, second := candidates[0], candidates[1]
	switch {
	case first.mayBeShort() && second.mayBeShort() && first.host() == second.host():
		return nil
	case second.mayBeShort() && !first.looksShortened() && (second.looksShortened() || first.hasQueries()):
		return first
	case !first.mayBeShort():
		return nil
	case !second.mayBeShort(), first.looksShortened() && !second.looksShortened(), first.simple == "" && second.simple == "":
		// With no other evidence, a list of redirects has the old URL first and the destination second.
		return second
	}
	return nil
}

// assignKey looks for the key where no column's name says that it is one.
func (all columns) assignKey() {
	url := all.with(fieldURL)
	if url == nil || all.with(fieldShortURL) != nil {
		return
	}
	for _, c := range all.unread().named(possibleKeyNames...) {
		switch {
		case c.holdsURLs() && (c.mayBeShort() || strings.HasPrefix(c.simple, "old") || strings.HasPrefix(c.simple, "from")):
			// Elsewhere a "Source" is where a link was found. Beside a key, only Kutt's "link" adds the domain.
			if all.with(fieldShortURL) == nil && (all.with(fieldKey) == nil || c.simple == "link") && all.allowKeyIn(c, url) {
				c.field = fieldShortURL
			}
		case all.with(fieldKey) == nil && all.with(fieldShortURL) == nil && c.holdsKeys() && all.allowKeyIn(c, url):
			c.field = fieldKey
		}
	}
	if all.with(fieldKey) == nil && all.with(fieldShortURL) == nil {
		all.assign(fieldKey, nil, simplify(entryColumn))
	}
	if all.lacksKey() {
		all.assignKeyByCells(url)
	}
}

// allowKeyIn keeps a marketer's "Source" from being taken for the source of a redirect.
func (all columns) allowKeyIn(c, url *column) bool {
	return c.simple != "source" || c.holds(IsPath) ||
		slices.Contains([]string{"target", "destination", "to", "dest"}, url.simple) && !all.has("campaign", "medium")
}

// assignKeyByCells takes a column of paths under any name, and with no header, the one column that could be the key.
func (all columns) assignKeyByCells(url *column) {
	candidates := all.unread().where(func(c *column) bool {
		headless := c.simple == "" && url.simple == ""
		paths := c.holds(IsPath) && !c.isRemark()
		return paths && c.holdsKeys() || headless && (c.holdsKeys() && !c.onlyHolds(isNumber) || c.mayBeShort())
	})
	if len(candidates) > 1 {
		// After the destination, a single word is as likely a title or a tag.
		candidates = slices.DeleteFunc(candidates, func(c *column) bool { return c.index > url.index && !c.holdsURLs() })
	}
	switch {
	case len(candidates) != 1:
	case candidates[0].holdsURLs():
		candidates[0].field = fieldShortURL
	case candidates[0].index < url.index || candidates[0].holds(IsPath):
		candidates[0].field = fieldKey
	}
}
