package accountstore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"signpost/domain/account"
	"signpost/infra/store/db"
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
	err := s.Read(ctx).Table("workspaces").Where("purge_at > 0 AND purge_at <= ?", db.NowMillis()).Pluck("id", &due).Error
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
		if err := s.Writer(ctx).Exec("UPDATE workspaces SET purge_at = ? WHERE id = ?", db.MillisOf(next), workspace).Error; err != nil {
			return err
		}
	}
	return nil
}

// purgeTable walks the table's key once, on a reading connection: a table with no index on
// workspace_id then costs one scan in all, and no writer waits for that.
func (s *Store) purgeTable(ctx context.Context, table ownedTable, workspace account.WorkspaceID) (hadRows bool, err error) {
	var after rowKey
	for {
		keys, err := s.nextKeys(ctx, table, workspace, after)
		if err != nil || len(keys) == 0 {
			return after != nil, err
		}
		if err := s.deleteKeys(ctx, table, workspace, keys); err != nil {
			return true, err
		}
		after = keys[len(keys)-1]
	}
}

// rowKey is a primary key of any table. Its values go back to the database as they came.
type rowKey = []any

func (s *Store) nextKeys(ctx context.Context, table ownedTable, workspace account.WorkspaceID, after rowKey) (keys []rowKey, err error) {
	columns := strings.Join(table.key, ", ")
	query := s.Read(ctx).Table(table.name).Select(columns).Where(table.owned, workspace).Order(columns).Limit(purgeBatch)
	if after != nil {
		query = query.Where("("+columns+") > ?", after)
	}
	key, targets := make(rowKey, len(table.key)), make([]any, len(table.key))
	for i := range key {
		targets[i] = &key[i]
	}
	err = s.ScanEach(query, func() { keys = append(keys, slices.Clone(key)) }, targets...)
	return keys, err
}

// deleteKeys deletes a batch of the workspace's rows, without scanning other workspaces' rows.
func (s *Store) deleteKeys(ctx context.Context, table ownedTable, workspace account.WorkspaceID, keys []rowKey) error {
	first, last := keys[0], keys[len(keys)-1]
	statement := "DELETE FROM " + table.name + " WHERE " + table.owned
	if table.key[0] == "workspace_id" && len(table.key) > 1 {
		statement += fmt.Sprintf(" AND (%[1]s) >= ? AND (%[1]s) <= ?", strings.Join(table.key[1:], ", "))
		return s.Writer(ctx).Exec(statement, workspace, first[1:], last[1:]).Error
	}
	leading := make([]any, len(keys))
	for i, key := range keys {
		leading[i] = key[0]
	}
	statement += fmt.Sprintf(" AND %s IN ? AND (%s) <= ?", table.key[0], strings.Join(table.key, ", "))
	return s.Writer(ctx).Exec(statement, workspace, leading, last).Error
}
