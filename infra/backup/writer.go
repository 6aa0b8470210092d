package backup

import (
	"bufio"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

// Contents is what goes into a backup.
type Contents struct {
	Manifest Manifest
	// Journal passes on each record that the tables do not count yet.
	Journal func(each func(record []byte)) error
	// Rows passes on each row of one of the manifest's tables. A value is nil, bool, int64, string or []byte.
	Rows func(table Table, each func(row []driver.Value) error) error
}

// Write streams a backup.
func Write(to io.Writer, contents Contents) error {
	checksum := sha256.New()
	summed := io.MultiWriter(to, checksum)
	if _, err := io.WriteString(summed, signature+format); err != nil {
		return err
	}
	compressor, err := zstd.NewWriter(summed, zstd.WithWindowSize(windowBytes), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	if err := (encoder{bufio.NewWriter(compressor)}).contents(contents); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	_, err = to.Write(checksum.Sum(nil))
	return err
}

// encoder checks only the last of several writes, since a bufio.Writer keeps its first error.
type encoder struct {
	*bufio.Writer
}

func (e encoder) contents(contents Contents) error {
	manifest, err := json.Marshal(contents.Manifest)
	if err != nil {
		return err
	}
	_ = e.sized(tagText, manifest)
	if err := contents.Journal(func(record []byte) { _ = e.sized(tagBytes, record) }); err != nil {
		return err
	}
	_ = e.WriteByte(tagNull)
	for _, table := range contents.Manifest.Tables {
		if err := e.table(table, contents); err != nil {
			return fmt.Errorf("table %s: %w", table.Name, err)
		}
	}
	return e.Flush()
}

func (e encoder) table(table Table, contents Contents) error {
	var written int64
	err := contents.Rows(table, func(row []driver.Value) error {
		written++
		for _, value := range row {
			if err := e.value(value); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && written != table.Rows {
		return fmt.Errorf("%d rows were counted, but %d read", table.Rows, written)
	}
	return err
}

func (e encoder) value(value driver.Value) error {
	switch value := value.(type) {
	case nil:
		return e.WriteByte(tagNull)
	case bool:
		if value {
			return e.WriteByte(tagTrue)
		}
		return e.WriteByte(tagFalse)
	case int64:
		_, err := e.Write(binary.AppendVarint(append(e.AvailableBuffer(), tagInteger), value))
		return err
	case string:
		return e.sized(tagText, []byte(value))
	case []byte:
		return e.sized(tagBytes, value)
	default:
		return fmt.Errorf("a backup cannot hold a value of type %T", value)
	}
}

func (e encoder) sized(tag byte, data []byte) error {
	if len(data) > maxValueBytes {
		return fmt.Errorf("a value of %d bytes is above a backup's limit of %d", len(data), maxValueBytes)
	}
	_, _ = e.Write(binary.AppendUvarint(append(e.AvailableBuffer(), tag), uint64(len(data))))
	_, err := e.Write(data)
	return err
}
