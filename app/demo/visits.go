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

// Traffic makes up visits, and sends each through the routing that a real one takes.
type Traffic struct {
	parts       Parts
	links       []*link.Link
	random      *rand.Rand
	records     []visit.Record
	conversions []conversion.Conversion
}

func (t *Traffic) visit(l *link.Link, s sample, now time.Time) {
	targets := []*link.Link{l}
	if len(s.paths) > 0 {
		targets = nil
		for _, path := range s.paths {
			targets = append(targets, l.FilledWith(path, l.Pattern().Match(path)))
		}
	}
	t.links = append(t.links, targets[0])
	for start := l.CreatedAt.Truncate(day).Add(day); start.Before(now); start = start.Add(day) {
		count := s.daily * (0.75 + t.random.Float64()/2)
		if weekday := start.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			count *= 0.7
		}
		for range int(count) {
			who := personNumber(t.random.Uint64N(regulars))
			at := start.Add(time.Duration(pick(t.random, localHours)-who.utcOffset)*time.Hour + time.Duration(t.random.Int64N(int64(time.Hour))))
			switch {
			case at.After(now):
			case t.random.Float64() < s.scanned:
				t.addClick(pick(t.random, targets), who, channel{interest: 1}, at).QR = true
			default:
				t.addClick(pick(t.random, targets), who, pick(t.random, channels), at)
			}
		}
	}
}

// scanNewsletters has some companies' mail scanners open every link of each Tuesday's newsletter.
func (t *Traffic) scanNewsletters(now time.Time) {
	for sent := now.Truncate(day).Add(-16 * time.Hour); now.Sub(sent) < 18*day; sent = sent.Add(-day) {
		for scanner := range uint64(6) {
			for i, l := range t.links {
				if sent.UTC().Weekday() == time.Tuesday {
					who := person{number: regulars + scanner, userAgent: windows, home: livesIn("US", "Virginia", "Boydton", "en", -5)}
					t.addClick(l, who, channel{query: newsletter.query}, sent.Add(time.Duration(i)*200*time.Millisecond))
				}
			}
		}
	}
}

// addClick returns the click, which has yet to be committed.
func (t *Traffic) addClick(l *link.Link, who person, by channel, at time.Time) *visit.Record {
	visitor := route.Visitor{
		Agent: t.parts.Agents.Classify(who.userAgent), Country: who.Country, AcceptLanguage: who.language, Query: by.query,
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
		t.openApp(record)
	}
	if record.IsClick() && l.TracksConversions(false) {
		record.ClickID = fmt.Sprintf("clk_sample%016x", t.random.Uint64())
		t.convert(&record, by.interest)
	}
	t.records = append(t.records, record)
	return &t.records[len(t.records)-1]
}

func (t *Traffic) openApp(record visit.Record) {
	if roll := t.random.Float64(); roll < 0.7 {
		if record.Kind = visit.Open; roll < 0.15 {
			record.Kind = visit.Install
		}
		t.records = append(t.records, record)
	}
}

func (t *Traffic) convert(click *visit.Record, interest float64) {
	if click.Variant == "B" {
		interest *= 2.2
	}
	add := func(event conversion.Event) {
		event.EventID, event.At = fmt.Sprintf("sample-%016x", t.random.Uint64()), click.At
		t.conversions = append(t.conversions, conversion.Conversion{Event: event, ClickID: click.ClickID, LinkID: click.LinkID})
	}
	roll := t.random.Float64()
	if roll < 0.07*interest {
		add(conversion.Event{Type: conversion.Lead, Name: "Sample sign-up"})
	}
	if roll < 0.02*interest {
		add(conversion.Event{Type: conversion.Sale, Name: "Sample order", Amount: pick(t.random, []int64{2900, 4900, 7900, 12900}), Currency: "EUR"})
	}
}

// SendOne makes up a visit at this moment, so that the live list has something to show.
func (t *Traffic) SendOne(ctx context.Context) error {
	t.addClick(t.links[t.random.IntN(len(t.links))], personNumber(t.random.Uint64N(regulars)), pick(t.random, channels), time.Now())
	return t.commit(ctx)
}

func (t *Traffic) commit(ctx context.Context) error {
	const journal = "demo"
	records, conversions := t.records, t.conversions
	t.records, t.conversions = nil, nil
	slices.SortStableFunc(records, func(a, b visit.Record) int { return a.At.Compare(b.At) })
	slices.SortStableFunc(conversions, func(a, b conversion.Conversion) int { return a.At.Compare(b.At) })
	from, err := t.parts.Sink.JournalPosition(ctx, journal)
	if err != nil {
		return err
	}
	if err := t.parts.Sink.CommitVisits(ctx, visit.Batch{JournalID: journal, From: from, To: from + 1, Records: records}); err != nil {
		return err
	}
	return t.parts.Conversions.WriteConversions(ctx, t.links[0].WorkspaceID, func(tx conversion.Tx) error {
		for i := range conversions {
			if err := tx.Insert(&conversions[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
