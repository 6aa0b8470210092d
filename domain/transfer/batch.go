package transfer

import (
	"cmp"
	"context"
	"time"

	"signpost/domain/domains"
	"signpost/domain/fault"
	"signpost/domain/link"
	"signpost/domain/linkfile"
	"signpost/domain/plaintext"
)

// A batch closes early when its rows are very long, or slow, as those with a password are.
const (
	batchItems = 2000
	batchBytes = 2 << 20
	batchTime  = time.Second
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

// refusal is the store's. Where that is a clash of keys, it names the key, and the move that may have caused it.
func (i item) refusal() error {
	clash := fault.As(i.entry.Refusal)
	if clash == nil || clash.Kind != fault.Conflict || clash.Field != "key" {
		return i.entry.Refusal
	}
	if i.move.From == "" {
		return fault.Field("key", "%q %s", i.entry.Key, clash.Message)
	}
	return fault.Field("key", "%q %s; the row was moved to %s, since %s is not a verified domain of this workspace",
		i.entry.Key, clash.Message, i.move.To, i.move.From)
}

// firstRepeat finds a row that gave the link which an earlier row of the batch made. With none, it returns zeros.
func (b *batch) firstRepeat() (row, earlier int) {
	made := map[link.RequestHash]int{}
	for _, item := range b.items {
		switch {
		case item.flaw != nil:
		case item.entry.Created:
			made[item.entry.Hash] = item.row
		case made[item.entry.Hash] != 0 && made[item.entry.Hash] != item.row:
			return item.row, made[item.entry.Hash]
		}
	}
	return 0, 0
}

// batcher turns a job's rows into batches.
type batcher struct {
	*job
	out     chan<- *batch
	current *batch
	sampled int

	passwords link.PasswordBatch
}

func (b *batcher) read(ctx context.Context) error {
	b.current, b.passwords = &batch{began: time.Now()}, link.NewPasswordBatch(link.MaxImportPasswords)
	count := 0
	for row, err := range b.reader.Rows() {
		if count++; count > MaxRows {
			err = fault.New(fault.TooLarge, "the file has more than %d rows; split it", MaxRows)
		}
		if err != nil {
			return cmp.Or(b.send(ctx), err)
		}
		b.add(&row)
		if len(b.current.items) >= batchItems || b.current.bytes >= batchBytes || time.Since(b.current.began) >= batchTime {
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

func (b *batcher) add(row *linkfile.Row) {
	b.current.rows, b.current.bytes, b.current.percent = b.current.rows+1, b.current.bytes+row.Bytes, row.Percent
	b.current.notes = append(b.current.notes, row.Notes...)
	if row.Flaw != nil {
		b.current.items = append(b.current.items, item{row: row.Number, flaw: row.Flaw})
		return
	}
	for _, at := range row.Addresses() {
		made := b.prepare(row, at)
		b.current.items = append(b.current.items, made)
		if made.flaw == nil {
			b.current.entries = append(b.current.entries, made.entry)
			// The row's total is counted once, however many addresses it has.
			row.Clicks = 0
		} else if known := fault.As(made.flaw); known == nil || known.Field != "key" {
			return
		}
	}
}

func (b *batcher) prepare(row *linkfile.Row, at linkfile.Address) item {
	domain, move := b.place(at.Domain)
	request := row.Request
	request.Key, request.Domain = at.Key, domain.Host
	entry, err := b.links.PrepareImported(b.actor, request, row.Past, b.passwords)
	if err != nil {
		return item{row: row.Number, flaw: err}
	}
	if b.sampled < sampleSize {
		b.sampled++
		b.current.sample = append(b.current.sample, sampleOf(row.Number, domain.Host, entry))
	}
	return item{row: row.Number, entry: entry, move: move}
}

// place keeps a link on its own domain, where the workspace has that.
func (b *batcher) place(host string) (*domains.Domain, Move) {
	if host == "" {
		return b.home, Move{}
	}
	if own, err := b.domains.For(b.actor.WorkspaceID, host); err == nil {
		return own, Move{}
	}
	return b.home, Move{From: plaintext.Excerpt(host), To: b.home.Host}
}
