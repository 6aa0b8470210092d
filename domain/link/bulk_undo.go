package link

import (
	"cmp"
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

var (
	errNoSuchEdit  = fault.New(fault.Conflict, "the link's last edit was not at that time; its history can undo any edit")
	errEditedSince = fault.New(fault.Conflict, "the link has been edited since; its history can undo any edit")
)

// UndoMany takes back a bulk edit. at is the UpdatedAt that it gave to all the links that it changed.
// A link that it did not change, or that has been edited since, is refused.
func (s *Service) UndoMany(ctx context.Context, actor account.Actor, ids []ID, at time.Time) ([]Result, error) {
	if err := cmp.Or(actor.May(account.Write), CheckBulk("ids", len(ids))); err != nil {
		return nil, err
	}
	results := make([]Result, len(ids))
	var amendments []amendment
	for i, id := range ids {
		switch edit, err := s.reverseLastEdit(ctx, actor, id, at); {
		case err == nil:
			amendments = append(amendments, amendment{id: id, edit: edit, Result: &results[i]})
		case isItemError(err):
			results[i].Err = err
		default:
			return nil, err
		}
	}
	if err := s.amend(ctx, actor, amendments); err != nil {
		return nil, err
	}
	return s.showEdited(actor, results), nil
}

func (s *Service) reverseLastEdit(ctx context.Context, actor account.Actor, id ID, at time.Time) (Edit, error) {
	current, err := s.store.Link(ctx, actor.WorkspaceID, id)
	if err != nil {
		return Edit{}, err
	}
	if current.UpdatedAt.After(at) {
		return Edit{}, errEditedSince
	}
	last, err := s.store.LinkHistory(ctx, id, 0, 1)
	if err != nil || len(last) == 0 || !last[0].At.Equal(at) {
		return Edit{}, cmp.Or[error](err, errNoSuchEdit)
	}
	record, passwordHash, err := s.store.LinkRecord(ctx, actor.WorkspaceID, id, last[0].ID)
	if err != nil {
		return Edit{}, err
	}
	edit, err := reverse(record.Changes, passwordHash)
	edit.Over = at
	return edit, err
}
