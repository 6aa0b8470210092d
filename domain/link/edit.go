package link

import (
	"cmp"
	"context"
	"encoding/json"

	"signpost/domain/account"
	"signpost/domain/fault"
	"signpost/domain/key"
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
}

// Revision is an edit as it is stored.
type Revision struct {
	Before, After Link
	// Matching belongs to After.Key, where that is new.
	Matching key.Matching
	Editor   account.Actor
}

// Update edits a link. From then on it no longer answers for the request that made it.
func (s *Service) Update(ctx context.Context, actor account.Actor, id ID, edit Edit) (edited Link, err error) {
	if err := actor.May(account.Write); err != nil {
		return Link{}, err
	}
	// Hashing is slow on purpose, so it stays outside the transaction.
	if edit.Password != nil {
		hash, err := HashPassword(*edit.Password)
		if err != nil {
			return Link{}, err
		}
		edit.Password = &hash
	}
	err = s.store.WriteLinks(ctx, func(tx Tx) error {
		edited, err = s.revise(tx, actor, id, edit)
		return err
	})
	return edited, err
}

// revise takes an edit whose Password is already hashed.
func (s *Service) revise(tx Tx, actor account.Actor, id ID, edit Edit) (Link, error) {
	before, err := tx.Link(actor.WorkspaceID, id)
	if err != nil {
		return Link{}, err
	}
	s.present(&before)
	if edit.Domain != "" && edit.Domain != before.Domain {
		return Link{}, fault.Field("domain", "cannot be changed; make a new link there")
	}
	revision := Revision{Before: before, After: before, Editor: actor}
	if err := cmp.Or(s.reviseSpec(&revision, edit.Spec), reviseKey(tx, &revision, edit.Key)); err != nil {
		return Link{}, err
	}
	if edit.Password != nil {
		revision.After.PasswordHash = *edit.Password
	}
	revision.After.UpdatedAt = now()
	s.present(&revision.After)
	err = tx.Update(&revision)
	return revision.After, err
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
	err = s.checkSpec(&spec)
	revision.After.Spec = spec
	return err
}

func reviseKey(tx Tx, revision *Revision, typed string) error {
	if typed == "" || typed == revision.Before.Key {
		return nil
	}
	chosen, err := key.Choose(typed)
	if err != nil {
		return fault.At("key", err)
	}
	revision.After.Key, revision.Matching = chosen.Text, chosen.Matching
	claim := &Entry{Link: revision.After, Matching: chosen.Matching}
	_, err = newKeyring(tx).claim([]*Entry{claim})
	return cmp.Or(err, claim.Refusal)
}

// Delete removes a link. Its visits stay, and its keys stay with the workspace.
func (s *Service) Delete(ctx context.Context, actor account.Actor, id ID) error {
	if err := actor.May(account.Write); err != nil {
		return err
	}
	return s.store.WriteLinks(ctx, func(tx Tx) error {
		doomed, err := tx.Link(actor.WorkspaceID, id)
		if err != nil {
			return err
		}
		s.present(&doomed)
		return tx.Delete(doomed)
	})
}
