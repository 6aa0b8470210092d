package cache

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only moves pools aside
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestALinkWeighsAboutWhatItHolds(t *testing.T) {
	const site = "https://shop.example/sale"
	rule := link.Rule{URL: site, Countries: slices.Repeat([]string{"DE"}, 250), Languages: slices.Repeat([]string{"pt-BR"}, 250)}
	data := link.Data{}
	for i := range link.MaxDataPairs {
		data[fmt.Sprint("name", i)] = strings.Repeat("x", 70)
	}
	for name, spec := range map[string]link.Spec{
		"plain": {URL: site},
		"rules": {URL: site, Rules: []link.Rule{rule, rule}},
		"data":  {URL: site, Data: data},
		"tags":  {URL: site, Tags: slices.Repeat([]string{strings.Repeat("題", 60)}, 20)},
	} {
		stored, err := json.Marshal(spec)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(stored, new(link.Spec)), "the first reading fills the decoder's caches")
		content, before := &slotContent{}, liveHeap()
		for range 300 {
			read := &link.Link{}
			require.NoError(t, json.Unmarshal(stored, &read.Spec))
			content.links = append(content.links, read)
		}
		held := liveHeap() - before
		assert.InEpsilon(t, held, int(weigh(slotKey{}, content)), 0.5, name)
	}
}
