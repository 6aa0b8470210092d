package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"signpost/domain/account"
)

const (
	// purgeBatch bounds how long other writers wait for a purge.
	purgeBatch = 1000
	// purgeAgainAfter catches the rows of work that was under way, such as an import.
	purgeAgainAfter = 10 * time.Minute
)

// PurgeWorkspaces deletes what is left of deleted workspaces, a batch at a time.
// If it is cut short, the next call goes on from there.
func (s *Store) PurgeWorkspaces(ctx context.Context) error {
	var due []account.WorkspaceID
	err := s.read(ctx).Table("workspaces").Where("purge_at > 0 AND purge_at <= ?", nowMillis()).Pluck("id", &due).Error
	if err != nil || len(due) == 0 {
		return err
	}
	tables, err := s.ownedTables(ctx)
	if err != nil {
		return err
	}
	for _, workspace := range due {
		var next time.Time
		for _, table := range tables {
			hadRows, err := s.purgeTable(ctx, table, workspace)
			if err != nil {
				return fmt.Errorf("emptying %s: %w", table.name, err)
			}
			if hadRows {
				next = time.Now().Add(purgeAgainAfter)
			}
		}
		if err := s.writer.WithContext(ctx).Exec("UPDATE workspaces SET purge_at = ? WHERE id = ?", millisOf(next), workspace).Error; err != nil {
			return err
		}
	}
	return nil
}

// purgeTable walks the table's key once, on a reading connection: a table with no index on
// workspace_id then costs one scan in all, and no writer waits for that.
func (s *Store) purgeTable(ctx context.Context, table ownedTable, workspace account.WorkspaceID) (hadRows bool, err error) {
	key := strings.Join(table.key, ", ")
	// Keys have any type, and go back to the database as they came.
	var last []any
	for {
		query := s.read(ctx).Table(table.name).Select(key).Where(table.owned, workspace).Order(key).Limit(purgeBatch)
		if last != nil {
			query = query.Where("("+key+") > ?", last)
		}
		last = make([]any, len(table.key))
		targets := make([]any, len(last))
		for i := range last {
			targets[i] = &last[i]
		}
		var leading []any
		if err := s.scanEach(query, func() { leading = append(leading, last[0]) }, targets...); err != nil || len(leading) == 0 {
			return hadRows, err
		}
		hadRows = true
		statement := fmt.Sprintf("DELETE FROM %s WHERE %s", table.name, table.owned)
		deleted := s.writer.WithContext(ctx)
		if table.key[0] == "workspace_id" && len(table.key) > 1 {
			deleted = deleted.Exec(fmt.Sprintf("%s AND (%s) <= ?", statement, strings.Join(table.key[1:], ", ")), workspace, last[1:])
		} else {
			deleted = deleted.Exec(fmt.Sprintf("%s AND %s IN ? AND (%s) <= ?", statement, table.key[0], key), workspace, leading, last)
		}
		if deleted.Error != nil {
			return hadRows, deleted.Error
		}
	}
}
