package link

import (
	"context"
	"iter"
	"slices"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link/key"
)

var errDisabled = fault.New(fault.Conflict, "this request made a link before, which the operator has disabled")

// Insert stores prepared entries in one transaction, and leaves each one's outcome in it.
// An entry that is refused does not stop the others.
func (s *Service) Insert(ctx context.Context, entries []*Entry) error {
	return s.store.WriteLinks(ctx, func(tx Tx) error { return s.insertBatch(tx, entries, s.policy.Quota, tx.Insert) })
}

// InsertAll is Insert for an import's batches in one transaction, of which only one need be in memory.
// A batch has its outcomes when the next is asked for, but they hold only if InsertAll returns no error.
func (s *Service) InsertAll(ctx context.Context, batches iter.Seq[[]*Entry]) error {
	return s.store.ImportLinks(ctx, func(tx Tx) error {
		for entries := range batches {
			if err := s.insertBatch(tx, entries, s.policy.Quota, tx.Insert); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) insertBatch(tx Tx, entries []*Entry, quota Quota, insert func([]*Entry) error) error {
	first, later := splitDuplicates(entries)
	for len(later) > 0 {
		// Even a dry run stores these, for the later ones to find.
		if err := s.insertDistinct(tx, first, quota, tx.Insert); err != nil {
			return err
		}
		first, later = splitDuplicates(later)
	}
	return s.insertDistinct(tx, first, quota, insert)
}

// insertDistinct takes entries of which no two have the same external id.
func (s *Service) insertDistinct(tx Tx, entries []*Entry, quota Quota, insert func([]*Entry) error) error {
	entries, err := s.updateExisting(tx, entries)
	if err != nil {
		return err
	}
	fresh, repeats, err := s.splitRepeats(tx, entries)
	if err != nil {
		return err
	}
	if fresh, err = onActiveDomains(tx, fresh); err != nil {
		return err
	}
	if fresh, err = s.withoutLoops(tx, fresh); err != nil {
		return err
	}
	if fresh, err = withoutPatternClashes(tx, fresh); err != nil {
		return err
	}
	accepted, err := s.claimKeys(tx, fresh, quota)
	if err != nil {
		return err
	}
	at := clock.Now()
	for _, entry := range accepted {
		entry.Created, entry.UpdatedAt = true, at
		if entry.CreatedAt.IsZero() {
			entry.CreatedAt = at
		}
		s.present(&entry.Link)
	}
	if err := insert(accepted); err != nil {
		return err
	}
	for repeat, first := range repeats {
		repeat.Link, repeat.Err = first.Link, first.Err
	}
	return nil
}

// splitRepeats answers the entries whose request was made before. Of the rest, it returns those
// that need a link, and those that repeat one of them.
func (s *Service) splitRepeats(tx Tx, entries []*Entry) (fresh []*Entry, repeats map[*Entry]*Entry, err error) {
	var hashes []RequestHash
	for _, entry := range entries {
		if entry.KnownByHash() {
			hashes = append(hashes, entry.Hash)
		}
	}
	existing, err := tx.ByRequest(hashes)
	if err != nil {
		return nil, nil, err
	}
	if err := forgetRelabelled(tx, entries, existing); err != nil {
		return nil, nil, err
	}
	firsts, repeats := map[RequestHash]*Entry{}, map[*Entry]*Entry{}
	for _, entry := range entries {
		if made, ok := existing[entry.Hash]; ok && made.Disabled {
			entry.Err = errDisabled
		} else if ok {
			entry.Link = made
			s.present(&entry.Link)
		} else if first, ok := firsts[entry.Hash]; ok && entry.Hash != (RequestHash{}) {
			repeats[entry] = first
		} else {
			firsts[entry.Hash] = entry
			fresh = append(fresh, entry)
		}
	}
	return fresh, repeats, nil
}

// keepValid gives each entry that check refuses its Err, and returns the others.
func keepValid(entries []*Entry, check func(*Entry) error) ([]*Entry, error) {
	for _, entry := range entries {
		if entry.Err = check(entry); entry.Err != nil && !isItemError(entry.Err) {
			return nil, entry.Err
		}
	}
	return slices.DeleteFunc(entries, func(entry *Entry) bool { return entry.Err != nil }), nil
}

// onActiveDomains refuses the entries whose domain has gone since they were prepared, and returns the others.
// The base domain cannot go, so its links cost no read.
func onActiveDomains(tx Tx, entries []*Entry) ([]*Entry, error) {
	var own []domains.ID
	for _, entry := range entries {
		if entry.DomainID != domains.BaseID && !slices.Contains(own, entry.DomainID) {
			own = append(own, entry.DomainID)
		}
	}
	if own == nil {
		return entries, nil
	}
	active, err := tx.ActiveDomains(own)
	if err != nil {
		return nil, err
	}
	return keepValid(entries, func(entry *Entry) error {
		if entry.DomainID != domains.BaseID && !slices.Contains(active, entry.DomainID) {
			return fault.Field("domain", "has just been removed, or made a second host")
		}
		return nil
	})
}

// claimKeys gives each entry an id and its key, and returns those that got one.
// Chosen keys go first, so that no key generated in the same transaction can take their place.
func (s *Service) claimKeys(tx Tx, entries []*Entry, quota Quota) (accepted []*Entry, err error) {
	keys := newKeyClaims(tx)
	var chosen, unkeyed []*Entry
	for _, entry := range entries {
		if entry.Key != "" {
			chosen = append(chosen, entry)
		} else if entry.spendQuota(quota) {
			unkeyed = append(unkeyed, entry)
		}
	}
	refused, err := keys.claim(chosen, quota)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Err == nil {
			accepted = append(accepted, entry)
			entry.ID = tx.LastID() + ID(len(accepted))
		}
	}
	if err := s.matchImported(tx, keys, refused); err != nil {
		return nil, err
	}
	for clashes := 0; len(unkeyed) > 0; clashes++ {
		if err := s.generateKeys(tx, unkeyed, clashes); err != nil {
			return nil, err
		}
		if unkeyed, err = keys.claim(unkeyed, nil); err != nil {
			return nil, err
		}
	}
	return accepted, nil
}

func (s *Service) generateKeys(tx Tx, entries []*Entry, clashes int) (err error) {
	// All the keys that one id can give may be taken. After this many clashes Tiny is used, whose keys keep growing.
	const maxClashes = 20
	worker := -1
	for _, entry := range entries {
		var generated key.Key
		switch {
		case entry.Scheme == key.SchemeTiny || clashes > maxClashes:
			generated = key.Tiny(clashes)
		case entry.Scheme == key.SchemePrint:
			generated = key.Print(int64(entry.ID))
		case entry.Scheme == key.SchemeUUID:
			generated = key.UUID()
		case entry.Scheme == key.SchemeUnguessable:
			generated = key.Unguessable()
		case entry.Scheme == key.SchemeSnowflake:
			if worker < 0 {
				if worker, err = tx.LeaseWorker(s.process); err != nil {
					return err
				}
			}
			generated = s.snowflake.Next(time.Now(), worker)
		default:
			generated = key.Sequence(int64(entry.ID))
		}
		entry.Key, entry.Matching = entry.Prefix+generated.Text, generated.Matching
	}
	return nil
}
