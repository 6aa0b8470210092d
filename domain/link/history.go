package link

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/base/weburl"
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
	records, err := s.store.LinkHistory(ctx, id, after, limit)
	if err != nil || actor.Can(account.Write) {
		return records, err
	}
	for _, record := range records {
		for i := range record.Changes {
			if err := record.Changes[i].redact(); err != nil {
				return nil, err
			}
		}
	}
	return records, nil
}

// redact keeps only the host of a webhook's URL, as a link does for those who cannot edit it.
func (c *Change) redact() error {
	if c.Field != "webhookUrl" {
		return nil
	}
	for _, value := range []*json.RawMessage{&c.Before, &c.After} {
		if *value == nil {
			continue
		}
		var address string
		err := json.Unmarshal(*value, &address)
		if err == nil {
			*value, err = json.Marshal(weburl.Redacted(address))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
