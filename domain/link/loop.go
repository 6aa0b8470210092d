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

// checkLoop repeats Policy.Screen's check for ErrLoop inside the transaction, where it also sees a link that another
// call has just made. pending holds the keys that this transaction is about to store, such as the link's own.
func (s *Service) checkLoop(keys *keyClaims, spec *Spec, pending map[Slot][]key.Key) error {
	for _, field := range spec.URLs() {
		place, here := s.domains.PlaceOf(*field.Value)
		if !here {
			continue
		}
		slot := SlotOf(place.Domain.Home().ID, place.Path)
		if err := keys.read(slot); err != nil {
			return err
		}
		live := slices.Clone(pending[slot])
		for _, holder := range keys.holders[slot] {
			if !holder.Deleted {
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
	keys, pending := newKeyClaims(tx), map[Slot][]key.Key{}
	for _, entry := range entries {
		if entry.Key != "" {
			slot := SlotOf(entry.DomainID, entry.Key)
			pending[slot] = append(pending[slot], entry.key())
		}
	}
	return keepValid(entries, func(entry *Entry) error { return s.checkLoop(keys, &entry.Spec, pending) })
}

// checkEditedLoop is checkLoop for an edit, which may give the link a new key.
func (s *Service) checkEditedLoop(keys *keyClaims, edited *Link, newKey string) error {
	pending := map[Slot][]key.Key{}
	if chosen, err := key.ParseCustom(newKey); err == nil {
		pending[SlotOf(edited.DomainID, chosen.Text)] = []key.Key{chosen}
	}
	return s.checkLoop(keys, &edited.Spec, pending)
}
