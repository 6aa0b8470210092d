package link

import (
	"cmp"
	"context"
	"encoding/json"

	"signpost/domain/account"
	"signpost/domain/key"
)

// errand is a stranger's request while it waits in a ticket. It holds the password's hash, never the password.
type errand struct {
	Request      Request `json:"request"`
	PasswordHash string  `json:"passwordHash,omitempty"`
}

// Errand checks the request of someone who has yet to prove an address, so that they hear of
// a mistake or a taken key now rather than after the mail. It returns the request for a ticket to carry.
func (s *Service) Errand(ctx context.Context, request Request) ([]byte, error) {
	entry, err := s.check(&account.Actor{}, &request, key.Choose)
	if err != nil {
		return nil, err
	}
	if entry.Key != "" {
		if err := s.Rehearse(ctx, []*Entry{entry}); err != nil || entry.Refusal != nil {
			return nil, cmp.Or(err, entry.Refusal)
		}
	}
	hash, err := HashPassword(request.Password)
	if err != nil {
		return nil, err
	}
	request.Password = ""
	return json.Marshal(errand{Request: request, PasswordHash: hash})
}

// ErrandRequest returns the request in an errand, to show what is about to be confirmed.
func ErrandRequest(encoded []byte) (Request, error) {
	var waiting errand
	err := json.Unmarshal(encoded, &waiting)
	return waiting.Request, err
}

// RunErrand makes the link that a stranger asked for, now that they are a member.
func (s *Service) RunErrand(ctx context.Context, actor account.Actor, encoded []byte) (Link, error) {
	var waiting errand
	if err := json.Unmarshal(encoded, &waiting); err != nil {
		return Link{}, err
	}
	if waiting.PasswordHash != "" {
		waiting.Request.Reuse = new(false)
	}
	entry, err := s.Prepare(actor, waiting.Request)
	if err != nil {
		return Link{}, err
	}
	entry.PasswordHash = waiting.PasswordHash
	made, _, err := s.commit(ctx, entry)
	return made, err
}
