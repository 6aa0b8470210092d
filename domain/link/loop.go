package link

import (
	"errors"
	"slices"

	"signpost/domain/base/fault"
	"signpost/domain/link/key"
)

// ErrLoop refuses a destination that is itself a short link. Any other page of a short domain is fine,
// since a site may hand only some of its paths to Signpost.
var ErrLoop = errors.New("leads back to this server, at a short link; use the address where that link ends up")

// checkLoop is the last word on ErrLoop. Policy.Screen asks before the transaction, and so cannot know
// of the link's own key, of keys that are stored with it, or of a link that another call has just made.
func (s *Service) checkLoop(keys *keyring, spec *Spec, pending func(Slot) []key.Key) error {
	for field := range spec.URLs() {
		place, here := s.domains.PlaceOf(*field.Value)
		if !here {
			continue
		}
		slot := SlotOf(place.Domain.Home().ID, place.Path)
		if err := keys.read(slot); err != nil {
			return err
		}
		live := pending(slot)
		for _, holder := range keys.holders[slot] {
			if holder.LinkID != 0 {
				live = append(live, holder.Key)
			}
		}
		if key.Match(place.Path, live) >= 0 {
			return fault.At(field.Name, ErrLoop)
		}
	}
	return nil
}

// withoutLoops refuses the entries that lead to a short link, and returns the others.
func (s *Service) withoutLoops(tx Tx, entries []*Entry) ([]*Entry, error) {
	var chosen map[Slot][]key.Key
	pending := func(slot Slot) []key.Key {
		if chosen == nil {
			chosen = map[Slot][]key.Key{}
			for _, entry := range entries {
				if own := SlotOf(entry.DomainID, entry.Key); entry.Key != "" {
					chosen[own] = append(chosen[own], entry.key())
				}
			}
		}
		return slices.Clone(chosen[slot])
	}
	keys := newKeyring(tx)
	for _, entry := range entries {
		if entry.Err = s.checkLoop(keys, &entry.Spec, pending); entry.Err != nil && !isItemError(entry.Err) {
			return nil, entry.Err
		}
	}
	return slices.DeleteFunc(entries, func(entry *Entry) bool { return entry.Err != nil }), nil
}

// checkEditedLoop is checkLoop for an edit, which may give the link a new key.
func (s *Service) checkEditedLoop(keys *keyring, edited *Link, newKey string) error {
	return s.checkLoop(keys, &edited.Spec, func(slot Slot) []key.Key {
		if chosen, err := key.Choose(newKey); err == nil && SlotOf(edited.DomainID, chosen.Text) == slot {
			return []key.Key{chosen}
		}
		return nil
	})
}
