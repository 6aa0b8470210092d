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
	return s.insertMany(ctx, actor, requests, s.prepare)
}

func (s *Service) insertMany(ctx context.Context, actor account.Actor, requests []Request, prepare prepareFunc) ([]Result, error) {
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
		if entry, results[i].Err = prepare(actor, request.filledFrom(templates), passwords); results[i].Err == nil {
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
	ids, passwords := make([]ID, len(edits)), NewPasswordBatch(MaxBulkPasswords)
	for i := range edits {
		ids[i] = edits[i].ID
	}
	return s.editEach(ctx, actor, ids, func(i int) (Edit, error) {
		edit := edits[i].Edit
		if edit.Password == nil {
			return edit, nil
		}
		hash, err := passwords.hash(*edit.Password)
		edit.Password = &hash
		return edit, err
	})
}

// TagMany gives links some tags and takes others away, leaving the rest of their tags.
func (s *Service) TagMany(ctx context.Context, actor account.Actor, ids []ID, add, remove []string) ([]Result, error) {
	if err := cmp.Or(actor.May(account.Write), cleanTags("add", &add), cleanTags("remove", &remove)); err != nil {
		return nil, err
	}
	return s.updateSpecs(ctx, actor, ids, func(spec *Spec) {
		spec.Tags = slices.DeleteFunc(spec.Tags, func(tag string) bool { return slices.Contains(remove, tag) })
		for _, tag := range add {
			if !slices.Contains(spec.Tags, tag) {
				spec.Tags = append(spec.Tags, tag)
			}
		}
	})
}

// ArchiveMany archives links, or brings them back.
func (s *Service) ArchiveMany(ctx context.Context, actor account.Actor, ids []ID, archived bool) ([]Result, error) {
	return s.updateSpecs(ctx, actor, ids, func(spec *Spec) { spec.Archived = archived })
}

// PauseMany pauses links, or lets them work again.
func (s *Service) PauseMany(ctx context.Context, actor account.Actor, ids []ID, paused bool) ([]Result, error) {
	return s.updateSpecs(ctx, actor, ids, func(spec *Spec) { spec.Paused = paused })
}

func (s *Service) updateSpecs(ctx context.Context, actor account.Actor, ids []ID, change func(*Spec)) ([]Result, error) {
	edit := Edit{Spec: func(spec *Spec) error {
		change(spec)
		return nil
	}}
	return s.editEach(ctx, actor, ids, func(int) (Edit, error) { return edit, nil })
}
