// Package dimension lists what visits can be divided and filtered by.
package dimension

import (
	"slices"
	"strings"

	"signpost/domain/analytics/referrer"
	"signpost/domain/click/agent"
)

// Name is a dimension, as the API spells it.
type Name string

// The dimensions.
const (
	Link        Name = "link"
	Tag         Name = "tag"
	Domain      Name = "domain"
	Destination Name = "destination"
	Variant     Name = "variant"
	Params      Name = "params"
	Referrer    Name = "referrer"
	InApp       Name = "inApp"
	QR          Name = "qr"
	SharedBy    Name = "sharedBy"
	Suspect     Name = "suspect"
	Campaign    Name = "campaign"
	Source      Name = "source"
	Medium      Name = "medium"
	Content     Name = "content"
	Term        Name = "term"
	Country     Name = "country"
	Region      Name = "region"
	City        Name = "city"
	Language    Name = "language"
	Platform    Name = "platform"
	OS          Name = "os"
	Browser     Name = "browser"
)

// Definition is all that the product knows of a dimension.
type Definition struct {
	Name Name
	// Column is in visits, expired_visits, tracked_clicks and conversions.
	// A dimension with none follows from the link, as it is now.
	Column string
	// Group and Label place it on the dashboard, and Blank names the clicks that have no value there.
	Group, Label, Blank string
	// OfLink is set where all visits of one link have the same value.
	OfLink bool
	// Expects describes the values of a filter that does not take every text.
	Expects string
	// normalise returns the value that a filter means, or "" for one that it cannot take.
	normalise func(string) string
}

// Definitions lists every dimension, in the order of the dashboard. Filters, breakdowns, roll-ups, the OpenAPI file
// and the dashboard's cards all follow from it.
var Definitions = []Definition{
	{Name: Link, Column: "link_id", Group: "Links", Label: "Link", OfLink: true},
	{Name: Tag, Group: "Links", Label: "Tag", Blank: "No tag", OfLink: true, normalise: strings.TrimSpace},
	{Name: Domain, Group: "Links", Label: "Domain", OfLink: true},
	{Name: Destination, Column: "destination_id", Group: "Links", Label: "Destination", Blank: "None"},
	{Name: Variant, Column: "variant", Group: "Links", Label: "Variant", Blank: "No A/B test"},
	{Name: Params, Column: "params", Group: "Links", Label: "Pattern value", Blank: "No pattern"},

	{Name: Referrer, Column: "referrer_site", Group: "Referrals", Label: "Referrer", Blank: "Direct", normalise: referrer.SiteOfHost},
	{Name: InApp, Column: "in_app", Group: "Referrals", Label: "In-app browser", Blank: "An ordinary browser"},
	{Name: QR, Column: "qr", Group: "Referrals", Label: "QR", Expects: "true or false", normalise: either("qr", "link")},
	{Name: SharedBy, Column: "shared_by", Group: "Referrals", Label: "Sharer", Blank: "Not shared by a user"},
	{Name: Suspect, Column: "suspect", Group: "Referrals", Label: "Suspect", Expects: "true or false", normalise: either("true", "false")},

	{Name: Source, Column: "utm_source", Group: "Campaigns", Label: "Source", Blank: "No source"},
	{Name: Medium, Column: "utm_medium", Group: "Campaigns", Label: "Medium", Blank: "No medium"},
	{Name: Campaign, Column: "utm_campaign", Group: "Campaigns", Label: "Campaign", Blank: "No campaign"},
	{Name: Content, Column: "utm_content", Group: "Campaigns", Label: "Content", Blank: "No content"},
	{Name: Term, Column: "utm_term", Group: "Campaigns", Label: "Term", Blank: "No term"},

	{Name: Country, Column: "country", Group: "Places", Label: "Country", Blank: "Unknown", Expects: "two letters, such as DE", normalise: country},
	{Name: Region, Column: "region", Group: "Places", Label: "Region", Blank: "Unknown"},
	{Name: City, Column: "city", Group: "Places", Label: "City", Blank: "Unknown"},
	{Name: Language, Column: "language", Group: "Places", Label: "Language", Blank: "Unknown", normalise: strings.ToLower},

	{Name: Platform, Column: "platform", Group: "Devices", Label: "Device", Blank: "Unknown", Expects: "ios, android, desktop or other", normalise: platform},
	{Name: OS, Column: "os", Group: "Devices", Label: "System", Blank: "Unknown"},
	{Name: Browser, Column: "browser", Group: "Devices", Label: "Browser", Blank: "Unknown"},
}

// Definition is zero for a name that is no dimension.
func (n Name) Definition() Definition {
	if at := slices.IndexFunc(Definitions, func(known Definition) bool { return known.Name == n }); at >= 0 {
		return Definitions[at]
	}
	return Definition{}
}

// Parameter is the name of the dimension's filter.
func (n Name) Parameter() string {
	if n == Link {
		return "linkId"
	}
	return string(n)
}

// Names returns the name of every dimension.
func Names() (names []Name) {
	for _, definition := range Definitions {
		names = append(names, definition.Name)
	}
	return names
}

// either is for a dimension with two values, which true and false stand for too.
func either(yes, no string) func(string) string {
	return func(text string) string {
		switch text {
		case yes, "true":
			return yes
		case no, "false":
			return no
		}
		return ""
	}
}

func country(text string) string {
	code := strings.ToUpper(text)
	if len(code) != 2 || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return ""
	}
	return code
}

func platform(text string) string {
	if !slices.Contains(agent.Platforms, agent.Platform(text)) {
		return ""
	}
	return text
}
