package link

import (
	"cmp"
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
)

// TrashKept is how long a deleted link can be restored.
const TrashKept = 30 * 24 * time.Hour

var (
	errKeyReused  = fault.FieldConflict("key", "now belongs to another link; delete that one first")
	errDomainGone = fault.FieldConflict("domain", "has been removed, or made a second host")
)

// Delete moves a link to the trash. It stops working, and keeps its keys, history and visits.
func (s *Service) Delete(ctx context.Context, actor account.Actor, id ID) error {
	_, err := firstResult(s.DeleteMany(ctx, actor, []ID{id}))
	return err
}

// Purge deletes a link and its history for good, also from the trash. Its visits stay, and its keys stay with
// the workspace.
func (s *Service) Purge(ctx context.Context, actor account.Actor, id ID) error {
	_, err := firstResult(s.PurgeMany(ctx, actor, []ID{id}))
	return err
}

// Restore takes a link out of the trash. One that is not there is returned as it is.
func (s *Service) Restore(ctx context.Context, actor account.Actor, id ID) (Link, error) {
	return firstResult(s.RestoreMany(ctx, actor, []ID{id}))
}

// DeleteMany is Delete for many links, in one transaction.
func (s *Service) DeleteMany(ctx context.Context, actor account.Actor, ids []ID) ([]Result, error) {
	return s.writeMany(ctx, actor, ids, Tx.Links, func(tx Tx, results []Result) error { return tx.Trash(linksOf(results)) })
}

// PurgeMany is Purge for many links, in one transaction. A result holds its link as it was.
func (s *Service) PurgeMany(ctx context.Context, actor account.Actor, ids []ID) ([]Result, error) {
	return s.writeMany(ctx, actor, ids, Tx.LinksWithTrash, func(tx Tx, results []Result) error {
		return tx.Delete(linksOf(results))
	})
}

// RestoreMany is Restore for many links, in one transaction.
func (s *Service) RestoreMany(ctx context.Context, actor account.Actor, ids []ID) ([]Result, error) {
	return s.writeMany(ctx, actor, ids, Tx.LinksWithTrash, func(tx Tx, results []Result) error {
		keys := newKeyClaims(tx)
		var entries []*Entry
		for i := range results {
			if results[i].Err != nil || !results[i].Link.InTrash() {
				continue
			}
			entry := &Entry{Link: results[i].Link, Creator: &actor}
			switch err := s.reclaim(tx, keys, entry); {
			case err == nil:
				entries, results[i].Link = append(entries, entry), entry.Link
			case isItemError(err):
				results[i] = Result{Err: err}
			default:
				return err
			}
		}
		return tx.Restore(entries)
	})
}

// reclaim gives a link from the trash its key back, unless its domain, key or external id is no longer free to use.
func (s *Service) reclaim(tx Tx, keys *keyClaims, entry *Entry) error {
	entry.DeletedAt = time.Time{}
	if active, err := tx.ActiveDomains([]domains.ID{entry.DomainID}); err != nil || len(active) == 0 {
		return cmp.Or[error](err, errDomainGone)
	}
	if err := s.checkLoop(keys, &entry.Spec, nil); err != nil {
		return err
	}
	if _, err := withoutPatternClashes(tx, []*Entry{entry}); err != nil || entry.Err != nil {
		return cmp.Or(err, entry.Err)
	}
	if err := keys.claimExternalID(&entry.Link); err != nil {
		return err
	}
	if err := keys.read(SlotOf(entry.DomainID, entry.Key)); err != nil {
		return err
	}
	holder, _ := keys.holderOf(&entry.Link)
	// As in an import, the key may stand beside one that differs from it only by letter case.
	entry.Matching, entry.Imported = holder.Matching, true
	if _, err := keys.claim([]*Entry{entry}, nil); err != nil || entry.Err == nil {
		return err
	}
	return errKeyReused
}

func linksOf(results []Result) (links []*Link) {
	for i := range results {
		if results[i].Err == nil {
			links = append(links, &results[i].Link)
		}
	}
	return links
}
