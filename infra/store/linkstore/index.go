package linkstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"signpost/domain/link"
	"signpost/infra/store/db"
)

// The sizes of one transaction, which bound how long other writers wait.
const (
	linksPerIndexing = 500
	pagesPerMerge    = 100
)

// maxNewLinksPerSecond is the number of new links a second above which indexing pauses. It would slow an import by a
// third or more.
const maxNewLinksPerSecond = 2000

// IndexLinksUnlessBusy is for a server to call every second. It does nothing during a burst of new links, and takes
// a tenth of the second while others want to write.
func (s *Store) IndexLinksUnlessBusy(ctx context.Context) error {
	now, err := readProgress(s.Read(ctx))
	if err != nil {
		return err
	}
	s.lastUnmarked.Store(int64(now.Unmarked))
	if int64(now.Last)-s.lastLinkSeen.Swap(int64(now.Last)) > maxNewLinksPerSecond {
		return nil
	}
	for range 10 {
		if upToDate, err := s.IndexLinks(ctx, time.Second/10); err != nil || upToDate || s.HasInteractiveWrites() {
			return err
		}
	}
	return nil
}

// IndexLinks adds the links that exist to the search index, until that is done or the time is used up.
// Any number of processes may run it.
func (s *Store) IndexLinks(ctx context.Context, budget time.Duration) (upToDate bool, err error) {
	deadline := time.Now().Add(budget)
	start, err := readProgress(s.Read(ctx))
	now := start
	for err == nil && now.Indexed < start.Last && time.Now().Before(deadline) {
		err = s.writeLinks(ctx, func(t linkTx) (err error) {
			now, err = indexBatch(t.Tx)
			return err
		})
	}
	if err != nil {
		return false, fmt.Errorf("indexing links: %w", err)
	}
	return now.Indexed == now.Last, nil
}

// progress holds the ids of the last link in the search index, of the last that was created, and of the last from
// before sole_key.
type progress struct {
	Indexed, Last, Unmarked link.ID
}

func readProgress(q *gorm.DB) (p progress, err error) {
	err = q.Raw(`
		SELECT COALESCE((SELECT last_link_id FROM search_progress), 0) AS "indexed", value AS last,
			(SELECT value FROM counters WHERE name = 'links_before_sole_key') AS unmarked
		FROM counters WHERE name = 'links'`).Scan(&p).Error
	return p, err
}

func indexBatch(t *db.Tx) (p progress, err error) {
	if p, err = readProgress(t.DB); err != nil {
		return p, err
	}
	from := p.Indexed
	p.Indexed = min(from+linksPerIndexing, p.Last)

	links, err := findLinks(t.Raw(`
		SELECT id, workspace_id, key, spec FROM links WHERE id > ? AND id <= ? AND (deleted = FALSE OR trashed_at > 0)
		AND NOT (SELECT deleted FROM workspaces WHERE workspaces.id = workspace_id) ORDER BY id`, from, p.Indexed))
	if err != nil {
		return p, err
	}
	if err := insertTexts(t, links); err != nil {
		return p, err
	}
	return p, t.Exec(`
		INSERT INTO search_progress (id, last_link_id) VALUES (1, ?)
		ON CONFLICT (id) DO UPDATE SET last_link_id = excluded.last_link_id`, p.Indexed).Error
}

// reindex replaces the texts of edited links, but for those that IndexLinks has yet to reach.
func (t linkTx) reindex(edited []*link.Link) error {
	if len(edited) == 0 {
		return nil
	}
	p, err := readProgress(t.DB)
	if err != nil {
		return err
	}
	edited = slices.DeleteFunc(edited, func(l *link.Link) bool { return l.ID > p.Indexed })
	if err := t.deleteRowsOf(edited, "link_texts"); err != nil {
		return err
	}
	return insertTexts(t.Tx, edited)
}

func insertTexts(t *db.Tx, links []*link.Link) error {
	texts := make([]string, len(links))
	for i, l := range links {
		texts[i] = l.SearchText()
	}
	return t.InsertRows(db.Into("link_texts", len(links)).
		Number("link_id", func(i int) int64 { return int64(links[i].ID) }).
		Number("workspace_id", func(i int) int64 { return int64(links[i].WorkspaceID) }).
		Text("text", func(i int) string { return texts[i] }).
		Text("ascii", func(i int) string { return toASCII(texts[i]) }))
}

// CompactIndex merges SQLite's search index into one piece, in short transactions. Until then it keeps the trigrams
// of deleted texts, as PostgreSQL's does until a vacuum. FTS5's secure-delete would take 50 ms for each link in a million.
func (s *Store) CompactIndex(ctx context.Context) error {
	// A negative number of pages starts a merge of everything, and a positive one goes on with it.
	for pages, working := -pagesPerMerge, !s.IsPostgres(); working; pages = pagesPerMerge {
		err := s.Write(ctx, func(t *db.Tx) error {
			var before int64
			err := errors.Join(
				t.Raw("SELECT total_changes()").Scan(&before).Error,
				t.Exec("INSERT INTO link_trigrams (link_trigrams, rank) VALUES ('merge', ?)", pages).Error,
			)
			return errors.Join(err, t.Raw("SELECT total_changes() > ? + 1", before).Scan(&working).Error)
		})
		if err != nil {
			return fmt.Errorf("compacting the search index: %w", err)
		}
	}
	return nil
}

// HasSearchIndex is false on a PostgreSQL where the migration could not create the extension pg_trgm.
func (s *Store) HasSearchIndex(ctx context.Context) (has bool, err error) {
	if !s.IsPostgres() {
		return true, nil
	}
	err = s.Read(ctx).Raw("SELECT to_regclass('link_trigrams') IS NOT NULL").Scan(&has).Error
	return has, err
}
