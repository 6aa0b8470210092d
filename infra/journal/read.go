package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"
)

// Read calls each with up to limit records after the position from, where 0 is
// the start, and returns the position after them. A record is valid only during
// the call. The position stays when there is nothing new, but moves past damage
// even if no record follows that. After an error, discard the records and read
// from the same position again. Only one goroutine may read.
func (j *Journal) Read(from int64, limit int, each func(record []byte)) (next int64, err error) {
	if next, err = j.read(from, limit, each); err != nil {
		return from, fmt.Errorf("read journal: %w", err)
	}
	return next, nil
}

func (j *Journal) read(position int64, limit int, each func(record []byte)) (int64, error) {
	j.mu.Lock()
	err := j.checkPosition(position)
	segments := slices.Clone(j.segments)
	j.mu.Unlock()
	if err != nil {
		return 0, err
	}
	for _, s := range segments {
		if limit <= 0 {
			break
		}
		if s.size == 0 || s.end() <= position {
			continue
		}
		// A committed position must not point into a segment that a power cut
		// can still remove, since its number could then be used again.
		if err := j.persistName(s); err != nil {
			return 0, err
		}
		c := cursor{segment: s, path: s.path(j.folder), offset: max(0, position-s.start()), wanted: limit}
		if err := j.reader.read(&c, each); err != nil {
			return 0, err
		}
		position, limit = s.start()+c.offset, c.wanted
	}
	return position, nil
}

// cursor is the progress of one Read through one segment.
type cursor struct {
	segment
	path   string
	offset int64
	wanted int // records
}

// reader holds what the reading goroutine keeps between calls.
type reader struct {
	buffer   *bufio.Reader
	log      *slog.Logger
	reported int64 // damage before this position is in the log already
}

func newReader(log *slog.Logger) reader {
	return reader{buffer: bufio.NewReaderSize(nil, 2*maxFrameBytes), log: log}
}

func (r *reader) read(c *cursor, each func(record []byte)) error {
	file, err := os.Open(c.path)
	if errors.Is(err, fs.ErrNotExist) {
		r.skipTo(c, c.size)
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return r.readFile(file, c, each)
}

func (r *reader) readFile(file *os.File, c *cursor, each func(record []byte)) error {
	r.buffer.Reset(io.NewSectionReader(file, c.offset, c.size-c.offset))
	for c.wanted > 0 && c.offset < c.size {
		frame, offset, err := r.nextFrame(c.offset)
		if errors.Is(err, io.EOF) {
			r.skipTo(c, c.size)
			return nil
		}
		if err != nil {
			return err
		}
		r.skipTo(c, offset)
		each(frame[headerBytes:len(frame):len(frame)])
		c.offset += int64(len(frame))
		c.wanted--
	}
	return nil
}

// nextFrame consumes the first intact frame at or after offset, and says where
// that was. It returns io.EOF if there is none.
func (r *reader) nextFrame(offset int64) ([]byte, int64, error) {
	for {
		data, err := r.buffer.Peek(headerBytes)
		if err != nil {
			return nil, 0, err
		}
		size := frameSize(data)
		if size > 0 {
			if data, err = r.buffer.Peek(size); err != nil && !errors.Is(err, io.EOF) {
				return nil, 0, err
			}
		}
		if len(data) == size && isIntact(data, offset) {
			_, err = r.buffer.Discard(size)
			return data, offset, err
		}
		skipped, err := r.buffer.Discard(distanceToMarker(data))
		if err != nil {
			return nil, 0, err
		}
		offset += int64(skipped)
	}
}

func (r *reader) skipTo(c *cursor, offset int64) {
	if position := c.start() + offset; offset > c.offset && position > r.reported {
		r.reported = position
		r.log.Warn("skipped a damaged part of the journal", "segment", c.path, "offset", c.offset, "bytes", offset-c.offset)
	}
	c.offset = offset
}
