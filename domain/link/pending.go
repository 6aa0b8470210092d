package link

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/password"
	"signpost/domain/link/key"
)

// storedPending is an anonymous request while it waits in a ticket. It holds the password's hash, never the password.
type storedPending struct {
	Request      Request `json:"request"`
	PasswordHash string  `json:"passwordHash,omitempty"`
}

// Pending is a link that was requested without an account, and that waits for an email address to be confirmed.
type Pending struct {
	// Request names the domain that the link will be on.
	Request
	HasPassword bool
	// Fields holds every field of the spec that is set, the destination first, with its value in After.
	Fields []Change

	passwordHash string
}

// EncodePending checks the request of someone who has yet to prove an address, so that they hear of
// a mistake or a taken key now rather than after the mail. It returns the request for a ticket to carry.
func (s *Service) EncodePending(ctx context.Context, request Request) ([]byte, error) {
	entry, err := s.check(&account.Actor{}, &request, key.ParseCustom)
	if err != nil {
		return nil, err
	}
	if entry.Key != "" {
		if err := s.DryRun(ctx, []*Entry{entry}); err != nil || entry.Err != nil {
			return nil, cmp.Or(err, entry.Err)
		}
	}
	hash, err := password.Hash(request.Password)
	if err != nil {
		return nil, err
	}
	request.Password = ""
	return json.Marshal(storedPending{Request: request, PasswordHash: hash})
}

// DecodePending returns all that confirming will make.
func (s *Service) DecodePending(encoded []byte) (Pending, error) {
	var stored storedPending
	if err := json.Unmarshal(encoded, &stored); err != nil {
		return Pending{}, err
	}
	// Anyone can ask in another's name, so the link never goes on the confirming workspace's own domain.
	stored.Request.Domain = s.domains.Base().Host
	fields, err := changesBetween(&Link{}, &Link{Spec: stored.Request.Spec})
	if i := slices.IndexFunc(fields, func(c Change) bool { return c.Field == "url" }); i > 0 {
		fields = slices.Concat(fields[i:i+1], fields[:i], fields[i+1:])
	}
	return Pending{Request: stored.Request, HasPassword: stored.PasswordHash != "", Fields: fields, passwordHash: stored.PasswordHash}, err
}

// CreatePending makes a pending link, once its email address is confirmed.
func (s *Service) CreatePending(ctx context.Context, actor account.Actor, pending Pending) (Link, error) {
	if pending.HasPassword {
		pending.Reuse = new(false)
	}
	entry, err := s.Prepare(actor, pending.Request)
	if err != nil {
		return Link{}, err
	}
	entry.PasswordHash = pending.passwordHash
	made, _, err := s.commit(ctx, entry)
	return made, err
}
