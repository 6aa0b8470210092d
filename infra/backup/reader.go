package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// The reasons for which a file is refused.
var (
	ErrNotABackup  = errors.New("it is not a Signpost backup")
	ErrDamaged     = errors.New("it is damaged or cut short")
	ErrNewerFormat = errors.New("its format is a later release's; restore it with that release")
)

const (
	maxColumns = 500
	// A batch of rows ends at whichever of these it reaches first.
	batchRows  = 4096
	batchBytes = 2 << 20
)

// Reader gives a backup's parts in their order: call Journal, and then Rows.
type Reader struct {
	Manifest Manifest
	body     *bufio.Reader
	// unbatched counts the bytes of texts and blobs since the last batch.
	unbatched int
}

// NewReader reads the whole file once, and refuses it unless its checksum holds.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	compressed, err := verify(file, size)
	if err != nil {
		return nil, err
	}
	// With a concurrency of 1 it starts no goroutine, and so needs no closing.
	body, err := zstd.NewReader(compressed, zstd.WithDecoderMaxWindow(windowBytes), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	r := &Reader{body: bufio.NewReader(body)}
	return r, damage(r.readManifest())
}

// verify returns what lies between the first line and the checksum.
func verify(file io.ReaderAt, size int64) (io.Reader, error) {
	const start = int64(len(signature + format))
	line, err := io.ReadAll(io.NewSectionReader(file, 0, start))
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(line, []byte(signature)) {
		return nil, ErrNotABackup
	}
	end := size - sha256.Size
	if end < start {
		return nil, ErrDamaged
	}
	checksum := sha256.New()
	if _, err := io.Copy(checksum, io.NewSectionReader(file, 0, end)); err != nil {
		return nil, err
	}
	stated, err := io.ReadAll(io.NewSectionReader(file, end, sha256.Size))
	switch {
	case err != nil:
		return nil, err
	case !bytes.Equal(stated, checksum.Sum(nil)):
		return nil, fmt.Errorf("%w: its checksum does not match", ErrDamaged)
	case string(line) != signature+format:
		return nil, ErrNewerFormat
	}
	return io.NewSectionReader(file, start, end-start), nil
}

func (r *Reader) readManifest() error {
	value, err := r.value()
	if err != nil {
		return err
	}
	text, _ := value.(string)
	if err := json.Unmarshal([]byte(text), &r.Manifest); err != nil {
		return err
	}
	impossible := func(t Table) bool { return t.Rows < 0 || len(t.Columns) == 0 || len(t.Columns) > maxColumns }
	if r.Manifest.Schema < 1 || slices.ContainsFunc(r.Manifest.Tables, impossible) {
		return errors.New("its manifest describes no database")
	}
	return nil
}

// Journal passes on the records that the tables do not count yet.
func (r *Reader) Journal(each func(record []byte) error) error {
	for {
		value, err := r.value()
		if value == nil || err != nil {
			return damage(err)
		}
		record, ok := value.([]byte)
		if !ok {
			return damage(errors.New("its journal holds something other than records"))
		}
		if err := each(record); err != nil {
			return err
		}
	}
}

// Rows passes on the rows of every table, in batches of bounded size.
func (r *Reader) Rows(each func(table Table, rows [][]driver.Value) error) error {
	for _, table := range r.Manifest.Tables {
		for left := table.Rows; left > 0; {
			rows, err := r.batch(len(table.Columns), min(left, batchRows))
			if err != nil {
				return damage(err)
			}
			if err := each(table, rows); err != nil {
				return err
			}
			left -= int64(len(rows))
		}
	}
	if _, err := r.body.ReadByte(); !errors.Is(err, io.EOF) {
		return damage(errors.New("it goes on after its last row"))
	}
	return nil
}

func (r *Reader) batch(columns int, most int64) (rows [][]driver.Value, err error) {
	for r.unbatched = 0; int64(len(rows)) < most && r.unbatched < batchBytes; {
		row := make([]driver.Value, columns)
		for i := range row {
			if row[i], err = r.value(); err != nil {
				return nil, err
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (r *Reader) value() (driver.Value, error) {
	tag, err := r.body.ReadByte()
	if err != nil {
		return nil, err
	}
	switch tag {
	case tagNull:
		return nil, nil
	case tagFalse, tagTrue:
		return tag == tagTrue, nil
	case tagInteger:
		return binary.ReadVarint(r.body)
	case tagText:
		text, err := r.sized()
		return string(text), err
	case tagBytes:
		return r.sized()
	default:
		return nil, fmt.Errorf("a value has the unknown tag %d", tag)
	}
}

func (r *Reader) sized() ([]byte, error) {
	length, err := binary.ReadUvarint(r.body)
	if err != nil {
		return nil, err
	}
	if length > maxValueBytes {
		return nil, fmt.Errorf("a value claims %d bytes", length)
	}
	data := make([]byte, length)
	r.unbatched += len(data)
	_, err = io.ReadFull(r.body, data)
	return data, err
}

func damage(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}
