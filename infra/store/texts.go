package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"signpost/domain/account"
	"signpost/domain/visit"
)

// forever is the last_used of a text that roll-ups name, since those never expire.
const forever visit.Day = math.MaxInt32

// textID is a row of texts. 0 is the empty text.
type textID int64

// text is a value that visits repeat. Each workspace has its own copy, which goes when the workspace does.
type text struct {
	workspace account.WorkspaceID
	value     string
	// rawOnly is set for a text that only raw visits name, and that expires with them.
	rawOnly bool
}

func (t text) hash() int64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %t %s", t.workspace, t.rawOnly, t.value))
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

// storeTexts returns the id of each text, adding those that are new and marking the rest as used today.
// The caller holds the visits counter.
func (t *tx) storeTexts(texts []text, today visit.Day) ([]textID, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	hashes := make([]int64, len(texts))
	for i := range texts {
		hashes[i] = texts[i].hash()
	}
	stored := map[int64]textID{}
	var hash int64
	var id textID
	query := t.Table("texts").Select("hash, id").Where(t.store.dialect.in("hash", hashes))
	if err := t.store.scanEach(query, func() { stored[hash] = id }, &hash, &id); err != nil {
		return nil, err
	}
	last, err := t.advance("texts", len(texts)-len(stored))
	if err != nil {
		return nil, err
	}
	ids := make([]textID, len(texts))
	for i := len(texts) - 1; i >= 0; i-- {
		if ids[i] = stored[hashes[i]]; ids[i] == 0 {
			ids[i] = textID(last)
			last--
		}
	}
	return ids, t.insert(into("texts", len(texts)).
		number("id", func(i int) int64 { return int64(ids[i]) }).
		number("workspace_id", func(i int) int64 { return int64(texts[i].workspace) }).
		number("hash", func(i int) int64 { return hashes[i] }).
		number("last_used", func(i int) int64 {
			if texts[i].rawOnly {
				return int64(today)
			}
			return int64(forever)
		}).
		text("value", func(i int) string { return texts[i].value }).
		ending("ON CONFLICT (id) DO UPDATE SET last_used = excluded.last_used WHERE texts.last_used < excluded.last_used"))
}

// loadTexts fills in the value of each id in texts.
func (s *Store) loadTexts(ctx context.Context, texts map[textID]string) error {
	var id textID
	var value string
	query := s.read(ctx).Table("texts").Select("id, value").Where(s.dialect.in("id", numbersOf(texts)))
	return s.scanEach(query, func() { texts[id] = value }, &id, &value)
}

// numbersOf returns a map's keys in order, as a dialect's in takes them.
func numbersOf[Key ~int64, Value any](set map[Key]Value) []int64 {
	numbers := make([]int64, 0, len(set))
	for key := range maps.Keys(set) {
		numbers = append(numbers, int64(key))
	}
	slices.Sort(numbers)
	return numbers
}
