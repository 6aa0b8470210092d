package link

import (
	"cmp"
	"context"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

// MaxExternalIDChars bounds a link's id in another system.
const MaxExternalIDChars = 255

var errExternalIDTaken = fault.FieldConflict("externalId", "belongs to another link")

// ExternalKey names a link by its id in another system.
type ExternalKey struct {
	WorkspaceID account.WorkspaceID
	ExternalID  string
}

func (l *Link) externalKey() ExternalKey {
	return ExternalKey{WorkspaceID: l.WorkspaceID, ExternalID: l.ExternalID}
}

// OnConflict says what an entry does to the link that has its external id already.
type OnConflict int

// The choices.
const (
	Refuse OnConflict = iota
	// Replace makes the link what the entry says, and clears what it leaves out.
	Replace
	// Merge keeps what the entry leaves out, since a file may have only some of a link's columns.
	Merge
)

// GetExternal returns the workspace's link with an external id.
func (s *Service) GetExternal(ctx context.Context, actor account.Actor, externalID string) (Link, error) {
	if err := cmp.Or(actor.May(account.Read), plaintext.RequiredLine("externalId", &externalID, MaxExternalIDChars)); err != nil {
		return Link{}, err
	}
	found, err := s.store.ExternalLink(ctx, ExternalKey{WorkspaceID: actor.WorkspaceID, ExternalID: externalID})
	if err != nil {
		return Link{}, err
	}
	return s.showOne(ctx, actor, found)
}

// Upsert makes the link with the request's external id what the request says. The request's key and domain count
// only for a new link. A link in the trash comes back, since its key may be in print, and then counts as created.
func (s *Service) Upsert(ctx context.Context, actor account.Actor, request Request) (made Link, created bool, err error) {
	return s.insertOne(ctx, actor, request, s.upsertPreparer(ctx))
}

// UpsertMany is Upsert for many requests, in one transaction.
func (s *Service) UpsertMany(ctx context.Context, actor account.Actor, requests []Request) ([]Result, error) {
	if err := actor.May(account.Write); err != nil {
		return nil, err
	}
	return s.insertMany(ctx, actor, requests, s.upsertPreparer(ctx))
}

func (s *Service) upsertPreparer(ctx context.Context) prepareFunc {
	return func(actor account.Actor, request Request, passwords PasswordBatch) (*Entry, error) {
		if err := cmp.Or(actor.May(account.Write), plaintext.RequiredLine("externalId", &request.ExternalID, MaxExternalIDChars)); err != nil {
			return nil, err
		}
		entry, err := s.prepare(actor, request, passwords)
		if err != nil {
			return nil, err
		}
		entry.OnConflict = Replace
		if request.Password == "" {
			return entry, nil
		}
		// A new hash of the same password would be an edit, and would ask every visitor for it again.
		stored, err := s.store.ExternalLink(ctx, entry.externalKey())
		if err != nil && !fault.Is(err, fault.NotFound) {
			return nil, err
		}
		if passwords.matches(ctx, &stored, request.Password) {
			entry.PasswordHash = stored.PasswordHash
		}
		return entry, nil
	}
}
