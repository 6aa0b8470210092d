package linkstore

import (
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/infra/store/db"
	"signpost/infra/store/webhookstore"
)

func (t linkTx) LinksWithTrash(ids []link.ID) (map[link.ID]link.Link, error) {
	return byID(t.Conn, linkRows(t.DB).Where("NOT links.deleted OR links.trashed_at > 0"), ids)
}

func (t linkTx) Trash(links []*link.Link) error {
	if len(links) == 0 {
		return nil
	}
	now := clock.Now()
	for _, l := range links {
		l.DeletedAt = now
	}
	return db.InOrder(
		func() error { return webhookstore.QueueLinkEvents(t.Tx, webhook.LinkDeleted, links) },
		func() error { return AnnounceLinks(t.Tx, links...) },
		func() error { return t.deleteRowsOf(links, "preview_fetches") },
		func() error {
			return t.Exec("UPDATE links SET deleted = TRUE, trashed_at = ? WHERE ?",
				db.MillisOf(now), db.Among(t.Conn, "id", idsOfLinks(links))).Error
		},
	)
}

func (t linkTx) Restore(entries []*link.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	links := make([]*link.Link, len(entries))
	for i, entry := range entries {
		links[i] = &entry.Link
	}
	return db.InOrder(
		// A link's endpoint may have been deleted while the link was in the trash.
		func() error {
			return webhookstore.AttachEndpoints(t.Tx, links, func(i int) *account.Actor { return entries[i].Creator })
		},
		func() error { return t.undelete(links) },
		func() error { return insertKeys(t.Tx, entries) },
		func() error { return AnnounceLinks(t.Tx, links...) },
		func() error { return webhookstore.QueueLinkEvents(t.Tx, webhook.LinkCreated, links) },
	)
}

func (t linkTx) undelete(links []*link.Link) error {
	for _, l := range links {
		err := t.Exec("UPDATE links SET deleted = FALSE, trashed_at = 0, endpoint_id = ? WHERE id = ?", l.EndpointID, l.ID).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// SweepTrash deletes for good the links that have been in the trash for link.TrashKept.
func (s *Store) SweepTrash(ctx context.Context) error {
	before := db.MillisOf(time.Now().Add(-link.TrashKept))
	for more := true; more; {
		err := s.writeLinks(ctx, func(t linkTx) error {
			var expired []*link.Link
			var id link.ID
			query := t.Raw("SELECT id FROM links WHERE trashed_at > 0 AND trashed_at < ? LIMIT ?", before, link.MaxBulk)
			if err := s.ScanEach(query, func() { expired = append(expired, &link.Link{ID: id}) }, &id); err != nil {
				return err
			}
			more = len(expired) == link.MaxBulk
			return t.erase(expired)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
