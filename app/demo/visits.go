package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
	"signpost/domain/click/route"
	"signpost/domain/link"
)

const (
	day      = 24 * time.Hour
	regulars = 900
)

// Crowd makes up visits, and sends each through the routing that a real one takes.
type Crowd struct {
	parts       Parts
	links       []*link.Link
	random      *rand.Rand
	records     []visit.Record
	conversions []conversion.Conversion
}

func (c *Crowd) visit(l *link.Link, traffic sample, now time.Time) {
	targets := []*link.Link{l}
	if len(traffic.paths) > 0 {
		targets = nil
		for _, path := range traffic.paths {
			targets = append(targets, l.FilledWith(path, l.Pattern().Match(path)))
		}
	}
	c.links = append(c.links, targets[0])
	for start := l.CreatedAt.Truncate(day).Add(day); start.Before(now); start = start.Add(day) {
		count := traffic.daily * (0.75 + c.random.Float64()/2)
		if weekday := start.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			count *= 0.7
		}
		for range int(count) {
			who := personNumber(c.random.Uint64N(regulars))
			at := start.Add(time.Duration(pick(c.random, localHours)-who.utcOffset)*time.Hour + time.Duration(c.random.Int64N(int64(time.Hour))))
			switch {
			case at.After(now):
			case c.random.Float64() < traffic.scanned:
				c.arrive(pick(c.random, targets), who, channel{interest: 1}, at).QR = true
			default:
				c.arrive(pick(c.random, targets), who, pick(c.random, channels), at)
			}
		}
	}
}

// scanNewsletters has some companies' mail scanners open every link of each Tuesday's newsletter.
func (c *Crowd) scanNewsletters(now time.Time) {
	for sent := now.Truncate(day).Add(-16 * time.Hour); now.Sub(sent) < 18*day; sent = sent.Add(-day) {
		for scanner := range uint64(6) {
			for i, l := range c.links {
				if sent.UTC().Weekday() == time.Tuesday {
					who := person{number: regulars + scanner, userAgent: windows, home: livesIn("US", "Virginia", "Boydton", "en", -5)}
					c.arrive(l, who, channel{query: newsletter.query}, sent.Add(time.Duration(i)*200*time.Millisecond))
				}
			}
		}
	}
}

// arrive returns the click, which has yet to be committed.
func (c *Crowd) arrive(l *link.Link, who person, by channel, at time.Time) *visit.Record {
	visitor := route.Visitor{
		Agent: c.parts.Agents.Classify(who.userAgent), Country: who.Country, AcceptLanguage: who.language, Query: by.query,
		SplitHash: rand.NewPCG(who.number, 3).Uint64(), DeviceChecked: true,
	}
	decision := route.Decide(l, &visitor, at)
	record := visit.Record{WorkspaceID: l.WorkspaceID, Visitor: uint64(visit.DayOf(at))<<32 | who.number, Facts: visit.Facts{
		At: at, LinkID: l.ID, Kind: visit.Web, UserAgent: who.userAgent, Platform: visitor.Agent.Platform, Bot: visitor.Agent.Bot,
		OS: visitor.Agent.OS, Browser: visitor.Agent.Browser, InApp: visitor.Agent.InApp, Referrer: by.referrer,
		Destination: decision.Destination, Variant: decision.Variant, UTM: decision.UTM(l),
		Country: who.Country, Region: who.Region, City: who.City, Language: who.language,
		SharedBy: l.SharedBy, Params: visit.Params(l.Params.Query()),
	}}
	if record.IsClick() && decision.DeepLink != "" {
		c.openApp(record)
	}
	if record.IsClick() && l.TracksConversions(false) {
		record.ClickID = fmt.Sprintf("clk_sample%016x", c.random.Uint64())
		c.convert(&record, by.interest)
	}
	c.records = append(c.records, record)
	return &c.records[len(c.records)-1]
}

func (c *Crowd) openApp(record visit.Record) {
	if roll := c.random.Float64(); roll < 0.7 {
		if record.Kind = visit.Open; roll < 0.15 {
			record.Kind = visit.Install
		}
		c.records = append(c.records, record)
	}
}

func (c *Crowd) convert(click *visit.Record, interest float64) {
	if click.Variant == "B" {
		interest *= 2.2
	}
	add := func(event conversion.Event) {
		event.EventID, event.At = fmt.Sprintf("sample-%016x", c.random.Uint64()), click.At
		c.conversions = append(c.conversions, conversion.Conversion{Event: event, ClickID: click.ClickID, LinkID: click.LinkID})
	}
	roll := c.random.Float64()
	if roll < 0.07*interest {
		add(conversion.Event{Type: conversion.Lead, Name: "Sample sign-up"})
	}
	if roll < 0.02*interest {
		add(conversion.Event{Type: conversion.Sale, Name: "Sample order", Amount: pick(c.random, []int64{2900, 4900, 7900, 12900}), Currency: "EUR"})
	}
}

// SendOne makes up a visit at this moment, so that the live list has something to show.
func (c *Crowd) SendOne(ctx context.Context) error {
	c.arrive(c.links[c.random.IntN(len(c.links))], personNumber(c.random.Uint64N(regulars)), pick(c.random, channels), time.Now())
	return c.commit(ctx)
}

func (c *Crowd) commit(ctx context.Context) error {
	const journal = "demo"
	records, conversions := c.records, c.conversions
	c.records, c.conversions = nil, nil
	slices.SortStableFunc(records, func(a, b visit.Record) int { return a.At.Compare(b.At) })
	slices.SortStableFunc(conversions, func(a, b conversion.Conversion) int { return a.At.Compare(b.At) })
	from, err := c.parts.Sink.JournalPosition(ctx, journal)
	if err != nil {
		return err
	}
	if err := c.parts.Sink.CommitVisits(ctx, visit.Batch{JournalID: journal, From: from, To: from + 1, Records: records}); err != nil {
		return err
	}
	return c.parts.Conversions.WriteConversions(ctx, c.links[0].WorkspaceID, func(tx conversion.Tx) error {
		for i := range conversions {
			if err := tx.Insert(&conversions[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
