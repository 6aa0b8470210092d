package transfer

import (
	"context"
	"hash/maphash"
	"iter"

	"signpost/domain/link"
)

// rehearsal is a dry run. The store forgets each batch, so the rehearsal remembers what would have been
// made, as two short hashes a link, to see the rows that repeat or clash with those of an earlier batch.
type rehearsal struct {
	links *link.Service
	seed  maphash.Seed
	// made leads from a link's address, or from its request where the key is generated, to its URL.
	made map[uint64]uint64
}

func newRehearsal(links *link.Service) *rehearsal {
	return &rehearsal{links: links, seed: maphash.MakeSeed(), made: map[uint64]uint64{}}
}

func (r *rehearsal) enterAll(ctx context.Context, batches iter.Seq[[]*link.Entry]) error {
	for entries := range batches {
		if err := r.enter(ctx, entries); err != nil {
			return err
		}
	}
	return nil
}

func (r *rehearsal) enter(ctx context.Context, entries []*link.Entry) error {
	var unseen []*link.Entry
	var identities []uint64
	for _, entry := range entries {
		identity := r.identity(entry)
		if url, seen := r.made[identity]; !seen {
			unseen, identities = append(unseen, entry), append(identities, identity)
		} else if url != maphash.String(r.seed, entry.URL) {
			entry.Refusal = link.ErrKeyInWorkspace
		}
	}
	if err := r.links.Rehearse(ctx, unseen); err != nil {
		return err
	}
	for i, entry := range unseen {
		if entry.Created {
			r.made[identities[i]] = maphash.String(r.seed, entry.URL)
		}
	}
	return nil
}

func (r *rehearsal) identity(entry *link.Entry) uint64 {
	if entry.Key == "" {
		return maphash.Bytes(r.seed, entry.Hash[:])
	}
	return maphash.String(r.seed, entry.DomainID.String()+"/"+entry.Key)
}
