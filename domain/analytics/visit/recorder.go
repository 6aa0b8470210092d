package visit

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// What a visit keeps of a header. The rest is cut off, since a click cannot be refused for it.
const (
	MaxUserAgentBytes = 1024
	MaxReferrerBytes  = 2048
)

// Journal is a log that outlives the process.
type Journal interface {
	ID() string
	Append(record []byte) error
	Read(from int64, limit int, each func(record []byte)) (next int64, err error)
	Release(position int64) error
}

// Recorder writes visits to the journal.
type Recorder struct {
	journal Journal
	log     *slog.Logger
	buffers sync.Pool
	dropped atomic.Int64
	warning rate.Sometimes
}

// NewRecorder returns a recorder that is safe for concurrent use.
func NewRecorder(journal Journal, log *slog.Logger) *Recorder {
	return &Recorder{
		journal: journal,
		log:     log,
		buffers: sync.Pool{New: func() any { return new([]byte) }},
		warning: rate.Sometimes{Interval: 10 * time.Second},
	}
}

// Record returns once the visit would survive the process. If the journal or its disk is full, the visit
// is dropped and counted, because the visitor must still get an answer. It keeps none of record's strings.
func (r *Recorder) Record(record *Record) {
	record.UserAgent = record.UserAgent[:min(len(record.UserAgent), MaxUserAgentBytes)]
	record.Referrer = record.Referrer[:min(len(record.Referrer), MaxReferrerBytes)]

	buffer := r.buffers.Get().(*[]byte)
	*buffer = record.appendTo((*buffer)[:0])
	err := r.journal.Append(*buffer)
	r.buffers.Put(buffer)
	if err != nil {
		dropped := r.dropped.Add(1)
		r.warning.Do(func() { r.log.Error("visits are being dropped", "dropped", dropped, "error", err) })
	}
}

// Dropped returns how many visits could not be recorded since the start.
func (r *Recorder) Dropped() int64 {
	return r.dropped.Load()
}
