package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/link/key"
)

const (
	// maxKeysInSlot bounds what one click can have to read.
	maxKeysInSlot = 1000
	// maxKeysInSharedSlot keeps one workspace from making that read long for another's link.
	maxKeysInSharedSlot = 20
)

// Holder is a key that has been handed out.
type Holder struct {
	key.Key
	WorkspaceID account.WorkspaceID
	// LinkID is zero for a deleted link, and for one that this transaction has yet to store.
	LinkID ID
	// Deleted is set once the link is deleted. The key then stays with its workspace.
	Deleted bool
	// Disabled outlasts the link, so that deleting it and making it again brings no visitor back.
	Disabled bool
}

// keyClaims hands out keys and external ids within one transaction.
type keyClaims struct {
	tx          Tx
	holders     map[Slot][]Holder
	externalIDs map[ExternalKey]bool
}

func newKeyClaims(tx Tx) *keyClaims {
	return &keyClaims{tx: tx, holders: map[Slot][]Holder{}, externalIDs: map[ExternalKey]bool{}}
}

// read loads the holders of the slots that have not been read yet.
func (k *keyClaims) read(slots ...Slot) error {
	unread := slices.DeleteFunc(slices.Clone(slots), func(slot Slot) bool { _, known := k.holders[slot]; return known })
	stored, err := k.tx.Holders(unread)
	maps.Copy(k.holders, stored)
	return err
}

// claim gives each entry its key or an Err, and returns those that were refused.
// An entry whose key is free spends the quota, if there is one.
func (k *keyClaims) claim(entries []*Entry, quota Quota) (refused []*Entry, err error) {
	slots := make([]Slot, len(entries))
	for i, entry := range entries {
		slots[i] = SlotOf(entry.DomainID, entry.Key)
	}
	if err := k.read(slots...); err != nil {
		return nil, err
	}
	for i, entry := range entries {
		holders := k.holders[slots[i]]
		if entry.Err = entry.clash(holders); entry.Err != nil || !entry.spendQuota(quota) {
			refused = append(refused, entry)
			continue
		}
		entry.SharesSlot = len(holders) > 0
		k.holders[slots[i]] = append(holders, Holder{Key: entry.key(), WorkspaceID: entry.WorkspaceID})
	}
	return refused, nil
}

// holderOf returns who holds exactly the link's key, in a slot that has been read.
func (k *keyClaims) holderOf(l *Link) (Holder, bool) {
	for _, holder := range k.holders[SlotOf(l.DomainID, l.Key)] {
		if holder.Text == l.Key {
			return holder, true
		}
	}
	return Holder{}, false
}

// rename gives a revision a new key. One that the link had before comes back as it was, though nobody could choose it.
func (k *keyClaims) rename(revision *Revision, typed string) error {
	if typed = strings.TrimSpace(typed); typed == "" || typed == revision.Before.Key {
		return nil
	}
	after := &revision.After
	if adopted, err := key.ParseImported(typed); err == nil {
		after.Key = adopted.Text
		if err := k.read(SlotOf(after.DomainID, after.Key)); err != nil {
			return err
		}
		if former, ok := k.holderOf(after); ok && former.LinkID == after.ID {
			revision.Matching = former.Matching
			return nil
		}
	}
	chosen, err := key.OrPattern(key.ParseCustom)(typed)
	if err != nil {
		return fault.At("key", err)
	}
	after.Key, revision.Matching = chosen.Text, chosen.Matching
	claim := &Entry{Link: *after, Matching: chosen.Matching, Creator: &revision.Editor}
	_, err = k.claim([]*Entry{claim}, nil)
	return cmp.Or(err, claim.Err)
}

func (e *Entry) key() key.Key {
	return key.Key{Text: e.Key, Matching: e.Matching}
}

// clash refuses a key that would take visitors from an existing key.
func (e *Entry) clash(holders []Holder) error {
	shared := slices.ContainsFunc(holders, func(holder Holder) bool { return holder.WorkspaceID != e.WorkspaceID })
	if len(holders) >= maxKeysInSlot || shared && len(holders) >= maxKeysInSharedSlot {
		return fault.FieldConflict("key", "looks too much like other keys")
	}
	chosen := e.Scheme == ""
	for _, holder := range holders {
		// Only whoever may edit a link may get its visitors, also once it is deleted. A token inside an app may not.
		ours := holder.WorkspaceID == e.WorkspaceID && e.Creator.Can(account.Write)
		switch {
		case holder.Disabled && !e.Disabled:
			// Any key in its slot could take some spelling of it.
			return fault.FieldConflict("key", "is taken by a link that the operator has disabled")
		case !holder.Collides(e.key()):
		case ours && !holder.Accepts(e.Key): // the existing key keeps its exact spelling
		case chosen && ours && holder.Deleted:
		case chosen && ours && e.ID != 0 && holder.LinkID == e.ID: // a former key of this link
		case e.Imported && chosen && ours && holder.Text != e.Key: // imported keys may differ by letter case alone
		case e.Imported && ours:
			return ErrKeyInWorkspace
		case e.Imported:
			return errKeyElsewhere
		default:
			return fault.FieldConflict("key", "is taken")
		}
	}
	return nil
}
