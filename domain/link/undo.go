package link

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

var errAlreadyUndone = fault.New(fault.Conflict, "there is nothing to undo: these fields have their earlier values already")

// Undo gives the fields that an edit changed their values from before it, and leaves all others as they are now.
// It is refused if a later edit has changed one of those fields. It is an edit itself, checked and recorded like any other.
func (s *Service) Undo(ctx context.Context, actor account.Actor, id ID, recordID RecordID) (Link, error) {
	if err := actor.May(account.Write); err != nil {
		return Link{}, err
	}
	record, passwordHash, err := s.store.LinkRecord(ctx, actor.WorkspaceID, id, recordID)
	if err != nil {
		return Link{}, err
	}
	current, err := s.store.Link(ctx, actor.WorkspaceID, id)
	if err != nil {
		return Link{}, err
	}
	if err := s.checkUndo(ctx, &current, record, passwordHash); err != nil {
		return Link{}, err
	}
	edit, err := reverse(record.Changes, passwordHash)
	if err != nil {
		return Link{}, err
	}
	edit.Over = current.UpdatedAt // so that the check still holds when the edit is stored
	var undone Result
	if err := s.amend(ctx, actor, []amendment{{id: id, edit: edit, Result: &undone}}); err != nil {
		return Link{}, err
	}
	return only(s.showEdited(actor, []Result{undone}), nil)
}

// checkUndo refuses an undo that would overwrite a later edit, or change nothing.
func (s *Service) checkUndo(ctx context.Context, current *Link, record Record, formerHash string) error {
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
			isUndone, isAsEdited = current.PasswordHash == formerHash, current.PasswordHash == editedHash
		}
		switch {
		case isUndone:
		case isAsEdited:
			refusal = nil
		default:
			return &fault.Error{Kind: fault.Conflict, Field: change.Field, Message: "was changed again by a later edit; undo that one first"}
		}
	}
	return refusal
}

// passwordHashAfter returns the hash that an edit set: the one that the next change of password replaced, or else today's.
func (s *Service) passwordHashAfter(ctx context.Context, current *Link, edit RecordID) (string, error) {
	var next RecordID
	for before := RecordID(0); before == 0 || before > edit; {
		records, err := s.store.LinkHistory(ctx, current.ID, before, DefaultPageSize)
		if err != nil || len(records) == 0 {
			return "", err
		}
		for _, record := range records {
			before = record.ID
			if before > edit && slices.ContainsFunc(record.Changes, func(c Change) bool { return c.Field == passwordField }) {
				next = record.ID
			}
		}
	}
	if next == 0 {
		return current.PasswordHash, nil
	}
	_, hash, err := s.store.LinkRecord(ctx, current.WorkspaceID, current.ID, next)
	return hash, err
}

func reverse(changes []Change, passwordHash string) (edit Edit, err error) {
	var inSpec []Change
	for _, change := range changes {
		switch change.Field {
		case keyField:
			err = json.Unmarshal(change.Before, &edit.Key)
		case passwordField:
			edit.Password = &passwordHash
		default:
			inSpec = append(inSpec, change)
		}
	}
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
