package transfer

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"signpost/domain/domains"
	"signpost/domain/fault"
	"signpost/domain/link"
)

// A batch is one transaction. It closes early when its rows are very long, or slow, as those with a password are.
const (
	// Batches grow with the file: in a large index nearly every row has a page of its own to rewrite,
	// unless it shares it with others of its batch. The most is what other writers can wait for.
	minBatchItems = 1000
	maxBatchItems = 5000
	batchBytes    = 4 << 20
	batchTime     = time.Second
)

// batch is some rows on their way from the file to the store.
type batch struct {
	items   []item
	entries []*link.Entry
	rows    int
	bytes   int
	percent int
	began   time.Time
	sample  []Sample
	notes   []string
}

// item is one link of a row, or the reason why there is none.
type item struct {
	row   int
	entry *link.Entry
	flaw  error
	move  Move
}

// batcher turns a job's rows into batches.
type batcher struct {
	*job
	out     chan<- *batch
	current *batch
	dates   calendar
	sampled int
}

func newBatcher(j *job, out chan<- *batch) *batcher {
	b := &batcher{job: j, out: out, current: &batch{began: time.Now()}}
	b.dates = calendar{order: sync.OnceValue(b.dateOrder), dayZero: excelDayZero()}
	if j.source.workbook != nil {
		b.dates.dayZero = j.source.workbook.DayZero()
	}
	return b
}

func (b *batcher) dateOrder() DateOrder {
	if b.options.DateOrder != "" {
		return b.options.DateOrder
	}
	order, shownBy := settleOrder(b.source.rows)
	if first, settled := map[DateOrder]string{DayFirst: "day", MonthFirst: "month"}[order]; settled {
		b.current.notes = append(b.current.notes, fmt.Sprintf("Dates are read with the %s first, as in row %d.", first, shownBy))
	}
	return order
}

func (b *batcher) read(ctx context.Context) error {
	count := 0
	for r, err := range b.source.rows {
		if count++; count > MaxRows {
			err = fault.New(fault.TooLarge, "the file has more than %d rows; split it", MaxRows)
		}
		if err != nil {
			return cmp.Or(b.send(ctx), err)
		}
		b.add(r)
		full := len(b.current.items) >= min(max(count/10, minBatchItems), maxBatchItems)
		if full || b.current.bytes >= batchBytes || time.Since(b.current.began) >= batchTime {
			if err := b.send(ctx); err != nil {
				return err
			}
		}
	}
	return b.send(ctx)
}

func (b *batcher) send(ctx context.Context) error {
	select {
	case b.out <- b.current:
		b.current = &batch{began: time.Now(), percent: b.current.percent}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *batcher) add(r row) {
	b.current.rows, b.current.percent = b.current.rows+1, r.percent
	for _, cell := range r.cells {
		b.current.bytes += len(cell)
	}
	rec, err := r.read(b.dates)
	if err != nil {
		b.current.items = append(b.current.items, item{row: r.number, flaw: err})
		return
	}
	for _, at := range rec.addresses() {
		made := b.prepare(r.number, &rec, at)
		b.current.items = append(b.current.items, made)
		if made.flaw == nil {
			b.current.entries = append(b.current.entries, made.entry)
			// The row's total is counted once, however many addresses it has.
			rec.clicks = 0
		} else if known := fault.As(made.flaw); known == nil || known.Field != "key" {
			return
		}
	}
}

func (b *batcher) prepare(number int, rec *record, at address) item {
	domain, move := b.place(at.domain)
	request := rec.Request
	request.Key, request.Domain = at.key, domain.Host
	entry, err := b.links.PrepareImported(b.actor, request, link.Past{CreatedAt: rec.createdAt, Clicks: rec.clicks})
	if err != nil {
		return item{row: number, flaw: err}
	}
	entry.Disabled = rec.disabled
	if b.sampled < sampleSize {
		b.sampled++
		b.current.sample = append(b.current.sample, sampleOf(number, domain.Host, entry))
	}
	return item{row: number, entry: entry, move: move}
}

// place keeps a link on its own domain, where the workspace has that.
func (b *batcher) place(host string) (*domains.Domain, Move) {
	if host == "" {
		return b.home, Move{}
	}
	if own, err := b.domains.For(b.actor.WorkspaceID, host); err == nil {
		return own, Move{}
	}
	return b.home, Move{From: clip(host), To: b.home.Host}
}
