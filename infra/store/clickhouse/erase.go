package clickhouse

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// EraseWorkspaces deletes the rows of deleted workspaces. It looks for them each time, so it also finds
// a batch that was on its way during the last call.
func (s *Store) EraseWorkspaces(ctx context.Context) error {
	deleted := external{name: "deleted", structure: "workspace_id Int64"}
	var id string
	err := s.main.ScanEach(s.main.Read(ctx).Raw("SELECT id FROM workspaces WHERE deleted"), func() { deleted.rows.add(id) }, &id)
	if err != nil || len(deleted.rows) == 0 {
		return err
	}
	if _, err := s.position(ctx); err != nil {
		return err
	}
	for _, table := range []string{"visits", "conversions"} {
		left, err := selectRows[struct{ ID int64 }](ctx, s.client,
			"SELECT DISTINCT workspace_id AS ID FROM "+table+" WHERE workspace_id IN deleted LIMIT 1000", deleted)
		var ids []string
		for _, workspace := range left {
			ids = append(ids, strconv.FormatInt(workspace.ID, 10))
		}
		if err == nil && len(ids) > 0 {
			err = s.deleteRows(ctx, table, "workspace_id IN ("+strings.Join(ids, ", ")+")")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteRows rewrites the files that hold the rows, where DELETE FROM would only hide them.
func (s *Store) deleteRows(ctx context.Context, table, condition string) error {
	return s.client.exec(ctx, fmt.Sprintf("ALTER TABLE %s DELETE WHERE %s SETTINGS mutations_sync = 1", table, condition))
}
