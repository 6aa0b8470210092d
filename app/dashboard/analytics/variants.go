package analytics

import (
	"slices"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/link"
)

type variantResult struct {
	Name   string
	Clicks int64
	Share  web.Percent
	// URL and Planned are known to members only, and only while the link has the variant.
	URL     string
	Planned web.Percent
}

func (r *report) readVariants() error {
	query := r.query()
	query.By = dimension.Variant
	lines, err := r.source.Breakdown(r.request, query)
	lines = slices.DeleteFunc(lines, func(line stats.Line) bool { return line.Value == "" })
	var inSplit int64
	for _, line := range lines {
		inSplit += line.Clicks
	}
	for _, line := range lines {
		r.Variants = append(r.Variants, variantResult{Name: line.Value, Clicks: line.Clicks, Share: web.PercentOf(line.Clicks, inSplit)})
	}
	return err
}

// describeVariants adds each variant's destination and weight, and the variants that nobody has reached yet.
func (r *report) describeVariants(l *link.Link) {
	for _, label := range l.Variants {
		if at := slices.IndexFunc(r.Variants, func(result variantResult) bool { return result.Name == label.Variant }); at >= 0 {
			r.Variants[at].URL = label.URL
		}
	}
	var weights int64
	for _, variant := range l.Split {
		weights += int64(variant.Weight)
	}
	for i, variant := range l.Split {
		name := l.VariantName(i)
		at := slices.IndexFunc(r.Variants, func(result variantResult) bool { return result.Name == name })
		if at < 0 {
			at, r.Variants = len(r.Variants), append(r.Variants, variantResult{Name: name})
		}
		r.Variants[at].URL, r.Variants[at].Planned = variant.URL, web.PercentOf(int64(variant.Weight), weights)
	}
}
