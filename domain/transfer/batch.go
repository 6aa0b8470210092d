package transfer

import (
	"cmp"
	"context"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/transfer/linkfile"
)

// A batch closes early when its rows are very long, or slow, as those with a password are.
const (
	batchItems = 2000
	batchBytes = 2 << 20
	batchTime  = time.Second
	// smallBatchItems is the size while others are writing. It takes about as long to store as their own commits.
	smallBatchItems = 40
)

// batch is the rows that are stored together.
type batch struct {
	items   []item
	entries []*link.Entry
	rows    int
	bytes   int
	percent int
	began   time.Time
	notes   []string
}

// item is one link of a row, or the reason why there is none.
type item struct {
	// row is the number that the user sees. position and cells are for the import's result.
	row, position int
	cells         []string
	entry         *link.Entry
	err           error
	// address is the file's, and domain where its link goes.
	address linkfile.Address
	domain  *domains.Domain
	move    Move
	// url and createdAt are as the file has them.
	url       string
	createdAt time.Time
}

// failure is why the item gave no link. For a clash of keys it names the key, and the move that may have caused it.
func (i item) failure() error {
	if i.err != nil {
		return i.err
	}
	clash := fault.As(i.entry.Err)
	if clash == nil || clash.Kind != fault.Conflict || clash.Field != "key" {
		return i.entry.Err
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
		case item.err != nil || item.entry.Hash == link.RequestHash{}:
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
	out        chan<- *batch
	current    *batch
	aliases    []alias
	aliasBytes int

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
		b.current.rows, b.current.percent = b.current.rows+1, row.Percent
		b.current.notes = append(b.current.notes, row.Notes...)
		if !b.holdIfAlias(row) {
			b.add(row)
		}
		if err := b.sendIfFull(ctx); err != nil {
			return err
		}
	}
	err := b.addAliases(ctx)
	return cmp.Or(b.send(ctx), err)
}

func (b *batcher) sendIfFull(ctx context.Context) error {
	items := batchItems
	if b.store.HasInteractiveWrites() {
		items = smallBatchItems
	}
	if len(b.current.items) < items && b.current.bytes < batchBytes && time.Since(b.current.began) < batchTime {
		return nil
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

func (b *batcher) add(row linkfile.Row) {
	b.current.bytes += row.Bytes
	for _, at := range row.Addresses() {
		made := b.prepare(&row, at)
		b.current.items = append(b.current.items, made)
		if made.err == nil {
			b.current.entries = append(b.current.entries, made.entry)
			// The row's total is counted once, however many addresses it has. A cap holds at each of them.
			if row.MaxClicks > 0 {
				row.ClicksSpent = cmp.Or(row.ClicksSpent, row.Clicks)
			}
			row.Clicks, row.ExternalID = 0, ""
		} else if known := fault.As(made.err); row.Err != nil || known == nil || known.Field != "key" {
			return
		}
	}
}

func (b *batcher) prepare(row *linkfile.Row, at linkfile.Address) item {
	made := item{row: row.Number, position: row.Position, cells: row.Cells, err: row.Err, address: at, url: row.URL, createdAt: row.CreatedAt}
	if made.domain, made.move = b.domainFor(at.Domain); made.err != nil {
		return made
	}
	request := row.Request
	request.Key, request.Domain = at.Key, made.domain.Host
	if made.entry, made.err = b.links.PrepareImported(b.actor, request, row.ImportedState, b.passwords); made.err == nil {
		made.entry.ImportID = b.id
	}
	return made
}

// place keeps a link on its own domain, where the workspace has that. The server's shared domain counts
// only if the user chose none, since another workspace's export has its keys taken there.
func (j *job) domainFor(host string) (*domains.Domain, Move) {
	if host == "" {
		return j.defaultDomain, Move{}
	}
	own, err := j.domains.For(j.actor.WorkspaceID, host)
	if err == nil && (!own.Base || own.ID == j.defaultDomain.ID || j.options.Domain == "") {
		return own, Move{}
	}
	return j.defaultDomain, Move{From: plaintext.Excerpt(host), To: j.defaultDomain.Host}
}
