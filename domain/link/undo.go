package link

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

var (
	errAlreadyUndone = fault.New(fault.Conflict, "there is nothing to undo: these fields have their earlier values already")
	errNoSuchEdit    = fault.New(fault.Conflict, "the link's last edit was not at that time; its history can undo any edit")
	errEditedSince   = fault.New(fault.Conflict, "the link has been edited since; its history can undo any edit")
)

// Undo gives the fields that an edit changed their values from before it, and leaves all others as they are now.
// It is refused if a later edit has changed one of those fields. It is an edit itself, checked and recorded like any other.
func (s *Service) Undo(ctx context.Context, actor account.Actor, id ID, recordID RecordID) (Link, error) {
	return firstResult(s.editEach(ctx, actor, []ID{id}, func(int) (Edit, error) {
		record, err := s.store.LinkRecord(ctx, actor.WorkspaceID, id, recordID)
		if err != nil {
			return Edit{}, err
		}
		current, err := s.store.Link(ctx, actor.WorkspaceID, id)
		if err != nil {
			return Edit{}, err
		}
		if err := s.checkUndo(ctx, &current, record); err != nil {
			return Edit{}, err
		}
		return reverse(record, current.UpdatedAt)
	}))
}

// UndoMany takes back a bulk edit. at is the UpdatedAt that it gave to all the links that it changed.
// A link that it did not change, or that has been edited since, is refused.
func (s *Service) UndoMany(ctx context.Context, actor account.Actor, ids []ID, at time.Time) ([]Result, error) {
	return s.editEach(ctx, actor, ids, func(i int) (Edit, error) {
		current, err := s.store.Link(ctx, actor.WorkspaceID, ids[i])
		if err != nil {
			return Edit{}, err
		}
		if current.UpdatedAt.After(at) {
			return Edit{}, errEditedSince
		}
		last, err := s.store.LinkHistory(ctx, current.ID, 0, 1)
		if err != nil || len(last) == 0 || !last[0].At.Equal(at) {
			return Edit{}, cmp.Or[error](err, errNoSuchEdit)
		}
		return reverse(last[0], at)
	})
}

// checkUndo refuses an undo that would overwrite a later edit, or change nothing.
func (s *Service) checkUndo(ctx context.Context, current *Link, record Record) error {
	values := fieldValues{}
	if err := values.read(current); err != nil {
		return err
	}
	refusal := error(errAlreadyUndone)
	for _, change := range record.Changes {
		isUndone, isAsEdited := bytes.Equal(values[change.Field], change.Before), bytes.Equal(values[change.Field], change.After)
		if change.Field == passwordField {
			editedHash, err := s.passwordHashAfter(ctx, current, record.ID)
			if err != nil {
				return err
			}
			isUndone, isAsEdited = current.PasswordHash == record.FormerPasswordHash, current.PasswordHash == editedHash
		}
		switch {
		case isUndone:
		case isAsEdited:
			refusal = nil
		default:
			return fault.FieldConflict(change.Field, "was changed again by a later edit; undo that one first")
		}
	}
	return refusal
}

// passwordHashAfter returns the hash that an edit set: the one that the next change of password replaced, or else today's.
func (s *Service) passwordHashAfter(ctx context.Context, current *Link, edit RecordID) (string, error) {
	hash := current.PasswordHash
	for before := RecordID(0); before == 0 || before > edit; {
		records, err := s.store.LinkHistory(ctx, current.ID, before, DefaultPageSize)
		if err != nil || len(records) == 0 {
			return "", err
		}
		for _, record := range records {
			before = record.ID
			if before > edit && slices.ContainsFunc(record.Changes, func(c Change) bool { return c.Field == passwordField }) {
				hash = record.FormerPasswordHash
			}
		}
	}
	return hash, nil
}

// reverse returns the edit that undoes a record. It is refused if the link has changed after updatedAt.
func reverse(record Record, updatedAt time.Time) (edit Edit, err error) {
	var inSpec []Change
	for _, change := range record.Changes {
		switch change.Field {
		case keyField:
			err = json.Unmarshal(change.Before, &edit.Key)
		case passwordField:
			edit.Password = &record.FormerPasswordHash
		default:
			inSpec = append(inSpec, change)
		}
	}
	edit.IfUpdatedAt = updatedAt
	edit.Spec = func(spec *Spec) error {
		for _, change := range inSpec {
			if err := change.revert(spec); err != nil {
				return err
			}
		}
		return nil
	}
	return edit, err
}
