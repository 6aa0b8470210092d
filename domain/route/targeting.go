package route

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"signpost/domain/link"
)

// matchRule returns the index of the first rule that holds, or -1. Among rules that name languages,
// only the one that best suits the visitor's order of preference can hold.
func matchRule(rules []link.Rule, visitor *Visitor, now time.Time) int {
	if len(rules) == 0 {
		return -1
	}
	query, _ := url.ParseQuery(visitor.Query) // pairs that do not parse match no rule
	var holding []int
	for i := range rules {
		if holdsButForLanguage(&rules[i], visitor, query, now) {
			holding = append(holding, i)
		}
	}
	preferred := preferredRule(rules, holding, visitor.AcceptLanguage)
	for _, i := range holding {
		if len(rules[i].Languages) == 0 || i == preferred {
			return i
		}
	}
	return -1
}

func holdsButForLanguage(rule *link.Rule, visitor *Visitor, query url.Values, now time.Time) bool {
	return (len(rule.Platforms) == 0 || slices.Contains(rule.Platforms, visitor.Agent.Platform)) &&
		(len(rule.Countries) == 0 || slices.Contains(rule.Countries, visitor.Country)) &&
		(rule.From.IsZero() || !now.Before(rule.From)) &&
		(rule.Until.IsZero() || now.Before(rule.Until)) &&
		(rule.Query.Name == "" || query.Has(rule.Query.Name)) &&
		(rule.Query.Value == "" || slices.Contains(query[rule.Query.Name], rule.Query.Value))
}

func preferredRule(rules []link.Rule, holding []int, acceptLanguage string) int {
	// A browser sends a handful of languages; the cut bounds what a crafted header can cost.
	const maxLanguages = 20
	tags, _, _ := language.ParseAcceptLanguage(acceptLanguage) // a header that does not parse names no language
	for _, tag := range tags[:min(len(tags), maxLanguages)] {
		spoken := tag.String() + "-"
		for _, i := range holding {
			if slices.ContainsFunc(rules[i].Languages, func(wanted string) bool { return strings.HasPrefix(spoken, wanted+"-") }) {
				return i
			}
		}
	}
	return -1
}

func pickVariant(split []link.Variant, lot uint64) int {
	total := 0
	for _, variant := range split {
		total += variant.Weight
	}
	point := int(lot % uint64(total))
	index := 0
	for ; point >= split[index].Weight; index++ {
		point -= split[index].Weight
	}
	return index
}
