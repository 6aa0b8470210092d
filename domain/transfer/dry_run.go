package transfer

import (
	"context"
	"hash/maphash"
	"iter"

	"signpost/domain/link"
)

// dryRun stores nothing. The store rolls each batch back, so dryRun remembers what would have been
// made, as two short hashes a link, to see the rows that repeat or clash with those of an earlier batch.
type dryRun struct {
	links *link.Service
	seed  maphash.Seed
	// made leads from a link's address, or from its request where the key is generated, to its URL.
	made map[uint64]uint64
}

func newDryRun(links *link.Service) *dryRun {
	return &dryRun{links: links, seed: maphash.MakeSeed(), made: map[uint64]uint64{}}
}

func (r *dryRun) insertAll(ctx context.Context, batches iter.Seq[[]*link.Entry]) error {
	for entries := range batches {
		if err := r.insertBatch(ctx, entries); err != nil {
			return err
		}
	}
	return nil
}

func (r *dryRun) insertBatch(ctx context.Context, entries []*link.Entry) error {
	var unseen []*link.Entry
	var identities []uint64
	for _, entry := range entries {
		identity := r.identity(entry)
		alwaysNew := entry.Key == "" && !entry.KnownByHash()
		if url, seen := r.made[identity]; !seen || alwaysNew {
			unseen, identities = append(unseen, entry), append(identities, identity)
		} else if url != maphash.String(r.seed, entry.URL) {
			entry.Err = link.ErrKeyInWorkspace
		}
	}
	if err := r.links.DryRun(ctx, unseen); err != nil {
		return err
	}
	for i, entry := range unseen {
		if entry.Created {
			r.made[identities[i]] = maphash.String(r.seed, entry.URL)
		}
	}
	return nil
}

func (r *dryRun) identity(entry *link.Entry) uint64 {
	if entry.Key == "" {
		return maphash.Bytes(r.seed, entry.Hash[:])
	}
	return maphash.String(r.seed, entry.DomainID.String()+"/"+entry.Key)
}
