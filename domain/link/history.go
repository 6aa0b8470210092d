package link

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"signpost/domain/account"
	"signpost/domain/ident"
)

type recordKind struct{}

// RecordID identifies an entry of a link's history.
type RecordID = ident.ID[recordKind]

// Record is an entry of a link's history: one edit.
type Record struct {
	ID      RecordID  `json:"id"`
	At      time.Time `json:"at"`
	Editor  string    `json:"editor" doc:"The email address of the member who made the edit."`
	Token   string    `json:"token,omitempty" doc:"The name of the API token that was used."`
	Changes []Change  `json:"changes"`
}

// HistoryStore reads what Tx.Update has recorded.
type HistoryStore interface {
	// LinkHistory returns the records before one, or from the last for 0, newest first.
	LinkHistory(ctx context.Context, id ID, before RecordID, limit int) ([]Record, error)
	// LinkRecord also returns the password hash that the edit replaced, if it replaced one.
	LinkRecord(ctx context.Context, workspace account.WorkspaceID, id ID, record RecordID) (found Record, passwordHash string, err error)
}

// History returns a page of a link's edits, newest first. after is the last record of the page before, or 0.
func (s *Service) History(ctx context.Context, actor account.Actor, id ID, after RecordID, limit int) ([]Record, error) {
	if err := cmp.Or(actor.May(account.Read), pageSize(&limit, limit)); err != nil {
		return nil, err
	}
	if _, err := s.store.Link(ctx, actor.WorkspaceID, id); err != nil {
		return nil, err
	}
	return s.store.LinkHistory(ctx, id, after, limit)
}

// Undo gives the fields that an edit changed their values from before it, and leaves all others as they are now.
// It is an edit itself, so it is checked and recorded like any other.
func (s *Service) Undo(ctx context.Context, actor account.Actor, id ID, recordID RecordID) (Link, error) {
	if err := actor.May(account.Write); err != nil {
		return Link{}, err
	}
	record, passwordHash, err := s.store.LinkRecord(ctx, actor.WorkspaceID, id, recordID)
	if err != nil {
		return Link{}, err
	}
	edit, err := reverse(record.Changes, passwordHash)
	if err != nil {
		return Link{}, err
	}
	var undone Result
	if err := s.amend(ctx, actor, []amendment{{id: id, edit: edit, Result: &undone}}); err != nil {
		return Link{}, err
	}
	undone.Link.Warnings = s.Warnings(&undone.Link.Spec)
	return undone.Link, undone.Refusal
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
