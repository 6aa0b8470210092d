package linkstore

import (
	"context"
	"slices"
	"time"

	"signpost/domain/link"
	"signpost/infra/store/db"
)

func (t linkTx) queueFetches(links []*link.Link) error {
	if !t.store.fetchPreviews {
		return nil
	}
	links = slices.DeleteFunc(slices.Clone(links), func(l *link.Link) bool { return !l.WantsFetch() || l.FetchedHead != "" })
	return t.InsertRows(db.Into("preview_fetches", len(links)).
		Number("link_id", func(i int) int64 { return int64(links[i].ID) }).
		Text("url", func(i int) string { return links[i].URL }).
		Number("attempts", func(int) int64 { return 0 }).
		Number("due_at", func(i int) int64 { return int64(db.MillisOf(links[i].UpdatedAt)) }))
}

// ClaimFetch implements link.FetchStore. It looks before it writes, so that an idle server writes nothing.
func (s *Store) ClaimFetch(ctx context.Context, lease time.Duration) (*link.Fetch, error) {
	var fetch link.Fetch
	due := s.Read(ctx).Raw(`
		SELECT link_id, url, attempts + 1 AS attempt FROM preview_fetches
		WHERE due_at <= ? ORDER BY due_at LIMIT 1`, db.NowMillis()).Scan(&fetch)
	if due.RowsAffected == 0 {
		return nil, due.Error
	}
	claimed := s.Writer(ctx).Exec(
		"UPDATE preview_fetches SET attempts = attempts + 1, due_at = ? WHERE link_id = ? AND attempts = ?",
		db.MillisOf(time.Now().Add(lease*time.Duration(fetch.Attempt))), fetch.LinkID, fetch.Attempt-1)
	if claimed.RowsAffected == 0 {
		return nil, claimed.Error
	}
	return &fetch, nil
}

// ReturnFetch implements link.FetchStore.
func (s *Store) ReturnFetch(ctx context.Context, fetch link.Fetch) error {
	return s.Writer(ctx).Exec("UPDATE preview_fetches SET attempts = ?, due_at = 0 WHERE link_id = ? AND attempts = ?",
		fetch.Attempt-1, fetch.LinkID, fetch.Attempt).Error
}

// FinishFetch implements link.FetchStore.
func (s *Store) FinishFetch(ctx context.Context, fetch link.Fetch, head string) error {
	return s.writeLinks(ctx, func(t linkTx) error {
		queued := t.Exec("DELETE FROM preview_fetches WHERE link_id = ? AND url = ?", fetch.LinkID, fetch.URL)
		if queued.RowsAffected == 0 || head == "" {
			return queued.Error
		}
		var row linkRow
		if err := t.Raw("UPDATE links SET fetched_head = ? WHERE id = ? RETURNING domain_id, key", head, fetch.LinkID).Scan(&row).Error; err != nil {
			return err
		}
		return AnnounceLinks(t.Tx, &link.Link{ID: fetch.LinkID, DomainID: row.DomainID, Key: row.Key})
	})
}
