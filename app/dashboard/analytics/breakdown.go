package analytics

import (
	"cmp"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/click/agent"
)

const breakdownLines = 7

// breakdownCard shows one of its breakdowns at a time.
type breakdownCard struct {
	Title      string
	Breakdowns []breakdown
}

type breakdown struct {
	By    dimension.Name
	Title string
	Lines []breakdownLine
}

type breakdownLine struct {
	Label  string
	Clicks int64
	// Share is of all clicks, and Bar of the largest line's.
	Share, Bar web.Percent
	// Report is the address of the line's own report, where it has one.
	Report string
}

func (r *report) breakdowns(source reportSource, query stats.Query) (cards []breakdownCard, err error) {
	query.Limit = breakdownLines
	for _, by := range dimension.Definitions {
		if by.Group == "" || !source.Shows(by.Name) || by.OfLink && r.Subject.LinkID != 0 {
			continue
		}
		query.By = by.Name
		lines, err := source.Breakdown(r.request, query)
		if err != nil {
			return nil, err
		}
		if len(cards) == 0 || cards[len(cards)-1].Title != by.Group {
			cards = append(cards, breakdownCard{Title: by.Group})
		}
		card := &cards[len(cards)-1]
		card.Breakdowns = append(card.Breakdowns, breakdown{By: by.Name, Title: by.Label, Lines: r.lines(by, lines)})
	}
	return cards, nil
}

func (r *report) lines(by dimension.Definition, shares []stats.Line) []breakdownLine {
	lines := make([]breakdownLine, len(shares))
	for i, share := range shares {
		lines[i] = breakdownLine{
			Label: labelOf(by, share), Clicks: share.Clicks, Report: r.reportOn(by.Name, share),
			Share: web.PercentOf(share.Clicks, r.Counts.Clicks), Bar: web.PercentOf(share.Clicks, shares[0].Clicks),
		}
	}
	return lines
}

func labelOf(by dimension.Definition, share stats.Line) string {
	switch {
	case share.Value == "":
		return by.Blank
	case by.Name == dimension.Link:
		return web.WithoutScheme(cmp.Or(share.ShortURL, share.Value))
	case by.Name == dimension.Destination:
		return web.WithoutScheme(share.Value)
	case by.Name == dimension.Platform:
		return web.PlatformName(agent.Platform(share.Value))
	case by.Name == dimension.Country:
		return web.CountryName(share.Value)
	case by.Name == dimension.Language:
		return cmp.Or(display.English.Tags().Name(language.Make(share.Value)), share.Value)
	case by.Name == dimension.QR && share.Value == "qr":
		return "Scanned the QR code"
	case by.Name == dimension.QR:
		return "Followed the link"
	}
	return share.Value
}
