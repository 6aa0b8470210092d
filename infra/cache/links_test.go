package cache

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/infra/store/storetest"
)

type sourceFunc func(context.Context, link.Slot) ([]key.Key, []*link.Link, error)

func (f sourceFunc) LinksAt(ctx context.Context, slot link.Slot, _ string) ([]key.Key, []*link.Link, error) {
	return f(ctx, slot)
}

func TestAPackedLinkEqualsTheStoredOne(t *testing.T) {
	ctx, stores := t.Context(), storetest.Open(t)
	links, ada := link.NewService(stores.Links, storetest.Directory(t, stores), link.Policy{}), storetest.Member(t, stores, "ada@example.com")
	split := func(last string) []link.Variant {
		return []link.Variant{{URL: "https://shop.example/a", Weight: 1}, {URL: "https://shop.example/" + last, Weight: 1}}
	}
	made, _, err := links.Create(ctx, ada, link.Request{Key: "Old", Password: "sesame", Spec: link.Spec{
		URL: "https://shop.example/?a=<1>&b", MaxClicks: 50, ForwardQuery: new(false), WebhookURL: "https://logs.example/", Split: split("b"),
	}})
	require.NoError(t, err)
	err = stores.Writer(ctx).Exec("UPDATE links SET key = 'new', disabled = TRUE, fetched_head = '<title>', split_history = ? WHERE id = ?",
		[]byte(`["https://shop.example/c"]`), made.ID).Error
	require.NoError(t, err)

	packed, slot := newPackedLinks(stores.Links, 1), link.SlotOf(domains.BaseID, "old")
	stored, err := packed.load(ctx, slot, "")
	require.NoError(t, err)
	require.Len(t, stored.links, 1)
	unpacked, err := packed.load(ctx, slot, "")
	require.NoError(t, err)
	assert.EqualValues(t, 1, packed.reads.Load())
	assert.Equal(t, stored, unpacked)
}

func TestAReadThatAnEditOvertakesIsNotKept(t *testing.T) {
	slot := link.SlotOf(domains.BaseID, "sale")
	for _, subject := range []string{slot.String(), ""} {
		var cache *Links
		destination := "https://shop.example/old"
		cache = NewLinks(sourceFunc(func(ctx context.Context, _ link.Slot) (keys []key.Key, links []*link.Link, err error) {
			read := &link.Link{Key: "sale", Spec: link.Spec{URL: destination}}
			if cache.Misses() == 1 {
				destination, err = "https://shop.example/new", cache.Forget(ctx, subject)
			}
			return []key.Key{{Text: "sale"}}, []*link.Link{read}, err
		}), NewPatterns(nil), 1)
		_, err := cache.Find(t.Context(), domains.BaseID, "sale") // it overlaps the edit, and may get either
		require.NoError(t, err)
		found, err := cache.Find(t.Context(), domains.BaseID, "sale")
		require.NoError(t, err)
		assert.Equal(t, "https://shop.example/new", found.URL)
		assert.EqualValues(t, 2, cache.Misses())
	}
}
