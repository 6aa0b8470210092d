package store

import (
	"slices"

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
	// fieldReferrerHost is for tallies only, and has no column.
	fieldReferrerHost
	// The fields from here on are for raw visits only.
	fieldUserAgent
	fieldReferrer
	fieldCount
)

type textColumn struct {
	field field
	name  string
	of    func(*visit.Facts) *string
}

var textColumns = []textColumn{
	{fieldPlatform, "platform", func(f *visit.Facts) *string { return (*string)(&f.Platform) }},
	{fieldOS, "os", func(f *visit.Facts) *string { return &f.OS }},
	{fieldBrowser, "browser", func(f *visit.Facts) *string { return &f.Browser }},
	{fieldInApp, "in_app", func(f *visit.Facts) *string { return &f.InApp }},
	{fieldCountry, "country", func(f *visit.Facts) *string { return &f.Country }},
	{fieldLanguage, "language", func(f *visit.Facts) *string { return &f.Language }},
	{fieldVariant, "variant", func(f *visit.Facts) *string { return &f.Variant }},
	{fieldDestination, "destination", func(f *visit.Facts) *string { return &f.Destination }},
	{fieldUserAgent, "user_agent", func(f *visit.Facts) *string { return &f.UserAgent }},
	{fieldReferrer, "referrer", func(f *visit.Facts) *string { return &f.Referrer }},
}

// visitTexts holds a visit's texts as ids.
type visitTexts [fieldCount]textID

// The bits of visits.flags. The two after these hold an index into storedKinds.
const (
	flagBot = 1 << iota
	flagQR
	flagKindUnit

	flagKindMask = 3 * flagKindUnit
)

var storedKinds = []visit.Kind{visit.Web, visit.Open, visit.Install}

func kindFlags(kind visit.Kind) int64 {
	return int64(slices.Index(storedKinds, kind)) * flagKindUnit
}

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

func flagsOf(facts *visit.Facts) int64 {
	return kindFlags(facts.Kind) | flagIf(facts.Bot, flagBot) | flagIf(facts.QR, flagQR)
}

func applyFlags(flags int64, facts *visit.Facts) {
	facts.Kind, facts.Bot, facts.QR = storedKinds[flags/flagKindUnit], flags&flagBot != 0, flags&flagQR != 0
}
