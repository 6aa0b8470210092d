package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/click/agent"
)

// Limits on rules and splits.
const (
	MaxRules      = 50
	MaxRuleValues = 250
	MaxVariants   = 26
	MaxWeight     = 10_000

	maxParameterChars = 200
)

// Rule sends visitors who meet all of its conditions to a URL. Within a list, any one value will do.
type Rule struct {
	Platforms []agent.Platform `json:"platforms,omitempty" enum:"ios,android,desktop,other"`
	Countries []string         `json:"countries,omitempty" doc:"Two-letter ISO codes."`
	Languages []string         `json:"languages,omitempty" doc:"Such as de or pt-BR."`
	From      time.Time        `json:"from,omitzero"`
	Until     time.Time        `json:"until,omitzero"`
	Query     Parameter        `json:"query,omitzero" doc:"A parameter in the short link's query."`
	URL       string           `json:"url"`
}

// Parameter matches a query parameter. With no value, its presence is enough.
type Parameter struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

func (s *Spec) cleanTargeting() error {
	if len(s.Rules) > MaxRules {
		return fault.Field("rules", "holds more than %d rules", MaxRules)
	}
	for i := range s.Rules {
		if err := s.Rules[i].clean(fmt.Sprintf("rules[%d]", i)); err != nil {
			return err
		}
	}
	return cleanSplit(s.Split)
}

func cleanSplit(split []Variant) error {
	if len(split) > MaxVariants {
		return fault.Field("split", "holds more than %d variants", MaxVariants)
	}
	for i, variant := range split {
		if variant.Weight < 0 || variant.Weight > MaxWeight {
			return fault.Field(fmt.Sprintf("split[%d].weight", i), "must be from 0 to %d", MaxWeight)
		}
	}
	if len(split) > 0 && TotalWeight(split) == 0 {
		return fault.Field("split", "needs a variant with a weight above 0")
	}
	return nil
}

func (r *Rule) clean(field string) error {
	err := cmp.Or(
		cleanValues(field+".platforms", r.Platforms, cleanPlatform, "ios, android, desktop or other"),
		cleanValues(field+".countries", r.Countries, cleanCountry, "a two-letter country code such as DE"),
		cleanValues(field+".languages", r.Languages, cleanLanguage, "a language such as de or pt-BR"),
		cleanWindow(field+".from", &r.From, field+".until", &r.Until),
		plaintext.Line(field+".query.name", &r.Query.Name, maxParameterChars),
		plaintext.Line(field+".query.value", &r.Query.Value, maxParameterChars),
	)
	switch {
	case err != nil:
		return err
	case r.Query.Name == "" && r.Query.Value != "":
		return fault.Field(field+".query.name", "is required with a value")
	case len(r.Platforms)+len(r.Countries)+len(r.Languages) == 0 && r.From.IsZero() && r.Until.IsZero() && r.Query.Name == "":
		return fault.Field(field, "has no condition")
	}
	return nil
}

func cleanValues[T ~string](field string, values []T, clean func(string) (T, bool), expected string) error {
	if len(values) > MaxRuleValues {
		return fault.Field(field, "holds more than %d values", MaxRuleValues)
	}
	for i, value := range values {
		cleaned, ok := clean(strings.TrimSpace(string(value)))
		if !ok {
			return fault.Field(field, "holds %.40q, which is not %s", value, expected)
		}
		values[i] = cleaned
	}
	return nil
}

func cleanPlatform(text string) (agent.Platform, bool) {
	platform := agent.Platform(strings.ToLower(text))
	return platform, slices.Contains(agent.Platforms, platform)
}

// cleanCountry turns UK into GB, since no source of countries ever says UK.
func cleanCountry(text string) (string, bool) {
	region, err := language.ParseRegion(text)
	region = region.Canonicalize()
	return region.String(), err == nil && region.IsCountry()
}

func cleanLanguage(text string) (string, bool) {
	const maxTagBytes = 35
	if len(text) > maxTagBytes {
		return "", false
	}
	tag, err := language.Parse(text)
	return tag.String(), err == nil && !tag.IsRoot()
}
