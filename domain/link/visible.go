package link

import (
	"context"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/weburl"
)

// show completes stored links for the member who asked for them.
func (s *Service) show(ctx context.Context, actor account.Actor, links []Link) error {
	stars, err := s.store.Stars(ctx, actor.WorkspaceID, actor.UserID)
	if err != nil {
		return err
	}
	ids := make([]ID, len(links))
	for i := range links {
		ids[i] = links[i].ID
	}
	totals, err := s.store.ConversionTotals(ctx, ids)
	for i := range links {
		l := &links[i]
		s.present(l)
		_, l.Starred = slices.BinarySearch(stars, l.ID)
		l.Warnings, l.ConversionTotals = s.Warnings(&l.Spec), totals[l.ID]
		if !actor.Can(account.Write) {
			l.WebhookURL = weburl.Redacted(l.WebhookURL) // a webhook's URL is often its credential
		}
	}
	return err
}

func (s *Service) showOne(ctx context.Context, actor account.Actor, found Link) (Link, error) {
	links := []Link{found}
	err := s.show(ctx, actor, links)
	return links[0], err
}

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
