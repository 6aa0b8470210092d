package link

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/base/mergepatch"
)

// splitDuplicates postpones each entry that has the external id of an earlier one, so that it finds that one's link.
func splitDuplicates(entries []*Entry) (first, later []*Entry) {
	seen := map[ExternalKey]bool{}
	for _, entry := range entries {
		switch {
		case entry.ExternalID == "":
			first = append(first, entry)
		case seen[entry.externalKey()]:
			later = append(later, entry)
		default:
			first, seen[entry.externalKey()] = append(first, entry), true
		}
	}
	return first, later
}

// updateExisting applies the entries whose external id has a link, and returns the others.
func (s *Service) updateExisting(tx Tx, entries []*Entry) (rest []*Entry, err error) {
	var keys []ExternalKey
	for _, entry := range entries {
		if entry.ExternalID != "" {
			keys = append(keys, entry.externalKey())
		}
	}
	if len(keys) == 0 {
		return entries, nil
	}
	ids, err := tx.ExternalLinks(keys)
	if err != nil {
		return nil, err
	}
	links := slices.Collect(maps.Values(ids))
	if err := checkBulkBytes(tx, links); err != nil {
		return nil, err
	}
	stored, err := tx.LinksWithTrash(links)
	if err != nil {
		return nil, err
	}
	writes := &upserts{Service: s, tx: tx, keys: newKeyClaims(tx), now: clock.Now()}
	for _, entry := range entries {
		existing, found := stored[ids[entry.externalKey()]]
		if found {
			if found, err = writes.apply(entry, existing); err != nil {
				return nil, err
			}
		}
		if !found {
			rest = append(rest, entry)
		}
	}
	if err := tx.Restore(writes.restored); err != nil {
		return nil, err
	}
	return rest, tx.Update(writes.revisions)
}

// upserts collects what one batch of entries does to existing links.
type upserts struct {
	*Service
	tx        Tx
	keys      *keyClaims
	now       time.Time
	restored  []*Entry
	revisions []*Revision
}

// apply gives an entry its outcome, or reports false if it is to be treated as any other create.
func (u *upserts) apply(entry *Entry, existing Link) (applied bool, err error) {
	u.present(&existing)
	var restored []*Entry
	switch {
	case entry.OnConflict == Refuse && existing.InTrash():
		return false, nil
	case entry.OnConflict == Refuse:
		return u.refuseUnlessRepeated(entry)
	case existing.InTrash():
		back := &Entry{Link: existing, Creator: entry.Creator}
		if err := u.reclaim(u.tx, u.keys, back); isItemError(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		restored, existing = []*Entry{back}, back.Link
	}
	revision := &Revision{Before: existing, After: existing, Editor: *entry.Creator}
	revision.After.UpdatedAt = u.now
	if entry.Err = u.revise(u.keys, revision, entry.edit()); entry.Err != nil && !isItemError(entry.Err) {
		return false, entry.Err
	}
	if entry.Link, entry.Upserted = existing, true; entry.Err != nil {
		return true, nil
	}
	u.restored, entry.Created = append(u.restored, restored...), restored != nil
	if len(revision.Changes) > 0 {
		u.revisions, entry.Link, entry.Edited = append(u.revisions, revision), revision.After, true
	}
	return true, nil
}

// refuseUnlessRepeated lets the request that made a link have that link again, as it would without an external id.
func (u *upserts) refuseUnlessRepeated(entry *Entry) (applied bool, err error) {
	made, err := u.tx.ByRequest([]RequestHash{entry.Hash})
	if same, ok := made[entry.Hash]; ok && same.labelledLike(&entry.Spec) {
		return false, nil
	}
	entry.Err = errExternalIDTaken
	return true, err
}

// edit is what the entry does to the link that has its external id.
func (e *Entry) edit() Edit {
	spec, passwordHash := e.Spec, e.PasswordHash
	if e.OnConflict == Replace {
		return Edit{Password: &passwordHash, Spec: func(stored *Spec) error {
			*stored = spec
			return nil
		}}
	}
	edit := Edit{Spec: func(stored *Spec) error {
		patch, err := json.Marshal(spec)
		if err != nil {
			return err
		}
		return mergepatch.Apply(stored, patch)
	}}
	if passwordHash != "" {
		edit.Password = &passwordHash
	}
	return edit
}

// claimExternalID refuses an external id that another live link has, or has been given in this transaction.
func (k *keyClaims) claimExternalID(l *Link) error {
	if l.ExternalID == "" {
		return nil
	}
	ids, err := k.tx.ExternalLinks([]ExternalKey{l.externalKey()})
	if err != nil {
		return err
	}
	live, err := k.tx.Links(slices.Collect(maps.Values(ids)))
	if err != nil {
		return err
	}
	if len(live) > 0 || k.externalIDs[l.externalKey()] {
		return errExternalIDTaken
	}
	k.externalIDs[l.externalKey()] = true
	return nil
}
