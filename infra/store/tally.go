package store

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
)

const (
	fieldBits = 4
	// maxTallyEntries bounds a row that every batch rewrites, against visitors who invent referrers.
	// Past it, further referrer hosts count as unknown.
	maxTallyEntries = 5000
)

// tallyKey is a value of a field.
type tallyKey uint64

func keyOf(field field, id textID) tallyKey {
	return tallyKey(id)<<fieldBits | tallyKey(field)
}

func (k tallyKey) field() field { return field(k & (1<<fieldBits - 1)) }
func (k tallyKey) text() textID { return textID(k >> fieldBits) }

// tally holds the clicks for each value of each field. Clicks with an empty value are left out: they are
// the rest of the total. With a row for each value, a batch would write ten times as many rows.
type tally map[tallyKey]int64

func (t tally) add(key tallyKey, clicks int64) {
	if key.field() != fieldReferrerHost || len(t) < maxTallyEntries || t[key] > 0 {
		t[key] += clicks
	}
}

// addField adds one field's entries of an encoded tally, and returns their clicks.
func (t tally) addField(encoded []byte, wanted field) (added int64) {
	for key, clicks := range decodeTally(encoded) {
		if key.field() == wanted {
			t[key] += clicks
			added += clicks
		}
	}
	return added
}

// largest returns the entries with most clicks. Of equals, it takes those with the lower keys.
func (t tally) largest(limit int) tally {
	if len(t) <= limit {
		return t
	}
	least := slices.Sorted(maps.Values(t))[len(t)-limit]
	kept := tally{}
	var ties []tallyKey
	for key, clicks := range t {
		if clicks > least {
			kept[key] = clicks
		} else if clicks == least {
			ties = append(ties, key)
		}
	}
	slices.Sort(ties)
	for _, key := range ties[:limit-len(kept)] {
		kept[key] = least
	}
	return kept
}

// encode writes pairs of varints in the order of their keys: the step from the key before, and the clicks.
func (t tally) encode() []byte {
	encoded := make([]byte, 0, 4*len(t))
	var before tallyKey
	for _, key := range slices.Sorted(maps.Keys(t)) {
		encoded = binary.AppendUvarint(binary.AppendUvarint(encoded, uint64(key-before)), uint64(t[key]))
		before = key
	}
	return encoded
}

func decodeTally(encoded []byte) iter.Seq2[tallyKey, int64] {
	return func(yield func(tallyKey, int64) bool) {
		var key tallyKey
		for {
			step, stepWidth := binary.Uvarint(encoded)
			clicks, clicksWidth := binary.Uvarint(encoded[max(stepWidth, 0):])
			key += tallyKey(step)
			if stepWidth <= 0 || clicksWidth <= 0 || !yield(key, int64(clicks)) {
				return
			}
			encoded = encoded[stepWidth+clicksWidth:]
		}
	}
}
