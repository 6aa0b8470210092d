package table

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParquetIsWrittenAsItsRowsCome(t *testing.T) {
	var file bytes.Buffer
	var written []int
	rows := func(yield func(int64, error) bool) {
		for i := int64(1); i <= 3*rowGroup && yield(i, nil); i++ {
			if i%rowGroup == rowGroup/2 {
				written = append(written, file.Len())
			}
		}
	}
	require.NoError(t, Write(&file, Parquet, []Column[int64]{Integer("n", func(n *int64) int64 { return *n })}, rows))
	assert.IsIncreasing(t, written)
	read, err := parquet.OpenFile(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	assert.EqualValues(t, 3*rowGroup, read.NumRows())
}
