package link

import "slices"

// A link's labels are its title, its tags and whether it is archived. A link whose labels alone were edited
// still answers for its row of an import, but, like any edited link, not for its request to the API.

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

// forgetRelabelled takes out of existing the links that no longer answer for their request, and frees their hashes.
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
