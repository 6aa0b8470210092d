package store

import (
	"context"
	"slices"
	"time"

	"signpost/domain/link"
)

func (t *tx) queueFetches(links []*link.Link) error {
	if !t.store.options.FetchPreviews {
		return nil
	}
	links = slices.DeleteFunc(slices.Clone(links), func(l *link.Link) bool { return !l.WantsFetch() || l.FetchedHead != "" })
	return t.insert(into("preview_fetches", len(links)).
		number("link_id", func(i int) int64 { return int64(links[i].ID) }).
		text("url", func(i int) string { return links[i].URL }).
		number("attempts", func(int) int64 { return 0 }).
		number("due_at", func(i int) int64 { return int64(millisOf(links[i].UpdatedAt)) }))
}

// ClaimFetch implements link.FetchStore. It looks before it writes, so that an idle server writes nothing.
func (s *Store) ClaimFetch(ctx context.Context, lease time.Duration) (*link.Fetch, error) {
	var fetch link.Fetch
	due := s.read(ctx).Raw(`
		SELECT link_id, url, attempts + 1 AS attempt FROM preview_fetches
		WHERE due_at <= ? ORDER BY due_at LIMIT 1`, nowMillis()).Scan(&fetch)
	if due.RowsAffected == 0 {
		return nil, due.Error
	}
	claimed := s.writer.WithContext(ctx).Exec(
		"UPDATE preview_fetches SET attempts = attempts + 1, due_at = ? WHERE link_id = ? AND attempts = ?",
		millisOf(time.Now().Add(lease*time.Duration(fetch.Attempt))), fetch.LinkID, fetch.Attempt-1)
	if claimed.RowsAffected == 0 {
		return nil, claimed.Error
	}
	return &fetch, nil
}

// ReturnFetch implements link.FetchStore.
func (s *Store) ReturnFetch(ctx context.Context, fetch link.Fetch) error {
	return s.writer.WithContext(ctx).Exec("UPDATE preview_fetches SET attempts = ?, due_at = 0 WHERE link_id = ? AND attempts = ?",
		fetch.Attempt-1, fetch.LinkID, fetch.Attempt).Error
}

// FinishFetch implements link.FetchStore.
func (s *Store) FinishFetch(ctx context.Context, fetch link.Fetch, head string) error {
	return s.write(ctx, func(t *tx) error {
		// An edit at the same moment must come wholly before or after.
		if err := t.awaitLinks(); err != nil {
			return err
		}
		queued := t.Exec("DELETE FROM preview_fetches WHERE link_id = ? AND url = ?", fetch.LinkID, fetch.URL)
		if queued.RowsAffected == 0 || head == "" {
			return queued.Error
		}
		var row linkRow
		if err := t.Raw("UPDATE links SET fetched_head = ? WHERE id = ? RETURNING domain_id, key", head, fetch.LinkID).Scan(&row).Error; err != nil {
			return err
		}
		return t.announceLinks(&link.Link{ID: fetch.LinkID, DomainID: row.DomainID, Key: row.Key})
	})
}
