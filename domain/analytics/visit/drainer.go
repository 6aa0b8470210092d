package visit

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"signpost/domain/base/clock"
)

const (
	// maxBatch bounds the drainer's memory, and how long it keeps other writers waiting.
	maxBatch = 40_000
	// maxBatchBytes does the same when every visit brings long headers of its own.
	maxBatchBytes = 16 << 20
	readStep      = 1000

	shortestPause = 50 * time.Millisecond
	longestPause  = 750 * time.Millisecond
	batchTimeout  = time.Minute
)

// Batch is the records between two positions of one journal.
type Batch struct {
	JournalID string
	From, To  int64
	Records   []Record
}

// Sink is where visits end up.
type Sink interface {
	JournalPosition(ctx context.Context, journalID string) (int64, error)
	// CommitVisits stores the records and moves the journal's position from From to To, or does neither.
	// That is what counts each visit exactly once.
	CommitVisits(ctx context.Context, batch Batch) error
}

// Drainer moves visits from the journal into the store.
type Drainer struct {
	journal Journal
	sink    Sink
	log     *slog.Logger
	warning rate.Sometimes

	position int64
	// positionKnown is false at first, and after a failure, which may have been a commit whose answer was lost.
	positionKnown bool
	records       []Record
}

// NewDrainer returns a drainer. Only one may work on a journal.
func NewDrainer(journal Journal, sink Sink, log *slog.Logger) *Drainer {
	return &Drainer{journal: journal, sink: sink, log: log, warning: rate.Sometimes{Interval: 30 * time.Second}}
}

// Check reads what is waiting in the journal, and fails if this release cannot store all of it.
func (d *Drainer) Check(ctx context.Context) error {
	position, err := d.sink.JournalPosition(ctx, d.journal.ID())
	for from := int64(-1); err == nil && position != from; {
		var refusal error
		from = position
		position, err = d.journal.Read(from, maxBatch, func(record []byte) { refusal = cmp.Or(refusal, CheckVersion(record)) })
		err = cmp.Or(err, refusal)
	}
	return err
}

// Run drains until ctx ends. While the store is down, visits wait in the journal.
func (d *Drainer) Run(ctx context.Context) {
	for ctx.Err() == nil {
		started := time.Now()
		more, err := d.drainBatch(ctx)
		if err != nil && ctx.Err() == nil {
			d.warning.Do(func() { d.log.Warn("visits are waiting in the journal", "error", err) })
		}
		if more {
			continue
		}
		// A batch has a fixed cost, so a busy server does better with fewer and larger ones.
		clock.Sleep(ctx, min(max(6*time.Since(started), shortestPause), longestPause))
	}
}

// Drain stores all that the journal holds. Call it when Run has returned and nothing appends.
func (d *Drainer) Drain(ctx context.Context) error {
	for {
		if more, err := d.drainBatch(ctx); !more {
			return err
		}
	}
}

func (d *Drainer) drainBatch(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	if !d.positionKnown {
		if d.position, err = d.sink.JournalPosition(ctx, d.journal.ID()); err != nil {
			return false, err
		}
		d.positionKnown = true
	}
	batch, more, err := d.read()
	if err != nil {
		return false, err
	}
	if batch.To == batch.From {
		d.records = nil // an idle server gives the memory back
	} else if err := d.sink.CommitVisits(ctx, batch); err != nil {
		d.positionKnown = false
		return false, err
	}
	d.position = batch.To
	return more, d.journal.Release(d.position)
}

func (d *Drainer) read() (batch Batch, more bool, err error) {
	batch = Batch{JournalID: d.journal.ID(), From: d.position, To: d.position}
	d.records = d.records[:0]
	texts, bytes := decoder{}, 0
	for more = true; more && len(d.records) < maxBatch && bytes < maxBatchBytes; {
		count := 0
		batch.To, err = d.journal.Read(batch.To, readStep, func(data []byte) {
			count, bytes = count+1, bytes+len(data)
			var record Record
			if err := texts.decode(data, &record); err != nil {
				d.log.Error("a journal record was skipped", "error", err)
				return
			}
			d.records = append(d.records, record)
		})
		if err != nil {
			return Batch{}, false, err
		}
		more = count == readStep
	}
	batch.Records = d.records
	return batch, more, nil
}
