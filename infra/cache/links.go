// Package cache keeps in memory what every click and every API call needs.
package cache

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/maypok86/otter/v2"

	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

const (
	// maxDecodedBytes holds about 7,000 plain links. The garbage collector walks them all, several times a second.
	maxDecodedBytes = 10 << 20
	// One in promoteEvery clicks on a packed link puts it among the decoded ones. Busy links soon get there,
	// and rarely clicked ones seldom evict them.
	promoteEvery = 8
	// unknownKeyTTL is also how long another replica can take to see a new link at a key that it was just asked for.
	unknownKeyTTL = 500 * time.Millisecond
	// knownKeyTTL is in effect unlimited: a link stays until it changes or is evicted, so it outlasts a database outage.
	knownKeyTTL = 365 * 24 * time.Hour
	loadTimeout = 3 * time.Second
	// maxPathBytes leaves room for the longest key in any script, with punctuation after it.
	maxPathBytes = 8 * key.MaxChars
)

var errNoLink = fault.Missing("link")

// SlotSource reads all of a slot's live links, each beside the key that leads to it. path may help it to find them.
type SlotSource interface {
	LinksAt(ctx context.Context, slot link.Slot, path string) ([]key.Key, []*link.Link, error)
}

// Links finds links by path. However many ask for a missing one at once, it is read once.
type Links struct {
	packed   *packedLinks
	patterns *Patterns
	slots    *otter.Cache[slotKey, *slotContent]
	// generation goes up to forget everything, reads that are under way included.
	generation atomic.Int64
	finds      atomic.Int64
}

type slotKey struct {
	link.Slot
	generation int64
}

type slotContent struct {
	keys  []key.Key
	links []*link.Link
}

// NewLinks returns an empty cache. It keeps the busiest links decoded, and maxBytes of links packed.
func NewLinks(source SlotSource, patterns *Patterns, maxBytes int64) *Links {
	return &Links{packed: newPackedLinks(source, maxBytes), patterns: patterns, slots: otter.Must(&otter.Options[slotKey, *slotContent]{
		MaximumWeight: maxDecodedBytes,
		Weigher:       weigh,
		ExpiryCalculator: otter.ExpiryWritingFunc(func(entry otter.Entry[slotKey, *slotContent]) time.Duration {
			if len(entry.Value.links) == 0 {
				return unknownKeyTTL
			}
			return knownKeyTTL
		}),
	})}
}

// Find implements click.Links. A key that cannot be checked is Unavailable, never NotFound.
// An exact key wins, and then the most specific pattern.
func (c *Links) Find(ctx context.Context, domain domains.ID, path string) (*link.Link, error) {
	if len(path) > maxPathBytes {
		return nil, errNoLink
	}
	slot := link.SlotOf(domain, path)
	patterns, noExactKey := c.patterns.candidates(slot)
	if !noExactKey {
		if found, err := c.findExact(ctx, slot, path); found != nil || err != nil {
			return found, err
		}
	}
	// docs/{path...} also takes docs, if nothing else does.
	for _, ending := range [...]string{"", "/"} {
		for _, pattern := range patterns {
			values := pattern.Match(path + ending)
			if values == nil {
				continue
			}
			found, err := c.findExact(ctx, pattern.slot, pattern.text)
			if err != nil {
				return nil, err
			}
			if found != nil {
				return found.FilledWith(path, values), nil
			}
		}
	}
	return nil, errNoLink
}

// findExact returns nil if the slot has no such key.
func (c *Links) findExact(ctx context.Context, in link.Slot, path string) (*link.Link, error) {
	slot := slotKey{Slot: in, generation: c.generation.Load()}
	c.finds.Add(1)
	content, cached := c.slots.GetIfPresent(slot)
	if !cached && rand.N(promoteEvery) > 0 {
		content, cached = c.packed.get(in)
	}
	if !cached {
		var err error
		if content, err = c.load(ctx, slot, path); err != nil {
			return nil, err
		}
	}
	if index := key.Match(path, content.keys); index >= 0 {
		return content.links[index], nil
	}
	return nil, nil
}

func (c *Links) load(ctx context.Context, slot slotKey, path string) (*slotContent, error) {
	if !utf8.ValidString(slot.Fold) || strings.Contains(slot.Fold, "\x00") {
		return nil, errNoLink
	}
	slot.Fold = strings.Clone(slot.Fold) // it may be part of the server's buffer
	return c.slots.Get(ctx, slot, otter.LoaderFunc[slotKey, *slotContent](func(ctx context.Context, slot slotKey) (*slotContent, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
		defer cancel()
		return c.packed.load(ctx, slot.Slot, path)
	}))
}

// Forget listens to change.Keys. The packed links go first, or a click could decode the old one again.
func (c *Links) Forget(_ context.Context, subject string) error {
	if slot, ok := link.ParseSlot(subject); ok {
		c.packed.forget(slot)
		c.slots.Invalidate(slotKey{Slot: slot, generation: c.generation.Load()})
	} else {
		c.packed.forgetAll()
		c.generation.Add(1)
		c.slots.InvalidateAll()
	}
	return nil
}

// Hits counts the finds that needed no read.
func (c *Links) Hits() int64 { return c.finds.Load() - c.Misses() }

// Misses counts the reads.
func (c *Links) Misses() int64 { return c.packed.reads.Load() }

// Size returns about how many slots are cached.
func (c *Links) Size() int64 { return max(c.packed.size(), int64(c.slots.EstimatedSize())) }
