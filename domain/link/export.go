package link

import (
	"cmp"
	"context"
	"iter"

	"signpost/domain/account"
)

// Export yields the links that pass a filter, a page in memory at a time. Unless the filter says otherwise,
// archived links are among them and the oldest come first. A bad filter is refused before any is yielded.
func (s *Service) Export(ctx context.Context, actor account.Actor, filter Filter) (iter.Seq2[Link, error], error) {
	filter.Archived, filter.Order, filter.Limit = cmp.Or(filter.Archived, Both), cmp.Or(filter.Order, Oldest), MaxPageSize
	page, err := s.List(ctx, actor, filter)
	return func(yield func(Link, error) bool) {
		for err == nil {
			for _, l := range page.Links {
				if !actor.Can(account.Write) {
					l.WebhookURL = "" // only its host is shown, and an import would send visits there
				}
				l.ClicksSpent = l.Admitted              // so that a used link stays used where it is imported
				l.ConversionTotals = ConversionTotals{} // conversions have an export of their own
				// These belong to the reader and to the server, not to the link.
				l.Starred, l.Warnings, l.Variants, l.Health = false, nil, nil, Health{}
				if !yield(l, nil) {
					return
				}
			}
			if filter.After = page.Next; !page.More {
				return
			}
			page, err = s.List(ctx, actor, filter)
		}
		yield(Link{}, err)
	}, err
}
