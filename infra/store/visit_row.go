package store

import (
	"slices"

	"signpost/domain/link"
	"signpost/domain/visit"
)

// field numbers the texts of a visit. Tallies store these numbers, so they never change.
type field int

const (
	fieldPlatform field = iota
	fieldOS
	fieldBrowser
	fieldInApp
	fieldCountry
	fieldLanguage
	fieldVariant
	fieldDestination
	// fieldReferrerHost is for tallies only.
	fieldReferrerHost
	// The fields from here on are for raw visits only.
	fieldUserAgent
	fieldReferrer
	fieldCount
)

// fieldLink is for link tallies only. Its values are links' ids.
const fieldLink field = 1<<fieldBits - 1

// visitFields are the texts that a raw visit keeps, in their stored order.
var visitFields = [...]struct {
	field field
	of    func(*visit.Facts) *string
}{
	{fieldPlatform, func(f *visit.Facts) *string { return (*string)(&f.Platform) }},
	{fieldOS, func(f *visit.Facts) *string { return &f.OS }},
	{fieldBrowser, func(f *visit.Facts) *string { return &f.Browser }},
	{fieldInApp, func(f *visit.Facts) *string { return &f.InApp }},
	{fieldCountry, func(f *visit.Facts) *string { return &f.Country }},
	{fieldLanguage, func(f *visit.Facts) *string { return &f.Language }},
	{fieldVariant, func(f *visit.Facts) *string { return &f.Variant }},
	{fieldDestination, func(f *visit.Facts) *string { return &f.Destination }},
	{fieldUserAgent, func(f *visit.Facts) *string { return &f.UserAgent }},
	{fieldReferrer, func(f *visit.Facts) *string { return &f.Referrer }},
}

// visitTexts holds a visit's texts as ids.
type visitTexts [fieldCount]textID

// storedVisit is a raw visit as a block holds it.
type storedVisit struct {
	id    visit.ID
	at    millis
	link  link.ID
	flags int64
	texts visitTexts
}

// The bits of a visit's flags. The two after these hold an index into storedKinds.
const (
	flagBot = 1 << iota
	flagQR
	flagKindUnit
)

var storedKinds = []visit.Kind{visit.Web, visit.Open, visit.Install}

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

func flagsOf(facts *visit.Facts) int64 {
	return int64(slices.Index(storedKinds, facts.Kind))*flagKindUnit | flagIf(facts.Bot, flagBot) | flagIf(facts.QR, flagQR)
}

// facts returns all but the texts.
func (v *storedVisit) facts() visit.Facts {
	return visit.Facts{
		At: v.at.time(), LinkID: v.link, Kind: storedKinds[v.flags/flagKindUnit], Bot: v.flags&flagBot != 0, QR: v.flags&flagQR != 0,
	}
}
