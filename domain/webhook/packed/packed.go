// Package packed writes a list of ids in few bytes. The form is part of what is stored.
package packed

import "encoding/binary"

// Pack writes each id as a varint of the step from the one before, so ids that lie close take a byte each.
func Pack[ID ~int64](ids []ID) []byte {
	packed := make([]byte, 0, len(ids)+binary.MaxVarintLen64)
	var before ID
	for _, id := range ids {
		packed, before = binary.AppendVarint(packed, int64(id-before)), id
	}
	return packed
}

// Unpack reads what Pack wrote.
func Unpack[ID ~int64](packed []byte) []ID {
	ids := make([]ID, 0, len(packed))
	var id ID
	for {
		step, width := binary.Varint(packed)
		if width <= 0 {
			return ids
		}
		id += ID(step)
		ids, packed = append(ids, id), packed[width:]
	}
}
