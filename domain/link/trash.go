package link

import (
	"cmp"
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link/key"
)

// TrashKept is how long a deleted link can be restored.
const TrashKept = 30 * 24 * time.Hour

var (
	errKeyReused  = &fault.Error{Kind: fault.Conflict, Field: "key", Message: "now belongs to another link; delete that one first"}
	errDomainGone = &fault.Error{Kind: fault.Conflict, Field: "domain", Message: "has been removed, or made a second host"}
)

// Delete moves a link to the trash. It stops working, and keeps its keys, history and visits.
func (s *Service) Delete(ctx context.Context, actor account.Actor, id ID) error {
	_, err := only(s.DeleteMany(ctx, actor, []ID{id}))
	return err
}

// Purge deletes a link and its history for good, also from the trash. Its visits stay, and its keys stay with
// the workspace.
func (s *Service) Purge(ctx context.Context, actor account.Actor, id ID) error {
	_, err := only(s.PurgeMany(ctx, actor, []ID{id}))
	return err
}

// Restore takes a link out of the trash. One that is not there is returned as it is.
func (s *Service) Restore(ctx context.Context, actor account.Actor, id ID) (Link, error) {
	return only(s.RestoreMany(ctx, actor, []ID{id}))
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
		keys := newKeyring(tx)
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

// reclaim gives a link from the trash its key back, unless what has happened since stands in the way.
func (s *Service) reclaim(tx Tx, keys *keyring, entry *Entry) error {
	entry.DeletedAt = time.Time{}
	served, err := tx.TakingLinks([]domains.ID{entry.DomainID})
	if err != nil {
		return err
	}
	if !slices.Contains(served, entry.DomainID) {
		return errDomainGone
	}
	if err := s.checkLoop(keys, &entry.Spec, func(Slot) []key.Key { return nil }); err != nil {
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

// writeMany hands write the workspace's links among those that read finds, and a refusal for each other id.
func (s *Service) writeMany(
	ctx context.Context, actor account.Actor, ids []ID, read linkReader, write func(Tx, []Result) error,
) (results []Result, err error) {
	if err := cmp.Or(actor.May(account.Write), CheckBulk("ids", len(ids))); err != nil {
		return nil, err
	}
	err = s.store.WriteLinks(ctx, func(tx Tx) error {
		if results, err = s.take(tx, actor, ids, read); err != nil {
			return err
		}
		return write(tx, results)
	})
	return s.showEdited(actor, results), err
}

func linksOf(results []Result) (links []*Link) {
	for i := range results {
		if results[i].Err == nil {
			links = append(links, &results[i].Link)
		}
	}
	return links
}
