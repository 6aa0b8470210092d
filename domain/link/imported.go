package link

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/crypto/bcrypt"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link/key"
)

const (
	// maxImportedClicks leaves a sum over any number of links room in 64 bits.
	maxImportedClicks = 1_000_000_000_000
	// maxImportedCost keeps a visitor's try at a password under about a second. Each step doubles the time.
	maxImportedCost = 13
	bcryptHashBytes = 60
)

// Why a row of an import cannot have its key.
var (
	ErrKeyInWorkspace = fault.FieldConflict("key", "is taken by an earlier row or another link of this workspace")
	errKeyElsewhere   = fault.FieldConflict("key", "is taken in another workspace")
)

type importKind struct{}

// ImportID identifies an import.
type ImportID = ident.ID[importKind]

// ImportedState is what a link had in another shortener, beside its settings.
type ImportedState struct {
	// CreatedAt is zero where it is not known.
	CreatedAt time.Time
	Clicks    int64
	// ClicksSpent is how much of the cap is used. Where it is zero, Clicks count against the cap.
	ClicksSpent int64
	// PasswordHash is a bcrypt hash, in place of a password.
	PasswordHash string
}

// PrepareImported is Prepare for a row of an import. The row keeps its key exactly. Unless it sets Reuse to false,
// it makes no second link when it comes again, even with a password, a cap or an expiry.
func (s *Service) PrepareImported(actor account.Actor, request Request, state ImportedState, passwords PasswordBatch) (*Entry, error) {
	if err := actor.May(account.Write); err != nil {
		return nil, err
	}
	if state.Clicks < 0 || max(state.Clicks, state.ClicksSpent) > maxImportedClicks {
		return nil, fault.Field("clicks", "must be from 0 to %d", maxImportedClicks)
	}
	if err := cleanTime("createdAt", &state.CreatedAt); err != nil {
		return nil, err
	}
	entry, err := s.check(&actor, &request, key.ParseImported)
	if err != nil {
		return nil, err
	}
	if entry.PasswordHash, err = passwords.hash(request.Password); err != nil {
		return nil, err
	}
	if state.PasswordHash != "" {
		cost, err := bcrypt.Cost([]byte(state.PasswordHash))
		if err != nil || cost > maxImportedCost || len(state.PasswordHash) != bcryptHashBytes {
			return nil, fault.Field("password", "is no bcrypt hash with a cost of up to %d; write the password itself", maxImportedCost)
		}
		entry.PasswordHash = state.PasswordHash
	}
	entry.ClicksSpent, entry.OnConflict = state.ClicksSpent, Merge
	entry.Imported, entry.CreatedAt, entry.Clicks = true, state.CreatedAt.Truncate(time.Millisecond), state.Clicks
	if request.Reuse == nil || *request.Reuse {
		entry.Hash, err = entry.hash()
	}
	return entry, err
}

var errDryRun = errors.New("a dry run is rolled back")

// DryRun is Insert without the quota, in a transaction that is rolled back.
// The ids and the generated keys that it shows are not reserved.
func (s *Service) DryRun(ctx context.Context, entries []*Entry) error {
	err := s.store.WriteLinks(ctx, func(tx Tx) error {
		if err := s.insertBatch(tx, entries, nil, func([]*Entry) error { return nil }); err != nil {
			return err
		}
		return errDryRun
	})
	if errors.Is(err, errDryRun) {
		return nil
	}
	return err
}

// ImportBatch is the links that an import stored together. Their ids are consecutive.
type ImportBatch struct {
	First, Last ID
	// StoredAt is the UpdatedAt of those that have not been edited since.
	StoredAt time.Time
}

// DeleteUnedited deletes the links of a batch that nobody has edited, and counts those that stay.
func (s *Service) DeleteUnedited(ctx context.Context, actor account.Actor, batch ImportBatch) (kept int, err error) {
	var all []ID
	for id := batch.First; id <= batch.Last; id++ {
		all = append(all, id)
	}
	for ids := range slices.Chunk(all, MaxBulk) {
		_, err := s.writeMany(ctx, actor, ids, Tx.Links, func(tx Tx, results []Result) error {
			live := linksOf(results)
			unedited := slices.DeleteFunc(live, func(l *Link) bool { return !l.UpdatedAt.Equal(batch.StoredAt) })
			kept += len(live) - len(unedited)
			return tx.Delete(unedited)
		})
		if err != nil {
			return 0, err
		}
	}
	return kept, nil
}

// matchImported treats a refused row as imported already, if its key belongs to the workspace's own link to the
// same URL. That link may have been made some other way, or edited since.
func (s *Service) matchImported(tx Tx, keys *keyClaims, refused []*Entry) error {
	byHolder := map[ID][]*Entry{}
	for _, entry := range refused {
		if holder, ok := keys.holderOf(&entry.Link); ok && entry.Imported && holder.LinkID != 0 {
			byHolder[holder.LinkID] = append(byHolder[holder.LinkID], entry)
		}
	}
	held, err := tx.Links(slices.Collect(maps.Keys(byHolder)))
	for _, known := range held {
		s.present(&known)
		for _, entry := range byHolder[known.ID] {
			if entry.WorkspaceID == known.WorkspaceID && entry.URL == known.URL {
				entry.Link, entry.Err = known, nil
			}
		}
	}
	return err
}
