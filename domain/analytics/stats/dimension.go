package stats

import "slices"

// Dimension is what a report can be divided or filtered by.
type Dimension string

// The dimensions, as the API spells them.
const (
	ByLink        Dimension = "link"
	ByTag         Dimension = "tag"
	ByCampaign    Dimension = "campaign"
	ByDomain      Dimension = "domain"
	ByDestination Dimension = "destination"
	ByReferrer    Dimension = "referrer"
	ByInApp       Dimension = "inApp"
	ByQR          Dimension = "qr"
	ByCountry     Dimension = "country"
	ByLanguage    Dimension = "language"
	ByPlatform    Dimension = "platform"
	ByOS          Dimension = "os"
	ByBrowser     Dimension = "browser"
	ByVariant     Dimension = "variant"
)

// Definition is all that the product knows of a dimension.
type Definition struct {
	Name Dimension
	// Column is in the table visits. A dimension with none follows from the link, as it is now, or from the totals.
	Column string
	// Group and Label place it on the dashboard, and Blank names the clicks that have no value there.
	Group, Label, Blank string
	// OfLink is set where all visits of one link have the same value.
	OfLink bool
}

// Definitions lists every dimension, in the order of the dashboard. The API's enum, the roll-ups, exports and the
// dashboard's cards all follow from it. A new one needs its column, in visits and in expired_visits.
var Definitions = []Definition{
	{Name: ByLink, Column: "link_id", Group: "Links", Label: "Links", OfLink: true},
	{Name: ByTag, Group: "Links", Label: "Tags", Blank: "No tag", OfLink: true},
	{Name: ByCampaign, Group: "Links", Label: "Campaigns", Blank: "No campaign", OfLink: true},
	{Name: ByDomain, OfLink: true},
	{Name: ByDestination, Column: "destination_id", Group: "Links", Label: "Destinations", Blank: "None"},
	{Name: ByReferrer, Column: "referrer_host", Group: "Sources", Label: "Referrers", Blank: "Direct"},
	{Name: ByInApp, Column: "in_app", Group: "Sources", Label: "In-app browsers", Blank: "An ordinary browser"},
	{Name: ByQR, Group: "Sources", Label: "QR"},
	{Name: ByCountry, Column: "country", Group: "Places", Label: "Countries", Blank: "Unknown"},
	{Name: ByLanguage, Column: "language", Group: "Places", Label: "Languages", Blank: "Unknown"},
	{Name: ByPlatform, Column: "platform", Group: "Devices", Label: "Devices", Blank: "Unknown"},
	{Name: ByOS, Column: "os", Group: "Devices", Label: "Systems", Blank: "Unknown"},
	{Name: ByBrowser, Column: "browser", Group: "Devices", Label: "Browsers", Blank: "Unknown"},
	{Name: ByVariant, Column: "variant"},
}

// Definition is zero for a name that is no dimension.
func (d Dimension) Definition() Definition {
	if at := slices.IndexFunc(Definitions, func(known Definition) bool { return known.Name == d }); at >= 0 {
		return Definitions[at]
	}
	return Definition{}
}

// Dimensions returns the name of every dimension.
func Dimensions() (names []Dimension) {
	for _, definition := range Definitions {
		names = append(names, definition.Name)
	}
	return names
}
