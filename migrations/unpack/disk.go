package unpack

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/dustin/go-humanize"
)

// What a visit takes as a row, with its indexes and roll-ups, and a margin.
const (
	sqliteVisitBytes   = 250
	postgresVisitBytes = 1000
)

// CheckDisk refuses the upgrade if the rows would not fit. It comes before anything that the first release cannot read.
func (u Upgrade) CheckDisk(ctx context.Context, _ *sql.DB) error {
	visits, err := CountVisits(ctx, u.DB)
	if err != nil {
		return err
	}
	// A roll-up from before its workspace's oldest visit is kept, in a few rows.
	var expired int64
	err = u.DB.QueryRowContext(ctx, `
		SELECT COALESCE(SUM((SELECT COUNT(*) FROM rollups WHERE workspace_id = w.id AND span = 900 AND start < COALESCE(
			(SELECT newest_at / 1000 - 960 FROM visit_blocks WHERE workspace_id = w.id ORDER BY last_id LIMIT 1), 99999999999))), 0)
		FROM workspaces w`).Scan(&expired)
	if err != nil || visits+expired == 0 {
		return err
	}

	needed, folder := uint64(visits+2*expired)*sqliteVisitBytes, u.Folder
	if u.Postgres {
		// The server tells its folder only to an administrator, and it may be on another machine.
		needed = uint64(visits+2*expired) * postgresVisitBytes
		_ = u.DB.QueryRowContext(ctx, `
			SELECT current_setting('data_directory') WHERE inet_server_addr() IS NOT DISTINCT FROM inet_client_addr()`).Scan(&folder)
	}
	free, err := freeBytes(folder)
	switch {
	case err != nil:
		u.Log.Warn("the database's free disk cannot be seen from here; if it runs out, make room and start again",
			"needed", humanize.Bytes(needed))
	case free < needed:
		return fmt.Errorf("upgrading %d visits needs %s of free disk in %s, which has %s; "+
			"make room and start again, or go on with the release before", visits, humanize.Bytes(needed), folder, humanize.Bytes(free))
	}
	return nil
}
