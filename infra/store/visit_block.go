package store

import (
	"encoding/binary"
	"errors"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/visit"
)

// A block is a version byte and then varints. For each visit they are the steps in id and time from the visit
// before, its link, its flags, and its visitFields. Blocks outlive a release, so a new field needs a new version.
const (
	blockVersion = 1
	// blockBytes ends a block, at about 50 visits. Both databases then keep it within its row.
	blockBytes = 880
	// blockSpan keeps the visits of a block close in time, since they expire together.
	blockSpan = millis(time.Minute / time.Millisecond)
)

var errBadBlock = errors.New("a block of visits is damaged, or of an unknown version")

// visitBlock is a row of visit_blocks. A row for each visit would cost a quarter of a busy server's time.
type visitBlock struct {
	workspace      account.WorkspaceID
	lastID         visit.ID
	lastAt         millis
	oldest, newest millis
	size           int64
	packed         []byte
}

func newBlock(workspace account.WorkspaceID, at millis) *visitBlock {
	return &visitBlock{workspace: workspace, oldest: at, newest: at, packed: []byte{blockVersion}}
}

func (b *visitBlock) takes(at millis) bool {
	return len(b.packed) < blockBytes && max(b.newest, at)-min(b.oldest, at) <= blockSpan
}

func (b *visitBlock) add(v *storedVisit) {
	for _, number := range [...]int64{int64(v.id - b.lastID), int64(v.at - b.lastAt), int64(v.link), v.flags} {
		b.packed = binary.AppendVarint(b.packed, number)
	}
	for _, kept := range &visitFields {
		b.packed = binary.AppendVarint(b.packed, int64(v.texts[kept.field]))
	}
	b.lastID, b.lastAt, b.oldest, b.newest = v.id, v.at, min(b.oldest, v.at), max(b.newest, v.at)
	b.size++
}

// unpackBlock appends a block's visits.
func unpackBlock(visits []storedVisit, packed []byte) ([]storedVisit, error) {
	if len(packed) == 0 || packed[0] != blockVersion {
		return nil, errBadBlock
	}
	var v storedVisit
	var numbers [4 + len(visitFields)]int64
	for packed = packed[1:]; len(packed) > 0; visits = append(visits, v) {
		for i := range numbers {
			number, width := binary.Varint(packed)
			if width <= 0 {
				return nil, errBadBlock
			}
			numbers[i], packed = number, packed[width:]
		}
		v.id, v.at, v.link, v.flags = v.id+visit.ID(numbers[0]), v.at+millis(numbers[1]), link.ID(numbers[2]), numbers[3]
		if v.flags < 0 || v.flags/flagKindUnit >= int64(len(storedKinds)) {
			return nil, errBadBlock
		}
		for i, kept := range &visitFields {
			v.texts[kept.field] = textID(numbers[4+i])
		}
	}
	return visits, nil
}
