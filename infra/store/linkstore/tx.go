package linkstore

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/infra/store/db"
)

// workerLease is renewed on every use, so it only has to outlast the difference between two replicas' clocks.
const workerLease = 10 * time.Minute

// linkTx implements link.Tx.
type linkTx struct {
	*db.Tx
	store  *Store
	lastID *link.ID
}

// WriteLinks implements link.Store.
func (s *Store) WriteLinks(ctx context.Context, write func(link.Tx) error) error {
	s.noteInteractiveWrite()
	return s.writeLinks(ctx, func(t linkTx) error { return write(t) })
}

// interactiveWindow is how long a write keeps HasInteractiveWrites true. It spans the pauses between a user's requests.
const interactiveWindow = 2 * time.Second

func (s *Store) noteInteractiveWrite() {
	s.interactiveUntil.Store(time.Now().Add(interactiveWindow).UnixMilli())
}

// HasInteractiveWrites implements transfer.Store.
func (s *Store) HasInteractiveWrites() bool {
	return time.Now().UnixMilli() < s.interactiveUntil.Load()
}

// ImportLinks implements link.Store.
func (s *Store) ImportLinks(ctx context.Context, write func(link.Tx) error) error {
	err := s.writeLinks(ctx, func(t linkTx) error { return write(t) })
	if s.HasInteractiveWrites() {
		s.Checkpoint(ctx) // after each batch, since other commits wait for the disk behind a large checkpoint
	}
	return err
}

// writeLinks holds the lock on links, so that write comes wholly before or after any create or edit.
func (s *Store) writeLinks(ctx context.Context, write func(linkTx) error) error {
	return s.Write(ctx, func(t *db.Tx) error {
		last, err := t.Advance("links", 0)
		if err != nil {
			return err
		}
		return write(linkTx{Tx: t, store: s, lastID: new(link.ID(last))})
	})
}

func (t linkTx) LastID() link.ID {
	return *t.lastID
}

func (t linkTx) Links(ids []link.ID) (map[link.ID]link.Link, error) {
	return ByID(t.Conn, t.DB, ids)
}

func (t linkTx) CountWithin(ids []link.ID, maxBytes int) (int, error) {
	return t.store.countWithin(t.DB, ids, maxBytes)
}

func (t linkTx) ForgetRequest(id link.ID) error {
	return t.Exec("UPDATE links SET request_hash = NULL WHERE id = ?", id).Error
}

// ByRequest reads only the index at first, since nearly every request is new.
func (t linkTx) ByRequest(hashes []link.RequestHash) (map[link.RequestHash]link.Link, error) {
	if len(hashes) == 0 {
		return nil, nil
	}
	values := make([][]byte, len(hashes))
	for i := range hashes {
		values[i] = hashes[i][:]
	}
	requests := map[link.ID]link.RequestHash{}
	var id link.ID
	var hash sql.RawBytes
	query := t.Raw("SELECT id, request_hash FROM links WHERE request_hash IS NOT NULL AND ?", t.Conn.InBytes("request_hash", values))
	if err := t.Conn.ScanEach(query, func() { requests[id] = link.RequestHash(hash) }, &id, &hash); err != nil {
		return nil, err
	}
	found, err := t.Links(slices.Collect(maps.Keys(requests)))
	if err != nil {
		return nil, err
	}
	links := make(map[link.RequestHash]link.Link, len(found))
	for id, hash := range requests {
		if live, ok := found[id]; ok {
			links[hash] = live
		} else if err := t.ForgetRequest(id); err != nil { // a link in the trash gives way to a new one
			return nil, err
		}
	}
	return links, nil
}

// ActiveDomains matches the settings as text, since the two databases share no JSON functions.
func (t linkTx) ActiveDomains(ids []domains.ID) (active []domains.ID, err error) {
	err = t.Raw(`
		SELECT id FROM domains d WHERE id IN ? AND NOT EXISTS (
			SELECT 1 FROM domains m WHERE m.workspace_id = d.workspace_id AND m.settings LIKE '%"secondHost":"' || d.host || '"%')`,
		ids).Scan(&active).Error
	return active, err
}

func (t linkTx) LeaseWorker(process string) (int, error) {
	var holders []struct {
		ID      int
		Process string
	}
	if err := t.Raw("SELECT id, process FROM snowflake_workers WHERE leased_until > ? ORDER BY id", db.NowMillis()).Scan(&holders).Error; err != nil {
		return 0, err
	}
	worker := 0
	for _, holder := range holders {
		if holder.Process == process {
			worker = holder.ID
			break
		}
		if holder.ID == worker {
			worker++
		}
	}
	if worker == key.Workers {
		return 0, fault.New(fault.Unavailable, "all %d Snowflake worker ids are in use", key.Workers)
	}
	return worker, t.Exec(`
		INSERT INTO snowflake_workers (id, process, leased_until) VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET process = excluded.process, leased_until = excluded.leased_until`,
		worker, process, db.MillisOf(time.Now().Add(workerLease))).Error
}
