package analytics

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/click/agent"
)

const (
	breakdownLines = 7
	expandedLines  = 100
)

// breakdownCard shows one of its breakdowns at a time.
type breakdownCard struct {
	Title      string
	Breakdowns []breakdown
	// Current is the one that is in view at first.
	Current dimension.Name
}

type breakdown struct {
	dimension.Definition
	Report *report
	// Lines is nil until they are read.
	Lines []breakdownLine
	// HasMore is set where the breakdown can be expanded.
	HasMore bool
}

type breakdownLine struct {
	stats.Counts
	// Host is the start of a link's label, which a narrow screen leaves out.
	Label, Host string
	// Share is of all clicks, and Bar of the first line's figure.
	Share, Bar web.Percent
	// Results describes the line's installs and conversions.
	Results string
	// Only and Except are the addresses of the report with the line as a filter, where it can be one.
	Only, Except string
}

func (r *report) readCards(eager bool) error {
	for _, by := range dimension.Definitions {
		if !r.source.Shows(by.Name) || by.OfLink && r.LinkID != 0 {
			continue
		}
		if len(r.Cards) == 0 || r.Cards[len(r.Cards)-1].Title != by.Group {
			r.Cards = append(r.Cards, breakdownCard{Title: by.Group})
		}
		card, panel := &r.Cards[len(r.Cards)-1], breakdown{Definition: by, Report: r}
		isFirst := len(card.Breakdowns) == 0
		if isFirst || by.Name == r.expanded || eager {
			var err error
			if panel, err = r.readBreakdown(by); err != nil {
				return err
			}
		}
		if panel.isBlank() && by.Name != r.expanded {
			continue
		}
		if card.Breakdowns = append(card.Breakdowns, panel); isFirst || by.Name == r.expanded {
			card.Current = by.Name
		}
	}
	r.Cards = slices.DeleteFunc(r.Cards, func(card breakdownCard) bool { return len(card.Breakdowns) == 0 })
	return nil
}

// IsRead tells a breakdown with no lines from one that the page has yet to fetch.
func (b breakdown) IsRead() bool {
	return b.Lines != nil
}

// isBlank reports whether no visit has a value, so that the breakdown would say nothing.
func (b breakdown) isBlank() bool {
	return len(b.Lines) == 1 && b.Lines[0].Label == b.Blank
}

func (r *report) readBreakdown(by dimension.Definition) (breakdown, error) {
	shown := breakdownLines
	if by.Name == r.expanded {
		shown = expandedLines
	}
	query := r.query()
	if query.By, query.Limit = by.Name, shown+1; by.Name == dimension.Country {
		query.Limit = dimension.MaxValues
	}
	lines, err := r.source.Breakdown(r.request, query)
	if by.Name == dimension.Country {
		r.Map = r.drawMap(lines)
	}
	panel := breakdown{Definition: by, Report: r, Lines: []breakdownLine{}, HasMore: len(lines) > shown && shown < expandedLines}
	for _, line := range lines[:min(len(lines), shown)] {
		described := breakdownLine{
			Counts: line.Counts, Label: labelOf(by, line), Results: r.resultsOf(line.Counts),
			Share: web.PercentOf(line.Clicks, r.Clicks), Bar: web.PercentOf(r.Sort.Of(line.Counts), r.Sort.Of(lines[0].Counts)),
		}
		value := line.Value
		if line.LinkID != 0 {
			value = line.LinkID.String()
			described.Host, _, _ = strings.Cut(described.Label, "/")
		}
		// A share gives a private link's line no id, and so no filter.
		if by.Name != dimension.Link || line.LinkID != 0 {
			described.Only, described.Except = r.Only(by.Name, value), r.Except(by.Name, value)
		}
		panel.Lines = append(panel.Lines, described)
	}
	return panel, err
}

func (r *report) resultsOf(c stats.Counts) string {
	var results []string
	for _, figure := range []stats.Figure{stats.Installs, stats.Leads, stats.Sales} {
		if count := figure.Of(c); count > 0 {
			results = append(results, humanize.Comma(count)+" "+english.PluralWord(int(count), strings.TrimSuffix(string(figure), "s"), ""))
		}
	}
	if rate := rateOf(conversionOf(r.Counts), c); rate > 0 {
		results = append(results, writeRate(rate)+" convert")
	}
	for _, currency := range currenciesOf(c.Revenue) {
		results = append(results, currency.Format(c.Revenue[currency]))
		if perClick := web.PerClick(c.Revenue, currency, c.Clicks); perClick != "" {
			results = append(results, perClick)
		}
	}
	// No-break spaces keep each result on one line.
	return strings.Join(web.Map(results, func(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") }), " · ")
}

func labelOf(by dimension.Definition, line stats.Line) string {
	switch {
	case line.Value == "":
		return by.Blank
	case by.Name == dimension.Link:
		return web.ReadableURL(cmp.Or(line.ShortURL, line.Value))
	case by.Name == dimension.Destination:
		return web.WithoutScheme(line.Value)
	case by.Name == dimension.Params:
		plain, _ := url.QueryUnescape(strings.ReplaceAll(line.Value, "&", ", ")) // a typed filter may be no query
		return cmp.Or(plain, line.Value)
	case by.Name == dimension.Platform:
		return web.PlatformName(agent.Platform(line.Value))
	case by.Name == dimension.Country:
		return web.CountryName(line.Value)
	case by.Name == dimension.Language:
		return cmp.Or(display.English.Tags().Name(language.Make(line.Value)), line.Value)
	case by.Name == dimension.QR && line.Value == "qr":
		return "Scanned the QR code"
	case by.Name == dimension.QR:
		return "Followed the link"
	case by.Name == dimension.Suspect && line.Value == "true":
		return "Looks like a mail scanner"
	case by.Name == dimension.Suspect:
		return "Looks like a person"
	}
	return line.Value
}
