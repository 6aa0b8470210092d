// Package journal is an append-only log of opaque records that outlives the process.
//
// Many goroutines append. One reads, commits what it read together with the
// position it reached, and then releases that position.
package journal

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// MaxRecordBytes is the size of the largest record.
const MaxRecordBytes = 64 << 10

// The reasons, beside the disk's own, for which a record is refused.
var (
	ErrFull     = errors.New("the journal is at its size cap")
	ErrTooLarge = errors.New("the record is too large for the journal")
	ErrClosed   = errors.New("the journal is closed")
)

// Journal is the log of one database in one data directory.
type Journal struct {
	id           string
	folder       string
	maxBytes     int64
	segmentBytes int64
	log          *slog.Logger
	lock         *flock.Flock
	reader       reader

	stop, stopped chan struct{}

	// folderMu is held while the folder is synced. That is slow, so Append never takes it.
	folderMu sync.Mutex
	durable  int64 // the newest segment whose name is sure to survive a power cut

	mu          sync.Mutex
	segments    []segment  // oldest first; the last one takes appends
	file        *os.File   // of the last segment
	retired     []*os.File // of earlier segments, until they are synced
	frame       []byte
	backlog     int64
	released    int64
	dirty       bool
	writeFailed bool // the disk refused the last write
	closed      bool
}

// Open opens, or creates, the journal that dir holds for a database. It takes
// records until maxBytes of them wait to be released.
func Open(dir, databaseID string, maxBytes int64, log *slog.Logger) (*Journal, error) {
	if !filepath.IsLocal(databaseID) || databaseID != filepath.Base(databaseID) || databaseID == "." {
		return nil, fmt.Errorf("open journal: the database id %q cannot name a folder", databaseID)
	}
	j := &Journal{
		folder:       filepath.Join(dir, databaseID),
		maxBytes:     maxBytes,
		segmentBytes: min(maxBytes/4, maxSegmentBytes),
		log:          log,
		reader:       newReader(log),
		frame:        make([]byte, 0, maxFrameBytes),
		stop:         make(chan struct{}),
		stopped:      make(chan struct{}),
	}
	var err error
	if j.lock, err = lockFolder(j.folder); err != nil {
		return nil, fmt.Errorf("open journal: %w", err)
	}
	if err := j.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("open journal: %w", err), j.lock.Unlock())
	}
	go j.syncLoop()
	return j, nil
}

// load never appends to an old segment: a power cut may have left that shorter
// than a committed position, which would then hide the new records.
func (j *Journal) load() (err error) {
	if j.segments, err = listSegments(j.folder); err != nil {
		return err
	}
	if j.id, err = loadID(j.folder, len(j.segments) == 0); err != nil {
		return err
	}
	j.backlog = bytesAfter(j.segments, 0)
	return j.startSegment()
}

// ID names this journal, so that a database can keep a position for each one.
func (j *Journal) ID() string { return j.id }

// Append hands a record to the kernel, where it outlives the process. The
// caller may reuse the slice.
func (j *Journal) Append(record []byte) error {
	if len(record) > MaxRecordBytes {
		return ErrTooLarge
	}
	size := int64(headerBytes + len(record))

	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return ErrClosed
	}
	if j.backlog+size > j.maxBytes {
		return ErrFull
	}
	// After a failed write a new segment is started, so that the old one can be deleted to free a full disk.
	if used := j.active().size; used > 0 && (j.writeFailed || used+size > j.segmentBytes) {
		if err := j.startSegment(); err != nil {
			return fmt.Errorf("append to journal: %w", err)
		}
	}
	active := j.active()
	// After a short write the size stays, so no record is ever stored after a partial one.
	_, err := j.file.WriteAt(appendFrame(j.frame, record, active.size), active.size)
	if j.writeFailed = err != nil; j.writeFailed {
		return fmt.Errorf("append to journal: %w", err)
	}
	active.size += size
	j.backlog += size
	j.dirty = true
	return nil
}

// Release says that the database has committed everything before position, and
// deletes the segments that hold nothing later. Until its first call, all that
// Open found counts as backlog.
func (j *Journal) Release(position int64) error {
	j.mu.Lock()
	err := j.checkPosition(position)
	if err == nil {
		j.released = max(j.released, position)
		j.backlog = bytesAfter(j.segments, j.released)
	}
	j.mu.Unlock()
	if err == nil {
		err = j.deleteReleased()
	}
	if err != nil {
		return fmt.Errorf("release journal: %w", err)
	}
	return nil
}

// Backlog is the number of bytes that are not released.
func (j *Journal) Backlog() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.backlog
}

// Close syncs the journal and frees its folder for another process.
func (j *Journal) Close() error {
	j.mu.Lock()
	wasClosed := j.closed
	j.closed = true
	j.mu.Unlock()
	if wasClosed {
		return nil
	}
	close(j.stop)
	<-j.stopped
	return errors.Join(j.sync(), j.file.Close(), j.lock.Unlock())
}

// The methods below need j.mu.

func (j *Journal) active() *segment { return &j.segments[len(j.segments)-1] }

func (j *Journal) checkPosition(position int64) error {
	if j.closed {
		return ErrClosed
	}
	if position > j.active().end() {
		return fmt.Errorf("position %d lies beyond the end of %s", position, j.folder)
	}
	return nil
}

func (j *Journal) startSegment() error {
	next := segmentAfter(j.segments)
	file, err := os.OpenFile(next.path(j.folder), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if j.file != nil {
		j.retired = append(j.retired, j.file)
	}
	j.file = file
	j.segments = append(j.segments, next)
	return nil
}
