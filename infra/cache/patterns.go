package cache

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"signpost/domain/link"
	"signpost/domain/link/key"
)

// PatternSource reads patterns by their domain and prefix, and the keys that start like them.
type PatternSource interface {
	AllPatterns(ctx context.Context) (map[link.Slot][]link.StoredPattern, error)
	PatternsAt(ctx context.Context, prefix link.Slot) (map[link.Slot][]link.StoredPattern, error)
	// EachFoldUnder passes on every key of the domain for the empty prefix.
	EachFoldUnder(ctx context.Context, prefix link.Slot, use func(fold string)) error
}

// Patterns holds every pattern, and a hash of every exact key that starts like one. An exact key wins, and with
// the hashes a click can tell that there is none without reading the store for each new value.
type Patterns struct {
	source  PatternSource
	seed    maphash.Seed
	loading sync.Mutex

	mutex    sync.RWMutex
	byPrefix map[link.Slot][]knownPattern
	// exactKeys may have a hash too many, which only costs a read.
	exactKeys map[uint64]struct{}
}

// knownPattern holds its link's slot and not the link, since only the cache of slots is invalidated by edits.
type knownPattern struct {
	key.Pattern
	text string
	slot link.Slot
}

// NewPatterns returns an empty set. Call Reload before the first click.
func NewPatterns(source PatternSource) *Patterns {
	return &Patterns{
		source: source, seed: maphash.MakeSeed(), byPrefix: map[link.Slot][]knownPattern{}, exactKeys: map[uint64]struct{}{},
	}
}

// Reload listens to change.Patterns. It reads the keys of a prefix first, so that its patterns never hide one.
func (p *Patterns) Reload(ctx context.Context, subject string) (err error) {
	p.loading.Lock()
	defer p.loading.Unlock()
	var stored map[link.Slot][]link.StoredPattern
	changed, isOne := link.ParseSlot(subject)
	if isOne {
		stored, err = p.source.PatternsAt(ctx, changed)
	} else {
		stored, err = p.source.AllPatterns(ctx)
	}
	if err != nil {
		return err
	}
	for prefix, patterns := range stored {
		if !isOne || p.under(prefix) == nil {
			err := p.source.EachFoldUnder(ctx, prefix, func(fold string) { p.addKey(link.Slot{DomainID: prefix.DomainID, Fold: fold}) })
			if err != nil {
				return err
			}
		}
		p.set(prefix, patterns)
	}
	return nil
}

// NoteKey listens to change.ExactKeys.
func (p *Patterns) NoteKey(_ context.Context, subject string) error {
	if slot, ok := link.ParseSlot(subject); ok {
		p.addKey(slot)
	}
	return nil
}

func (p *Patterns) addKey(slot link.Slot) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.exactKeys[maphash.Comparable(p.seed, slot)] = struct{}{}
}

func (p *Patterns) set(prefix link.Slot, stored []link.StoredPattern) {
	known := make([]knownPattern, len(stored))
	for i, one := range stored {
		known[i] = knownPattern{Pattern: key.PatternOf(one.Key), text: one.Key, slot: link.SlotOf(one.DomainID, one.Key)}
	}
	slices.SortFunc(known, func(a, b knownPattern) int { return cmp.Or(a.Compare(b.Pattern), cmp.Compare(a.text, b.text)) })
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.byPrefix[prefix] = known
}

func (p *Patterns) under(prefix link.Slot) []knownPattern {
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	return p.byPrefix[prefix]
}

// candidates returns the patterns that may match a path in the slot, the most specific first.
// noExactKey is set if the slot is known to be empty.
func (p *Patterns) candidates(slot link.Slot) (patterns []knownPattern, noExactKey bool) {
	first, _, nested := strings.Cut(slot.Fold, "/")
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	patterns, atRoot := p.byPrefix[link.Slot{DomainID: slot.DomainID, Fold: first}], p.byPrefix[link.Slot{DomainID: slot.DomainID}]
	if atRoot != nil {
		patterns = slices.Concat(patterns, atRoot)
	} else if patterns == nil || !nested {
		return patterns, false
	}
	_, hasKey := p.exactKeys[maphash.Comparable(p.seed, slot)]
	return patterns, !hasKey
}
