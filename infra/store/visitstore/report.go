package visitstore

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
)

// report finds the rows that answer a query. Every visit is counted from exactly one place: the roll-ups
// where they hold it, and otherwise its own row or what is kept of it once it has expired.
type report struct {
	*stats.Query
	q *gorm.DB
	// rolledUp is the last visit in the roll-ups.
	rolledUp visit.ID
	// err is the first failure while the statement was being put together.
	err error
}

// timeRange is in milliseconds, and leaves out its end.
type timeRange struct {
	from, to int64
}

// whole returns the whole periods within the range.
func (t timeRange) whole(period time.Duration) timeRange {
	length := period.Milliseconds()
	from := max(0, t.from) + length - 1
	return timeRange{from - from%length, t.to - t.to%length}
}

// rowsOf are some rows of a source.
type rowsOf struct {
	source
	where clause.Expr
}

// readReport runs read on one snapshot, so that no visit is missed or counted twice as it is rolled up or expires.
func (s *Store) readReport(ctx context.Context, query *stats.Query, what string, read func(*report) error) error {
	err := s.Read(ctx).Transaction(func(q *gorm.DB) error {
		r := &report{Query: query, q: q}
		if err := q.Raw("SELECT value FROM counters WHERE name = 'rollups'").Scan(&r.rolledUp).Error; err != nil {
			return err
		}
		err := read(r)
		return cmp.Or(r.err, err)
	}, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return fmt.Errorf("reading %s: %w", what, s.Translate(err))
	}
	return nil
}

// pickedLinks selects the ids of the links that pass a query's filters, deleted ones too.
func pickedLinks(query *stats.Query) clause.Expr {
	picked := gorm.Expr("SELECT id FROM links WHERE workspace_id = ?", query.WorkspaceID)
	and := func(values int, condition string, arguments ...any) {
		if values > 0 {
			picked = gorm.Expr("? AND ?", picked, gorm.Expr(condition, arguments...))
		}
	}
	and(len(query.LinkIDs), "id IN ?", query.LinkIDs)
	and(len(query.Tags), "id IN (SELECT link_id FROM link_tags WHERE workspace_id = ? AND tag IN ?)", query.WorkspaceID, query.Tags)
	and(len(query.Campaigns), "campaign <> '' AND campaign IN ?", query.Campaigns)
	and(len(query.DomainIDs), "domain_id IN ?", query.DomainIDs)
	return picked
}

// raw puts before a statement the tables of links that the conditions below name.
func (r *report) raw(statement clause.Expr) *gorm.DB {
	if r.IsWorkspace() {
		return r.q.Raw("?", statement)
	}
	return r.q.Raw(`
		WITH picked AS MATERIALIZED (?),
			with_rollups AS MATERIALIZED (SELECT link_id AS id FROM rolled_up_links WHERE link_id IN (SELECT id FROM picked)),
			without_rollups AS MATERIALIZED (SELECT id FROM picked EXCEPT SELECT id FROM with_rollups)
		?`, pickedLinks(r.Query), statement)
}

// inRollUps is the condition for the query's rows in a table of roll-ups.
func (r *report) inRollUps(during timeRange) clause.Expr {
	links := "link_id = 0"
	if !r.IsWorkspace() {
		links = "link_id IN (SELECT id FROM with_rollups)"
	}
	return gorm.Expr("workspace_id = ? AND "+links+" AND start >= ? AND start < ?", r.WorkspaceID, during.from, during.to)
}

// outsideRollUps returns the query's visits of a range that the roll-ups lack: the newest, and those of quiet links.
func (r *report) outsideRollUps(during timeRange) []rowsOf {
	if during.from >= during.to {
		return nil
	}
	if r.IsWorkspace() {
		return []rowsOf{r.stored(during, r.rolledUp, r.ofWorkspace())}
	}
	quiet := gorm.Expr("link_id IN (SELECT id FROM without_rollups)")
	return []rowsOf{
		r.stored(during, r.rolledUp, gorm.Expr("link_id IN (SELECT id FROM with_rollups)")), r.stored(during, 0, quiet), expired(during, quiet),
	}
}

// allOf returns all the query's visits of a range, for one that no roll-up fits into.
func (r *report) allOf(during timeRange) []rowsOf {
	if during.from >= during.to {
		return nil
	}
	links := r.ofWorkspace()
	if !r.IsWorkspace() {
		links = gorm.Expr("link_id IN (SELECT id FROM picked)")
	}
	return []rowsOf{r.stored(during, 0, links), expired(during, links)}
}

func (r *report) ofWorkspace() clause.Expr {
	return gorm.Expr("workspace_id = ?", r.WorkspaceID)
}

func (r *report) stored(during timeRange, after visit.ID, links clause.Expr) rowsOf {
	ids, err := idsBetween(r.q, time.UnixMilli(during.from), time.UnixMilli(during.to))
	r.err = cmp.Or(r.err, err)
	return rowsOf{storedVisits, gorm.Expr("? AND id > ? AND id <= ? AND at >= ? AND at < ?",
		links, max(after, ids.first-1), ids.last, during.from, during.to)}
}

func expired(during timeRange, links clause.Expr) rowsOf {
	return rowsOf{expiredVisits, gorm.Expr("? AND at >= ? AND at < ?", links, during.from, during.to)}
}
