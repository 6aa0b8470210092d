package link_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signpost/domain/link"
)

// BenchmarkListOfAMillion needs a few minutes to fill its store. Run it with -benchtime 5x.
func BenchmarkListOfAMillion(b *testing.B) {
	const links, batch = 1_000_000, 5000
	f := newFixture(b)
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 20_000)
	for i := range words {
		for range 2 + random.IntN(3) {
			words[i] += string("bcdfghklmnprstvw"[random.IntN(16)]) + string("aeiou"[random.IntN(5)])
		}
	}
	frequency := rand.NewZipf(random, 1.1, 10, uint64(len(words)-1))
	word := func() string { return words[frequency.Uint64()] }
	var oldest link.Link
	for first := 0; first < links; first += batch {
		entries := make([]*link.Entry, batch)
		for i := range entries {
			spec := link.Spec{
				URL:   fmt.Sprintf("https://shop.example/products/%s-%s?item=%d", word(), word(), first+i),
				Title: word() + " " + word() + " " + word(), Tags: []string{fmt.Sprint("tag", i%100)},
			}
			entries[i] = f.imported(link.Request{Spec: spec}, link.ImportedState{Clicks: int64(i % 2 * random.IntN(1000))})
		}
		if f.insert(entries...); first == 0 {
			oldest = entries[1].Link
		}
	}
	start := time.Now()
	f.index()
	b.Logf("indexing took %s a link", time.Since(start)/links)

	for _, c := range []struct {
		name   string
		filter link.Filter
		finds  bool
	}{
		{"first page", link.Filter{}, true},
		{"most clicks", link.Filter{Order: link.MostClicks}, true},
		{"tag", link.Filter{Tag: "tag7"}, true},
		{"word in every link", link.Filter{Search: "shop"}, true},
		{"common word", link.Filter{Search: words[3]}, true},
		{"rare word", link.Filter{Search: words[19_000]}, true},
		{"key of the oldest", link.Filter{Search: oldest.Key}, true},
		{"destination of the oldest", link.Filter{Search: oldest.URL}, true},
		{"short URL", link.Filter{Search: oldest.ShortURL}, true},
		{"absent word", link.Filter{Search: "zucchini"}, false},
		{"absent character", link.Filter{Search: "%"}, false},
		{"common word by clicks", link.Filter{Search: words[3], Order: link.MostClicks}, true},
		{"rare word by clicks", link.Filter{Search: words[19_000], Order: link.MostClicks}, true},
	} {
		c.filter.Limit = 50
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				page, err := f.links.List(b.Context(), f.ada, c.filter)
				require.NoError(b, err)
				require.Equal(b, c.finds, len(page.Links) > 0)
			}
		})
	}
}
