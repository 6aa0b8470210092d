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
	// Over is the UpdatedAt of the link that the editor saw. With it, the edit is refused if the link has changed since.
	Over time.Time
}

// ErrChanged refuses an edit that would undo one that its editor has not seen.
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

// amendment is an edit of one link on its way into the store, and then its outcome.
type amendment struct {
	id ID
	// edit holds its Password hashed. Hashing is slow on purpose, so it stays outside the transaction.
	edit Edit
	*Result
}

// Update edits a link. If that changes anything, the link no longer answers for the request that made it.
func (s *Service) Update(ctx context.Context, actor account.Actor, id ID, edit Edit) (Link, error) {
	return only(s.UpdateMany(ctx, actor, []EditOf{{ID: id, Edit: edit}}))
}

func only(results []Result, err error) (Link, error) {
	if err != nil {
		return Link{}, err
	}
	return results[0].Link, results[0].Err
}

// amend stores edits in one transaction, all with the same time. One that is refused does not stop the others.
func (s *Service) amend(ctx context.Context, actor account.Actor, amendments []amendment) error {
	ids := make([]ID, len(amendments))
	for i := range amendments {
		ids[i] = amendments[i].id
	}
	return s.store.WriteLinks(ctx, func(tx Tx) error {
		links, err := s.take(tx, actor, ids, Tx.Links)
		if err != nil {
			return err
		}
		keys, now := newKeyring(tx), clock.Now()
		var revisions []*Revision
		for i, next := range amendments {
			if *next.Result = links[i]; next.Err != nil {
				continue
			}
			revision := &Revision{Before: next.Link, After: next.Link, Editor: actor}
			revision.After.UpdatedAt = now
			if err := s.revise(keys, revision, next.edit); err != nil {
				if !isItemError(err) {
					return err
				}
				*next.Result = Result{Err: err}
			} else if len(revision.Changes) > 0 {
				revisions, next.Link, next.Edited = append(revisions, revision), revision.After, true
			}
		}
		return tx.Update(revisions)
	})
}

// isItemError tells the fault of one item from a failure of the whole transaction.
func isItemError(err error) bool {
	return fault.As(err) != nil && !fault.Is(err, fault.Unavailable)
}

// linkReader is Tx.Links or Tx.LinksWithTrash.
type linkReader func(Tx, []ID) (map[ID]Link, error)

// take returns, for each id, the workspace's link or a refusal.
func (s *Service) take(tx Tx, actor account.Actor, ids []ID, read linkReader) ([]Result, error) {
	if fitting, err := tx.Fitting(ids, MaxBulkBytes); err != nil || fitting < len(ids) {
		return nil, cmp.Or[error](err, errBulkTooLarge)
	}
	stored, err := read(tx, ids)
	results, seen := make([]Result, len(ids)), map[ID]bool{}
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
	return results, err
}

func (s *Service) revise(keys *keyring, revision *Revision, edit Edit) (err error) {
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
	if revision.OutdatesHealth() {
		revision.After.Health = Health{}
	}
	s.present(&revision.After)
	revision.Changes, err = changesBetween(&revision.Before, &revision.After)
	// A form that is sent twice changes nothing the second time, and so passes.
	if len(revision.Changes) > 0 && !edit.Over.IsZero() && !edit.Over.Equal(revision.Before.UpdatedAt) {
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
