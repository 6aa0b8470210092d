package backup

import (
	"bytes"
	"crypto/sha256"
	"database/sql/driver"
	"io"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/e2e/seeded"
)

// held is all that a backup of one table holds.
type held struct {
	records [][]byte
	rows    [][]driver.Value
}

var small = held{records: [][]byte{{1, 2}}, rows: [][]driver.Value{{int64(-1), "text"}, {nil, []byte{}}, {true, false}}}

func write(t require.TestingT, h held) []byte {
	var file bytes.Buffer
	require.NoError(t, Write(&file, Contents{
		Manifest: Manifest{Schema: 1, Tables: []Table{{Name: "pairs", Columns: []string{"a", "b"}, Rows: int64(len(h.rows))}}},
		Journal: func(each func([]byte)) error {
			for _, record := range h.records {
				each(record)
			}
			return nil
		},
		Rows: func(_ Table, each func([]driver.Value) error) error {
			for _, row := range h.rows {
				require.NoError(t, each(row))
			}
			return nil
		},
	}))
	return file.Bytes()
}

func read(file []byte) (h held, batches int, err error) {
	reader, err := NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return h, 0, err
	}
	err = reader.Journal(func(record []byte) error {
		h.records = append(h.records, record)
		return nil
	})
	if err != nil {
		return h, 0, err
	}
	err = reader.Rows(func(_ Table, rows [][]driver.Value) error {
		h.rows, batches = append(h.rows, rows...), batches+1
		return nil
	})
	return h, batches, err
}

func sealed(content []byte) []byte {
	checksum := sha256.Sum256(content)
	return slices.Concat(content, checksum[:])
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	t.Parallel()
	value := rapid.OneOf(rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.String().AsAny(), rapid.SliceOf(rapid.Byte()).AsAny())
	row := rapid.Custom(func(t *rapid.T) []driver.Value { return []driver.Value{value.Draw(t, "a"), value.Draw(t, "b")} })
	seeded.Check(t, func(t *rapid.T) {
		written := held{
			records: rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 1, 5).Draw(t, "records"),
			rows:    rapid.SliceOfN(row, 1, 20).Draw(t, "rows"),
		}
		got, _, err := read(write(t, written))
		require.NoError(t, err)
		assert.Equal(t, written, got)
	})
}

func TestBatchesAreBoundedInRowsAndBytes(t *testing.T) {
	t.Parallel()
	for _, rows := range [][][]driver.Value{
		slices.Repeat([][]driver.Value{{nil, int64(1)}}, 2*batchRows+1),
		slices.Repeat([][]driver.Value{{nil, make([]byte, batchBytes/2)}}, 5),
	} {
		got, batches, err := read(write(t, held{rows: rows}))
		require.NoError(t, err)
		assert.Len(t, got.rows, len(rows))
		assert.Equal(t, 3, batches)
	}
}

func TestEveryCutAndEveryChangedBitIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	whole := write(t, small)
	for at := range whole {
		wanted := ErrDamaged
		if at < len(signature) {
			wanted = ErrNotABackup
		}
		_, err := NewReader(bytes.NewReader(whole[:at]), int64(at))
		require.ErrorIs(t, err, wanted, "cut at %d", at)
		for bit := range 8 {
			changed := slices.Clone(whole)
			changed[at] ^= 1 << bit
			_, err := NewReader(bytes.NewReader(changed), int64(len(changed)))
			require.ErrorIs(t, err, wanted, "bit %d of byte %d", bit, at)
		}
	}
	_, _, err := read(append(whole, '\n'))
	assert.ErrorIs(t, err, ErrDamaged)
}

func TestALaterFormatIsNamedAsSuch(t *testing.T) {
	t.Parallel()
	_, _, err := read(sealed([]byte(signature + "2\nanything")))
	assert.ErrorIs(t, err, ErrNewerFormat)
}

// FuzzReader gives each body a valid checksum, or nothing would get past that.
func FuzzReader(f *testing.F) {
	whole := write(f, small)
	decoder, err := zstd.NewReader(bytes.NewReader(whole[len(signature+format):len(whole)-sha256.Size]), zstd.WithDecoderConcurrency(1))
	require.NoError(f, err)
	body, err := io.ReadAll(decoder)
	require.NoError(f, err)
	for _, seed := range [][]byte{body, body[:len(body)-1], slices.Concat(body, []byte{tagNull}), {tagText, 0xff, 0xff, 0xff, 0xff, 0x7f}, {9}} {
		f.Add(seed)
	}
	compressor, err := zstd.NewWriter(nil, zstd.WithWindowSize(windowBytes))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, body []byte) {
		got, _, err := read(sealed(compressor.EncodeAll(body, []byte(signature+format))))
		if err != nil {
			require.ErrorIs(t, err, ErrDamaged)
			return
		}
		if slices.ContainsFunc(got.rows, func(row []driver.Value) bool { return len(row) != 2 }) {
			return
		}
		again, _, err := read(write(t, got))
		require.NoError(t, err)
		assert.Equal(t, got, again)
	})
}
