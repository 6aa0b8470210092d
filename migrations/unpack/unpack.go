// Package unpack turns the packed visits, roll-ups and event ids of the first release into plain rows.
// Nothing else knows that format.
//
// Each step is one transaction that writes some rows and deletes what they came from, so an upgrade that is
// cut short goes on from there. A visit that is unpacked is taken off its old roll-ups. What is left of
// those at the end counts the visits that had expired.
package unpack

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/time/rate"
)

// Upgrade is the work on one database.
type Upgrade struct {
	DB       *sql.DB
	Postgres bool
	// Folder holds SQLite's file.
	Folder string
	Log    *slog.Logger
}

// Querier is a database or a transaction.
type Querier interface {
	QueryRowContext(ctx context.Context, query string, arguments ...any) *sql.Row
}

// CountVisits returns how many visits are still packed.
func CountVisits(ctx context.Context, db Querier) (count int64, err error) {
	err = db.QueryRowContext(ctx, "SELECT COALESCE(SUM(size), 0) FROM visit_blocks").Scan(&count)
	return count, err
}

// Run unpacks all that is left.
func (u Upgrade) Run(ctx context.Context, _ *sql.DB) error {
	total, err := CountVisits(ctx, u.DB)
	if err != nil {
		return err
	}
	var workspaces []int64
	var id int64
	if err := each(ctx, u.DB, "SELECT id FROM workspaces ORDER BY id", func() { workspaces = append(workspaces, id) }, &id); err != nil {
		return err
	}

	var visits, quarters int
	progress := rate.Sometimes{Interval: 2 * time.Second}
	report := func() {
		u.Log.Info("upgrading the stored visits; if this is stopped, it goes on at the next start",
			"done", visits, "of", total, "expiredCounts", quarters)
	}
	for _, workspace := range workspaces {
		for _, work := range []struct {
			run  func(*step) (int, error)
			done *int
		}{{(*step).unpackBlocks, &visits}, {(*step).unpackRollUps, &quarters}} {
			for {
				count, err := u.inStep(ctx, workspace, work.run)
				if err != nil {
					return fmt.Errorf("upgrading the visits of workspace %d: %w", workspace, err)
				}
				if *work.done += count; count == 0 {
					break
				}
				progress.Do(report)
			}
		}
	}
	if visits+quarters > 0 {
		u.Log.Info("the visits are upgraded", "visits", visits)
	}
	return nil
}

func (u Upgrade) inStep(ctx context.Context, workspace int64, run func(*step) (int, error)) (int, error) {
	tx, err := u.DB.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	count, err := run(&step{ctx: ctx, tx: tx, postgres: u.Postgres, workspace: workspace})
	if err != nil {
		return 0, errors.Join(err, tx.Rollback())
	}
	return count, tx.Commit()
}
