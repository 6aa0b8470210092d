package link

import (
	"context"
	"errors"
	"time"

	"signpost/domain/account"
	"signpost/domain/fault"
	"signpost/domain/key"
)

// maxImportedClicks leaves a sum over any number of links room in 64 bits.
const maxImportedClicks = 1_000_000_000_000

// Why a row of an import cannot have its key.
var (
	ErrKeyInWorkspace = &fault.Error{Kind: fault.Conflict, Field: "key", Message: "is taken by an earlier row or another link of this workspace"}
	errKeyElsewhere   = &fault.Error{Kind: fault.Conflict, Field: "key", Message: "is taken in another workspace"}
)

// Past is what a link brings along from another shortener.
type Past struct {
	// CreatedAt is zero where it is not known.
	CreatedAt time.Time
	Clicks    int64
}

// PrepareImported is Prepare for a row of an import. The row keeps its key exactly, and
// makes no second link when it comes again, even with a password, a cap or an expiry.
func (s *Service) PrepareImported(actor account.Actor, request Request, past Past, passwords PasswordBatch) (*Entry, error) {
	if err := actor.May(account.Write); err != nil {
		return nil, err
	}
	if past.Clicks < 0 || past.Clicks > maxImportedClicks {
		return nil, fault.Field("clicks", "must be from 0 to %d", maxImportedClicks)
	}
	if err := cleanTime("createdAt", &past.CreatedAt); err != nil {
		return nil, err
	}
	entry, err := s.check(&actor, &request, key.Adopt)
	if err != nil {
		return nil, err
	}
	if entry.PasswordHash, err = passwords.hash(request.Password); err != nil {
		return nil, err
	}
	entry.Imported, entry.CreatedAt, entry.Clicks = true, past.CreatedAt.Truncate(time.Millisecond), past.Clicks
	entry.Hash, err = entry.hash()
	return entry, err
}

var errRehearsed = errors.New("the rehearsal is over")

// Rehearse leaves the outcomes in the entries that Enter would with no quota, and stores nothing.
// The ids and the drawn keys that it shows are not reserved.
func (s *Service) Rehearse(ctx context.Context, entries []*Entry) error {
	err := s.store.WriteLinks(ctx, func(tx Tx) error {
		if err := s.enter(tx, entries, nil, func([]*Entry) error { return nil }); err != nil {
			return err
		}
		return errRehearsed
	})
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return err
}

// recogniseImported answers each imported entry whose key is taken by the workspace's own link to the same URL.
// That is the row's link, though it was made some other way or has been edited since.
func (s *Service) recogniseImported(tx Tx, keys *keyring, refused []*Entry) error {
	suspects := map[ID][]*Entry{}
	var ids []ID
	for _, entry := range refused {
		if holder, ok := keys.holderOf(&entry.Link); ok && entry.Imported && holder.LinkID > 0 {
			suspects[holder.LinkID], ids = append(suspects[holder.LinkID], entry), append(ids, holder.LinkID)
		}
	}
	held, err := tx.Links(ids)
	for _, known := range held {
		s.present(&known)
		for _, entry := range suspects[known.ID] {
			if entry.WorkspaceID == known.WorkspaceID && entry.URL == known.URL {
				entry.Link, entry.Refusal = known, nil
			}
		}
	}
	return err
}
