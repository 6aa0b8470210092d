package link

import "slices"

// A link's labels are its title, its tags and whether it is archived. If only those were edited, importing its
// row again still finds the link. Repeating its API request makes a new link, as after any edit.

// OnlyRelabels reports whether the link keeps its RequestHash through the edit.
func (r *Revision) OnlyRelabels() bool {
	return !slices.ContainsFunc(r.Changes, func(change Change) bool {
		return change.Field != "title" && change.Field != "tags" && change.Field != "archived"
	})
}

func (s *Spec) labelledLike(other *Spec) bool {
	return s.Title == other.Title && s.Archived == other.Archived &&
		slices.Equal(slices.Sorted(slices.Values(s.Tags)), slices.Sorted(slices.Values(other.Tags)))
}

// forgetRelabelled takes out of existing the links whose labels differ from their API request's, and frees their hashes.
func forgetRelabelled(tx Tx, entries []*Entry, existing map[RequestHash]Link) error {
	for _, entry := range entries {
		if made, ok := existing[entry.Hash]; ok && !entry.Imported && !made.labelledLike(&entry.Spec) {
			delete(existing, entry.Hash)
			if err := tx.ForgetRequest(made.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
