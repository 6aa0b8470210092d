package link

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
	"signpost/domain/link/key"
)

// Edit changes a link. Fields that are nil or empty change nothing.
type Edit struct {
	// Spec works on the link as it is at that moment, so that two edits of different fields both hold.
	Spec func(*Spec) error
	// Key renames the link. The key it had goes on working, since it may be printed somewhere.
	Key string
	// Domain must be the link's own, since a link on another domain is another link.
	Domain string
	// Password is empty to remove the password.
	Password *string
	// IfUpdatedAt is the UpdatedAt of the link that the editor saw. With it, the edit is refused if the link has
	// changed since.
	IfUpdatedAt time.Time
}

// ErrChanged refuses an edit that would overwrite a concurrent one.
var ErrChanged = fault.New(fault.Conflict, "the link has changed since you opened it; History shows how, and saving again puts this form in its place")

// Revision is an edit as it is stored.
type Revision struct {
	Before, After Link
	// Matching belongs to After.Key, where that is new.
	Matching key.Matching
	Editor   account.Actor
	Changes  []Change
}

// OutdatesHealth reports whether what was found of the link's destinations no longer holds after the edit.
func (r *Revision) OutdatesHealth() bool {
	return r.Before.Guarded() != r.After.Guarded() ||
		!slices.Equal(slices.Collect(r.Before.Destinations()), slices.Collect(r.After.Destinations()))
}

// OutdatesPreview reports whether the destination's preview must be fetched again, or no longer at all.
// Most edits do not, so that tagging imported links starts no flood of fetches.
func (r *Revision) OutdatesPreview() bool {
	return r.Before.URL != r.After.URL || r.Before.WantsFetch() != r.After.WantsFetch()
}

// Update edits a link. If that changes anything, repeating the request that made it makes a new link.
func (s *Service) Update(ctx context.Context, actor account.Actor, id ID, edit Edit) (Link, error) {
	return firstResult(s.UpdateMany(ctx, actor, []EditOf{{ID: id, Edit: edit}}))
}

func firstResult(results []Result, err error) (Link, error) {
	if err != nil {
		return Link{}, err
	}
	return results[0].Link, results[0].Err
}

// editEach stores, in one transaction and with one time, the edit that editFor returns for each index of ids.
// One that is refused does not stop the others. An edit's Password must be hashed already: that is slow, so editFor
// runs before the transaction.
func (s *Service) editEach(ctx context.Context, actor account.Actor, ids []ID, editFor func(int) (Edit, error)) ([]Result, error) {
	if err := cmp.Or(actor.May(account.Write), CheckBulk("ids", len(ids))); err != nil {
		return nil, err
	}
	edits, refusals := make([]Edit, len(ids)), make([]error, len(ids))
	for i := range ids {
		if edits[i], refusals[i] = editFor(i); refusals[i] != nil && !isItemError(refusals[i]) {
			return nil, refusals[i]
		}
	}
	return s.writeMany(ctx, actor, ids, Tx.Links, func(tx Tx, results []Result) error {
		keys, now := newKeyClaims(tx), clock.Now()
		var revisions []*Revision
		for i, found := range results {
			revision := &Revision{Before: found.Link, After: found.Link, Editor: actor}
			revision.After.UpdatedAt = now
			err := cmp.Or(refusals[i], found.Err)
			if err == nil {
				err = s.revise(keys, revision, edits[i])
			}
			switch {
			case isItemError(err):
				results[i] = Result{Err: err}
			case err != nil:
				return err
			case len(revision.Changes) > 0:
				revisions, results[i] = append(revisions, revision), Result{Link: revision.After, Edited: true}
			}
		}
		return tx.Update(revisions)
	})
}

// isItemError tells the fault of one item from a failure of the whole transaction.
func isItemError(err error) bool {
	return fault.As(err) != nil && !fault.Is(err, fault.Unavailable)
}

// writeMany runs write in a transaction, with a result for each id: the workspace's link, if read finds it, or else a
// refusal. read is Tx.Links or Tx.LinksWithTrash.
func (s *Service) writeMany(
	ctx context.Context, actor account.Actor, ids []ID, read func(Tx, []ID) (map[ID]Link, error), write func(Tx, []Result) error,
) ([]Result, error) {
	if err := cmp.Or(actor.May(account.Write), CheckBulk("ids", len(ids))); err != nil {
		return nil, err
	}
	results := make([]Result, len(ids))
	err := s.store.WriteLinks(ctx, func(tx Tx) error {
		if err := checkBulkBytes(tx, ids); err != nil {
			return err
		}
		stored, err := read(tx, ids)
		if err != nil {
			return err
		}
		seen := map[ID]bool{}
		for i, id := range ids {
			switch found, ok := stored[id]; {
			case !ok || found.WorkspaceID != actor.WorkspaceID:
				results[i].Err = fault.Missing("link")
			case seen[id]:
				results[i].Err = fault.Field("id", "comes twice in this call")
			default:
				s.present(&found)
				results[i].Link, seen[id] = found, true
			}
		}
		return write(tx, results)
	})
	return s.showEdited(actor, results), err
}

// revise applies an edit to revision.After, checks the result, and lists the changes.
func (s *Service) revise(keys *keyClaims, revision *Revision, edit Edit) (err error) {
	if edit.Domain != "" && !strings.EqualFold(edit.Domain, revision.Before.Domain) {
		return fault.Field("domain", "cannot be changed; make a new link there")
	}
	if err := s.reviseSpec(revision, edit.Spec); err != nil {
		return err
	}
	if err := s.checkEditedLoop(keys, &revision.After, strings.TrimSpace(edit.Key)); err != nil {
		return err
	}
	if err := s.checkAllowedHosts(&revision.Editor, &revision.After, &revision.Before.Spec); err != nil {
		return err
	}
	if err := s.checkRenamedPattern(keys.tx, revision, edit.Key); err != nil {
		return err
	}
	// A webhook is told the link's key and destination, and whoever chooses a key can follow it.
	if edit.Key != "" || revision.After.WebhookURL != "" && revision.After.WebhookURL != revision.Before.WebhookURL {
		if err := revision.Editor.May(account.Read); err != nil {
			return err
		}
	}
	if revision.After.ExternalID != revision.Before.ExternalID {
		if err := keys.claimExternalID(&revision.After); err != nil {
			return err
		}
	}
	// The key comes last, since a refusal after it would leave it claimed.
	if err := keys.rename(revision, edit.Key); err != nil {
		return err
	}
	if edit.Password != nil {
		revision.After.PasswordHash = *edit.Password
	}
	if revision.After.URL != revision.Before.URL {
		revision.After.FetchedHead = ""
	}
	if revision.OutdatesHealth() {
		revision.After.Health = Health{}
	}
	s.present(&revision.After)
	revision.Changes, err = changesBetween(&revision.Before, &revision.After)
	// A form that is sent twice changes nothing the second time, and so passes.
	if len(revision.Changes) > 0 && !edit.IfUpdatedAt.IsZero() && !edit.IfUpdatedAt.Equal(revision.Before.UpdatedAt) {
		return ErrChanged
	}
	return err
}

func (s *Service) reviseSpec(revision *Revision, change func(*Spec) error) error {
	if change == nil {
		return nil
	}
	// A deep copy, so that change cannot reach Before through a slice.
	var spec Spec
	encoded, err := json.Marshal(revision.Before.Spec)
	if err := cmp.Or(err, json.Unmarshal(encoded, &spec)); err != nil {
		return err
	}
	if err := change(&spec); err != nil {
		return err
	}
	err = s.checkSpec(&spec, len(encoded))
	revision.After.Spec = spec
	revision.After.EditSplitHistory(&revision.Before)
	return err
}
