package link

import "signpost/domain/account"

// A token may be allowed to make or change links but not to read them, like one that ships inside an app.
// Its answers then hold nothing that it did not send.

// requestScope keeps such a token from being handed, for the same request, a link that someone else made.
func requestScope(creator *account.Actor) string {
	if creator.Can(account.Read) {
		return ""
	}
	return "token " + creator.Credential.ID + "\n"
}

// createdFor returns what the actor may see of a link that its own request made.
func createdFor(actor *account.Actor, made Link) Link {
	if !actor.Can(account.Read) {
		made.Clicks, made.UpdatedAt = 0, made.CreatedAt
	}
	return made
}

// showEdited completes the results of an edit or a deletion, or leaves only their ids.
func (s *Service) showEdited(actor account.Actor, results []Result) []Result {
	for i := range results {
		if l := &results[i].Link; actor.Can(account.Read) {
			l.Warnings = s.Warnings(&l.Spec)
		} else {
			*l = Link{ID: l.ID}
		}
	}
	return results
}
