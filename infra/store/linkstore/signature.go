package linkstore

import (
	"hash/fnv"
	"slices"
	"strings"

	"signpost/domain/link"
)

// The search index is a bit-sliced signature file: plain rows, which work alike in both databases.
//
// A link has features: each run of one to three characters in its words, and each thing that a list filters by.
// A feature hashes to a slice, a row with one bit for each link of a segment of ids. A link can match a query
// only if it has its bit in every slice of the query's features. Other links may have too, and a bit is never
// cleared, so the index only proposes: link.Query.Matches decides.
//
// All of this file is part of the stored format. To change it, empty the search_ tables in a migration.
const (
	// SegmentLinks makes a slice 1,000 bytes, which fills a page of either database well.
	SegmentLinks  = 8000
	sliceBytes    = SegmentLinks / 8
	sliceBits     = 10
	segmentSlices = 1 << sliceBits
	longestRun    = 3
	// facetFeatures makes a chance match unlikely even when a query has no other feature.
	facetFeatures = 4
)

type (
	feature uint64
	segment int64
	// bitmap has one bit for each link of a segment.
	bitmap [sliceBytes]byte
)

func segmentOf(id link.ID) segment {
	return segment(id / SegmentLinks)
}

func (s segment) first() link.ID {
	return link.ID(s) * SegmentLinks
}

// slice returns the id of a feature's row. Each segment hashes differently, so that a rare
// feature that shares a slice with a common one does so in few segments.
func (s segment) slice(f feature) int64 {
	const golden = 0x9e3779b97f4a7c15
	mixed := (uint64(f) + uint64(s)*golden) * golden
	mixed = (mixed ^ mixed>>32) * golden
	return int64(s)<<sliceBits | int64(mixed>>(64-sliceBits))
}

func (b *bitmap) set(id link.ID) {
	b[id%SegmentLinks/8] |= 1 << (id % 8)
}

func (b *bitmap) has(id link.ID) bool {
	return b[id%SegmentLinks/8]&(1<<(id%8)) != 0
}

func linkFeatures(features []feature, l *link.Link) []feature {
	features = appendFacet(features, "workspace", l.WorkspaceID.String())
	features = appendFacet(features, "domain", l.DomainID.String())
	features = appendFacet(features, "archived", string(l.Shelf()))
	features = appendFacet(features, "campaign", l.UTM.Campaign)
	for _, tag := range l.Tags {
		features = appendFacet(features, "tag", tag)
	}
	for word := range strings.FieldsSeq(l.SearchText()) {
		for length := 1; length <= longestRun; length++ {
			features = appendRuns(features, word, length)
		}
	}
	return features
}

// queryFeatures puts first what is likeliest to be rare: long runs, and the end of a URL.
func queryFeatures(q *link.Query) (features []feature) {
	if q.Shelf != link.Both {
		features = appendFacet(features, "archived", string(q.Shelf))
	}
	features = appendFacet(features, "workspace", q.WorkspaceID.String())
	if q.DomainID != 0 {
		features = appendFacet(features, "domain", q.DomainID.String())
	}
	features = appendFacet(appendFacet(features, "campaign", q.Campaign), "tag", q.Tag)
	for length := 1; length <= longestRun; length++ {
		for _, term := range q.Terms {
			features = appendRuns(features, term, length)
		}
	}
	slices.Reverse(features)
	seen := map[feature]bool{}
	return slices.DeleteFunc(features, func(f feature) bool {
		repeated := seen[f]
		seen[f] = true
		return repeated
	})
}

func appendFacet(features []feature, name, value string) []feature {
	if value == "" {
		return features
	}
	hash := fnv.New64a()
	hash.Write([]byte(name + "=" + value))
	for i := range feature(facetFeatures) {
		features = append(features, feature(hash.Sum64())+i)
	}
	return features
}

func appendRuns(features []feature, word string, length int) []feature {
	const runeBits = 21
	var run feature
	read := 0
	for _, r := range word {
		run = (run<<runeBits | feature(r)) & (1<<(runeBits*length) - 1)
		if read++; read >= length {
			features = append(features, run)
		}
	}
	return features
}
