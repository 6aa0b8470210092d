package route

import (
	"net/url"
	"slices"
	"time"

	"golang.org/x/text/language"

	"signpost/domain/link"
)

// matchRule returns the index of the first rule that matches, or -1.
func matchRule(rules []link.Rule, visitor *Visitor, now time.Time) int {
	if len(rules) == 0 {
		return -1
	}
	query, _ := url.ParseQuery(visitor.Query) // pairs that do not parse match no rule
	preferred := preferredLanguage(visitor.AcceptLanguage)
	for i := range rules {
		if ruleMatches(&rules[i], visitor, query, preferred, now) {
			return i
		}
	}
	return -1
}

func ruleMatches(rule *link.Rule, visitor *Visitor, query url.Values, preferred language.Tag, now time.Time) bool {
	coversPreferred := func(wanted string) bool { return covers(wanted, preferred) }
	return (len(rule.Platforms) == 0 || slices.Contains(rule.Platforms, visitor.Agent.Platform)) &&
		(len(rule.Countries) == 0 || slices.Contains(rule.Countries, visitor.Country)) &&
		(rule.From.IsZero() || !now.Before(rule.From)) &&
		(rule.Until.IsZero() || now.Before(rule.Until)) &&
		(rule.Query.Name == "" || query.Has(rule.Query.Name)) &&
		(rule.Query.Value == "" || slices.Contains(query[rule.Query.Name], rule.Query.Value)) &&
		(len(rule.Languages) == 0 || slices.ContainsFunc(rule.Languages, coversPreferred))
}

// VariantFor returns the letter of the visitor's variant in a link's split.
func VariantFor(l *link.Link, visitor *Visitor) string {
	return l.VariantName(variantIndex(l, visitor))
}

func variantIndex(l *link.Link, visitor *Visitor) int {
	for i := 0; i < len(l.Split) && visitor.Variant != ""; i++ {
		if l.VariantName(i) == visitor.Variant {
			return i
		}
	}
	point, index := int(visitor.SplitHash%uint64(link.TotalWeight(l.Split))), 0
	for ; point >= l.Split[index].Weight; index++ {
		point -= l.Split[index].Weight
	}
	return index
}
