package route

import (
	"cmp"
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
	for _, spoken := range preferredLanguages(acceptLanguage) {
		for _, i := range holding {
			if slices.ContainsFunc(rules[i].Languages, func(wanted string) bool { return strings.HasPrefix(spoken.tag+"-", wanted+"-") }) {
				return i
			}
		}
	}
	return -1
}

type weightedLanguage struct {
	tag    string
	weight float32
}

// preferredLanguages returns the best liked first. It parses each entry by itself,
// because the library gives up on a whole header for one tag that it does not know.
func preferredLanguages(header string) (languages []weightedLanguage) {
	// A browser sends a handful; the cut bounds what a crafted header can cost.
	const maxHeaderBytes = 256
	for entry := range strings.SplitSeq(header[:min(len(header), maxHeaderBytes)], ",") {
		if tags, weights, _ := language.ParseAcceptLanguage(entry); len(tags) == 1 {
			languages = append(languages, weightedLanguage{tag: tags[0].String(), weight: weights[0]})
		}
	}
	slices.SortStableFunc(languages, func(a, b weightedLanguage) int { return cmp.Compare(b.weight, a.weight) })
	return languages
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
