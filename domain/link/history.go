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
	// FormerPasswordHash is the hash that the edit replaced, if it changed the password.
	FormerPasswordHash string `json:"-"`
}

// History returns a page of a link's edits, newest first. after is the last record of the page before, or 0.
func (s *Service) History(ctx context.Context, actor account.Actor, id ID, after RecordID, limit int) ([]Record, error) {
	if err := cmp.Or(actor.May(account.Read), cleanLimit(&limit)); err != nil {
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
			if change := &record.Changes[i]; change.Field == "webhookUrl" {
				change.Before, change.After = redactURL(change.Before), redactURL(change.After)
			}
		}
	}
	return records, nil
}

// redactURL keeps only the host of a webhook's URL, as a link does for those who cannot edit it.
func redactURL(value json.RawMessage) json.RawMessage {
	var address string
	if json.Unmarshal(value, &address) != nil {
		return nil // the field was empty
	}
	redacted, _ := json.Marshal(weburl.Redacted(address)) // a string always encodes
	return redacted
}
