package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func blockOf(visits []storedVisit) []byte {
	block := newBlock(1, 0)
	for i := range visits {
		block.add(&visits[i])
	}
	return block.packed
}

func TestABlockKeepsItsStoredForm(t *testing.T) {
	visits := []storedVisit{
		{id: 7, at: 64, link: 3, flags: flagQR, texts: visitTexts{1, 2, 3, 4, 5, 6, 7, 8, 0, 9, 10}},
		{id: 9, at: 63, link: 4, flags: 2 * flagKindUnit},
	}
	stored := []byte{
		1,
		14, 0x80, 1, 6, 4, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20,
		4, 1, 8, 16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
	}
	assert.Equal(t, stored, blockOf(visits))
	read, err := unpackBlock(nil, stored)
	require.NoError(t, err)
	assert.Equal(t, visits, read)

	for _, damaged := range [][]byte{nil, stored[:len(stored)-1], append([]byte{2}, stored[1:]...)} {
		_, err := unpackBlock(nil, damaged)
		assert.ErrorIs(t, err, errBadBlock)
	}
}

func FuzzUnpackBlock(f *testing.F) {
	f.Add(blockOf([]storedVisit{{id: 1 << 62, at: -1, link: 5, flags: flagBot}, {id: 1}}))
	f.Fuzz(func(t *testing.T, packed []byte) {
		visits, err := unpackBlock(nil, packed)
		if err != nil {
			return
		}
		for i := range visits {
			assert.NotEmpty(t, visits[i].facts().Kind)
		}
		again, err := unpackBlock(nil, blockOf(visits))
		require.NoError(t, err)
		assert.Equal(t, visits, again)
	})
}
