package packed

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheStoredFormStays(t *testing.T) {
	ids, stored := []int64{100, 101, 99}, []byte{0xc8, 0x01, 0x02, 0x03}
	assert.Equal(t, stored, Pack(ids))
	assert.Equal(t, ids, Unpack[int64](stored))
}

func FuzzUnpack(f *testing.F) {
	f.Add(Pack([]int64{1, 2, -7, 1 << 62, -1 << 62}))
	f.Add([]byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, packed []byte) {
		ids := Unpack[int64](packed)
		assert.Equal(t, ids, Unpack[int64](Pack(ids)))
	})
}
