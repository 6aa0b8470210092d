package linkstore

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/link"
	"signpost/infra/store/db"
)

const (
	// unindexedLinks may wait, since a search reads that many quickly and indexing rewrites a whole segment.
	unindexedLinks = 500
	// editsPerIndexing bounds how long other writers wait.
	editsPerIndexing = 50
)

// IndexLinks works on the search index, in short transactions, until it is up to date or the time is used up.
// Searches are right without it, but slower. Any number of processes may run it, and from empty
// search_ tables it builds the whole index.
func (s *Store) IndexLinks(ctx context.Context, budget time.Duration) (upToDate bool, err error) {
	for start := time.Now(); err == nil && !upToDate && time.Since(start) < budget; {
		upToDate, err = s.indexSome(ctx)
	}
	return upToDate, err
}

func (s *Store) indexSome(ctx context.Context) (upToDate bool, err error) {
	reach, err := s.searchReach(ctx)
	switch {
	case err != nil:
		return false, err
	case reach.Last-reach.Indexed > unindexedLinks:
		return false, s.indexNew(ctx, reach)
	case len(reach.edited) > 0:
		return false, s.indexEdited(ctx, reach.edited[:min(len(reach.edited), editsPerIndexing)])
	}
	return true, nil
}

// searchReach says which links the index does not know as they are: those after Indexed, and the edited.
type searchReach struct {
	Indexed, Last link.ID
	edited        []link.ID
}

// searchReach must be read before any slice. Bits are only ever added, so what it calls indexed then stays so.
func (s *Store) searchReach(ctx context.Context) (reach searchReach, err error) {
	err = s.Read(ctx).Raw(`
		SELECT COALESCE((SELECT last_link_id FROM search_progress), 0) AS "indexed", value AS last
		FROM counters WHERE name = 'links'`).Scan(&reach).Error
	if err == nil {
		reach.edited, err = s.linkIDs(s.Read(ctx).Raw("SELECT link_id FROM search_edits ORDER BY link_id"))
	}
	return reach, err
}

// indexNew reads its links outside the transaction. One that is edited meanwhile is in search_edits.
func (s *Store) indexNew(ctx context.Context, reach searchReach) error {
	last := min(reach.Last, (segmentOf(reach.Indexed+1)+1).first()-1)
	bits, err := s.signatures(s.Read(ctx), gorm.Expr("id > ? AND id <= ?", reach.Indexed, last))
	if err != nil {
		return err
	}
	return s.Write(ctx, func(t *db.Tx) error {
		return db.InOrder(t.AwaitLinks, func() error { return s.addBits(t, bits) }, func() error {
			return t.Exec(`
				INSERT INTO search_progress (id, last_link_id) VALUES (1, ?)
				ON CONFLICT (id) DO UPDATE SET last_link_id = excluded.last_link_id
				WHERE search_progress.last_link_id < excluded.last_link_id`, last).Error
		})
	})
}

func (s *Store) indexEdited(ctx context.Context, ids []link.ID) error {
	return s.Write(ctx, func(t *db.Tx) error {
		if err := t.AwaitLinks(); err != nil {
			return err
		}
		bits, err := s.signatures(t.DB, db.Among(s.DB, "id", ids))
		if err != nil {
			return err
		}
		if err := s.addBits(t, bits); err != nil {
			return err
		}
		return t.Exec("DELETE FROM search_edits WHERE ?", db.Among(s.DB, "link_id", ids)).Error
	})
}

func (t linkTx) queueForSearch(edited []*link.Link) error {
	return t.InsertRows(db.Into("search_edits", len(edited)).
		Number("link_id", func(i int) int64 { return int64(edited[i].ID) }).
		Ending("ON CONFLICT DO NOTHING"))
}

// signatures returns the bits of some links, by slice.
func (s *Store) signatures(q *gorm.DB, which clause.Expr) (map[int64]*bitmap, error) {
	// A link has a hundred features or more, so a map look-up for each would be most of the work.
	segments := map[segment]*[segmentSlices]*bitmap{}
	bits := map[int64]*bitmap{}
	var features []feature
	return bits, s.eachListable(q, which, func(l *link.Link) {
		segment := segmentOf(l.ID)
		if segments[segment] == nil {
			segments[segment] = new([segmentSlices]*bitmap)
		}
		ofSegment := segments[segment]
		features = linkFeatures(features[:0], l)
		for _, f := range features {
			slice := segment.slice(f)
			target := &ofSegment[slice%segmentSlices]
			if *target == nil {
				*target = new(bitmap)
				bits[slice] = *target
			}
			(*target).set(l.ID)
		}
	})
}

// addBits writes only the slices that gain a bit.
func (s *Store) addBits(t *db.Tx, bits map[int64]*bitmap) error {
	err := s.eachSlice(t.DB, slices.Collect(maps.Keys(bits)), func(slice int64, stored *bitmap) {
		merged := bits[slice]
		for i := range merged {
			merged[i] |= stored[i]
		}
		if *merged == *stored {
			delete(bits, slice)
		}
	})
	if err != nil {
		return err
	}
	ids := slices.Sorted(maps.Keys(bits))
	return t.InsertRows(db.Into("search_slices", len(ids)).
		Number("id", func(i int) int64 { return ids[i] }).
		Bytes("bits", func(i int) []byte { return bits[ids[i]][:] }).
		Ending("ON CONFLICT (id) DO UPDATE SET bits = excluded.bits"))
}

// eachSlice skips the slices that have no bit, which are not stored.
func (s *Store) eachSlice(q *gorm.DB, ids []int64, use func(slice int64, stored *bitmap)) error {
	var id int64
	var bits []byte
	return s.ScanEach(q.Raw("SELECT id, bits FROM search_slices WHERE ?", s.In("id", ids)),
		func() { use(id, (*bitmap)(bits)) }, &id, &bits)
}

// eachListable passes on live links with no more than link.Query.Matches looks at. The link is reused.
func (s *Store) eachListable(q *gorm.DB, which clause.Expr, use func(*link.Link)) error {
	var l link.Link
	var spec []byte
	var damage error
	err := s.ScanEach(q.Raw("SELECT id, workspace_id, domain_id, key, spec FROM links WHERE deleted = FALSE AND ?", which), func() {
		l.Spec = link.Spec{}
		if err := json.Unmarshal(spec, &l.Spec); err != nil {
			damage = err
		}
		use(&l)
	}, &l.ID, &l.WorkspaceID, &l.DomainID, &l.Key, &spec)
	return errors.Join(err, damage)
}
