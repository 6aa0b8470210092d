package link

import (
	"signpost/domain/account"
	"signpost/domain/fault"
	"signpost/domain/key"
)

// maxKeysInSlot bounds what one click can have to read.
const maxKeysInSlot = 1000

// Holder is a key that has been handed out.
type Holder struct {
	key.Key
	WorkspaceID account.WorkspaceID
	// LinkID is zero once the link is deleted. The key then stays with its workspace.
	LinkID ID
}

// keyring hands out keys within one transaction.
type keyring struct {
	tx      Tx
	holders map[Slot][]Holder
}

func newKeyring(tx Tx) *keyring {
	return &keyring{tx: tx, holders: map[Slot][]Holder{}}
}

// claim gives each entry its key or a Refusal, and returns those that were refused.
func (k *keyring) claim(entries []*Entry) (refused []*Entry, err error) {
	slots := make([]Slot, len(entries))
	for i, entry := range entries {
		slots[i] = SlotOf(entry.DomainID, entry.Key)
	}
	stored, err := k.tx.Holders(slots)
	if err != nil {
		return nil, err
	}
	for i, entry := range entries {
		holders, seen := k.holders[slots[i]]
		if !seen {
			holders = stored[slots[i]]
		}
		if entry.Refusal = entry.clash(holders); entry.Refusal != nil {
			refused = append(refused, entry)
			continue
		}
		const notYetNumbered = -1
		entry.Crowded = len(holders) > 0
		k.holders[slots[i]] = append(holders, Holder{Key: entry.key(), WorkspaceID: entry.WorkspaceID, LinkID: notYetNumbered})
	}
	return refused, nil
}

func (e *Entry) key() key.Key {
	return key.Key{Text: e.Key, Matching: e.Matching}
}

// clash refuses a key that would take visitors from a key that is already out.
func (e *Entry) clash(holders []Holder) error {
	if len(holders) >= maxKeysInSlot {
		return &fault.Error{Kind: fault.Conflict, Field: "key", Message: "looks too much like other keys"}
	}
	chosen := e.Scheme == ""
	for _, holder := range holders {
		ours := holder.WorkspaceID == e.WorkspaceID
		switch {
		case !holder.Accepts(e.Key):
		case chosen && ours && (holder.LinkID == 0 || holder.LinkID == e.ID):
		case e.Imported && chosen && ours && holder.Text != e.Key:
		default:
			return &fault.Error{Kind: fault.Conflict, Field: "key", Message: "is taken"}
		}
	}
	return nil
}
