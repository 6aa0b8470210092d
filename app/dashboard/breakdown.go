package dashboard

import (
	"cmp"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"signpost/domain/agent"
	"signpost/domain/stats"
)

const breakdownLines = 7

// dimension is how a breakdown reads on screen.
type dimension struct {
	By    stats.Dimension
	Title string
	// blank names the clicks that have no value.
	blank string
}

// breakdownCard shows one of its breakdowns at a time.
type breakdownCard struct {
	Title      string
	Breakdowns []breakdown
}

type breakdown struct {
	dimension
	Lines []breakdownLine
}

type breakdownLine struct {
	Label  string
	Clicks int64
	// Share is of all clicks, and Bar of the largest line's.
	Share, Bar percent
	// Report is the address of the line's own report, where it has one.
	Report string
}

var dimensionGroups = []struct {
	title      string
	dimensions []dimension
}{
	{"Links", []dimension{
		{stats.ByLink, "Links", ""}, {stats.ByTag, "Tags", "No tag"},
		{stats.ByCampaign, "Campaigns", "No campaign"}, {stats.ByDestination, "Destinations", "None"},
	}},
	{"Sources", []dimension{
		{stats.ByReferrer, "Referrers", "Direct"}, {stats.ByInApp, "In-app browsers", "An ordinary browser"}, {stats.ByQR, "QR", ""},
	}},
	{"Places", []dimension{{stats.ByCountry, "Countries", "Unknown"}, {stats.ByLanguage, "Languages", "Unknown"}}},
	{"Devices", []dimension{{stats.ByPlatform, "Devices", "Unknown"}, {stats.ByOS, "Systems", "Unknown"}, {stats.ByBrowser, "Browsers", "Unknown"}}},
}

// ofLinks are the dimensions that say nothing about a single link.
var ofLinks = []stats.Dimension{stats.ByLink, stats.ByTag, stats.ByCampaign}

func (r *report) breakdowns(source reportSource, query stats.Query) (cards []breakdownCard, err error) {
	query.Limit = breakdownLines
	for _, group := range dimensionGroups {
		card := breakdownCard{Title: group.title}
		for _, dim := range group.dimensions {
			if !source.Shows(dim.By) || query.LinkID != 0 && slices.Contains(ofLinks, dim.By) {
				continue
			}
			query.By = dim.By
			shares, err := source.Breakdown(r.request, query)
			if err != nil {
				return nil, err
			}
			card.Breakdowns = append(card.Breakdowns, breakdown{dimension: dim, Lines: r.lines(dim, shares)})
		}
		if len(card.Breakdowns) > 0 {
			cards = append(cards, card)
		}
	}
	return cards, nil
}

func (r *report) lines(dim dimension, shares []stats.Share) []breakdownLine {
	lines := make([]breakdownLine, len(shares))
	for i, share := range shares {
		lines[i] = breakdownLine{
			Label: dim.label(share), Clicks: share.Clicks, Report: r.reportOn(dim.By, share),
			Share: percentOf(share.Clicks, r.Counts.Clicks), Bar: percentOf(share.Clicks, shares[0].Clicks),
		}
	}
	return lines
}

func (d dimension) label(share stats.Share) string {
	switch {
	case share.Value == "":
		return d.blank
	case d.By == stats.ByLink:
		return withoutScheme(cmp.Or(share.ShortURL, share.Value))
	case d.By == stats.ByDestination:
		return withoutScheme(share.Value)
	case d.By == stats.ByPlatform:
		return platformName(agent.Platform(share.Value))
	case d.By == stats.ByCountry:
		return countryName(share.Value)
	case d.By == stats.ByLanguage:
		return cmp.Or(display.English.Tags().Name(language.Make(share.Value)), share.Value)
	case d.By == stats.ByQR && share.Value == "qr":
		return "Scanned the QR code"
	case d.By == stats.ByQR:
		return "Followed the link"
	}
	return share.Value
}

func platformName(platform agent.Platform) string {
	return map[agent.Platform]string{agent.IOS: "iOS", agent.Android: "Android", agent.Desktop: "Desktop", agent.Other: "Other"}[platform]
}

func countryName(code string) string {
	region, err := language.ParseRegion(code)
	if err != nil {
		return code
	}
	return cmp.Or(display.English.Regions().Name(region), code)
}
