package transfer

import (
	"context"
	"iter"

	"signpost/domain/account"
	"signpost/domain/link"
)

const exportPage = 500

// Export yields every link of the workspace, oldest first, a page in memory at a time.
func (s *Service) Export(ctx context.Context, actor account.Actor) (iter.Seq2[link.Link, error], error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	return func(yield func(link.Link, error) bool) {
		filter := link.Filter{Shelf: link.Both, Order: link.Oldest, Limit: exportPage}
		for {
			page, err := s.links.List(ctx, actor, filter)
			if err == nil {
				err = s.addClicksSpent(ctx, page.Links)
			}
			if err != nil {
				yield(link.Link{}, err)
				return
			}
			for _, l := range page.Links {
				if !actor.Can(account.Write) {
					l.WebhookURL = "" // only its host is shown, and an import would send visits there
				}
				// These belong to the reader and to the server, not to the link.
				if l.Starred, l.Warnings = false, nil; !yield(l, nil) {
					return
				}
			}
			if filter.After = page.Next; !page.More {
				return
			}
		}
	}, nil
}

// addClicksSpent lets a used link stay used where it is imported. Its clicks do not tell, since they
// lag behind and include a visitor's returns.
func (s *Service) addClicksSpent(ctx context.Context, links []link.Link) error {
	var capped []link.ID
	for i := range links {
		if links[i].MaxClicks > 0 {
			capped = append(capped, links[i].ID)
		}
	}
	spent, err := s.store.ClicksSpent(ctx, capped)
	for i := range links {
		links[i].ClicksSpent = spent[links[i].ID]
	}
	return err
}
