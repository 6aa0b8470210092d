package link

import (
	"cmp"
	"context"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// MaxBulk bounds the links of one call.
const MaxBulk = 1000

// Result is what became of one item of a bulk call. Results come in the order of the items.
type Result struct {
	Link Link
	// Created is set where the call made the link.
	Created bool
	// Edited is set where the call changed the link.
	Edited bool
	// Err is why this item was left out. The others went ahead.
	Err error
}

// EditOf is an edit and the link that it is for.
type EditOf struct {
	ID ID
	Edit
}

// CheckBulk refuses a call with too many items. A caller that decodes the items can ask before it does.
func CheckBulk(field string, count int) error {
	if count > MaxBulk {
		return fault.Field(field, "holds more than %d items", MaxBulk)
	}
	return nil
}

// CreateMany is Create for many requests, in one transaction.
func (s *Service) CreateMany(ctx context.Context, actor account.Actor, requests []Request) ([]Result, error) {
	return s.insertMany(ctx, actor, requests, func(request Request, passwords PasswordBatch) (*Entry, error) {
		return s.prepare(actor, request, passwords.hash)
	})
}

func (s *Service) insertMany(
	ctx context.Context, actor account.Actor, requests []Request, prepare func(Request, PasswordBatch) (*Entry, error),
) ([]Result, error) {
	if err := cmp.Or(actor.May(account.Create), CheckBulk("links", len(requests))); err != nil {
		return nil, err
	}
	templates, err := s.templatesFor(ctx, actor, requests...)
	if err != nil {
		return nil, err
	}
	results, passwords := make([]Result, len(requests)), NewPasswordBatch(MaxBulkPasswords)
	var entries []*Entry
	var outcomes []*Result
	for i, request := range requests {
		var entry *Entry
		if entry, results[i].Err = prepare(request.filledFrom(templates), passwords); results[i].Err == nil {
			entries, outcomes = append(entries, entry), append(outcomes, &results[i])
		}
	}
	if err := s.Insert(ctx, entries); err != nil {
		return nil, err
	}
	for i, entry := range entries {
		*outcomes[i] = s.resultOf(entry)
	}
	return results, nil
}

// UpdateMany is Update for many links, in one transaction.
func (s *Service) UpdateMany(ctx context.Context, actor account.Actor, edits []EditOf) ([]Result, error) {
	if err := cmp.Or(actor.May(account.Write), CheckBulk("links", len(edits))); err != nil {
		return nil, err
	}
	results, passwords := make([]Result, len(edits)), NewPasswordBatch(MaxBulkPasswords)
	var amendments []amendment
	for i, edit := range edits {
		if edit.Password != nil {
			var hash string
			hash, results[i].Err = passwords.hash(*edit.Password)
			edit.Password = &hash
		}
		if results[i].Err == nil {
			amendments = append(amendments, amendment{id: edit.ID, edit: edit.Edit, Result: &results[i]})
		}
	}
	if err := s.amend(ctx, actor, amendments); err != nil {
		return nil, err
	}
	return s.showEdited(actor, results), nil
}

// TagMany gives links some tags and takes others away, leaving the rest of their tags.
func (s *Service) TagMany(ctx context.Context, actor account.Actor, ids []ID, add, remove []string) ([]Result, error) {
	if err := cmp.Or(actor.May(account.Write), cleanTags("add", &add), cleanTags("remove", &remove)); err != nil {
		return nil, err
	}
	return s.updateAlike(ctx, actor, ids, func(spec *Spec) error {
		spec.Tags = slices.DeleteFunc(spec.Tags, func(tag string) bool { return slices.Contains(remove, tag) })
		for _, tag := range add {
			if !slices.Contains(spec.Tags, tag) {
				spec.Tags = append(spec.Tags, tag)
			}
		}
		return nil
	})
}

// ArchiveMany archives links, or brings them back.
func (s *Service) ArchiveMany(ctx context.Context, actor account.Actor, ids []ID, archived bool) ([]Result, error) {
	return s.updateAlike(ctx, actor, ids, func(spec *Spec) error {
		spec.Archived = archived
		return nil
	})
}

func (s *Service) updateAlike(ctx context.Context, actor account.Actor, ids []ID, change func(*Spec) error) ([]Result, error) {
	if err := CheckBulk("ids", len(ids)); err != nil {
		return nil, err
	}
	edits := make([]EditOf, len(ids))
	for i, id := range ids {
		edits[i] = EditOf{ID: id, Edit: Edit{Spec: change}}
	}
	return s.UpdateMany(ctx, actor, edits)
}

// PauseMany pauses links, or lets them work again.
func (s *Service) PauseMany(ctx context.Context, actor account.Actor, ids []ID, paused bool) ([]Result, error) {
	return s.updateAlike(ctx, actor, ids, func(spec *Spec) error {
		spec.Paused = paused
		return nil
	})
}
