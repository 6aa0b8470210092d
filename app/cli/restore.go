package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"signpost/app/wire"
	"signpost/domain/analytics/visit"
	"signpost/infra/backup"
	"signpost/infra/journal"
	"signpost/infra/store"
	"signpost/infra/store/backupstore"
)

type restoreCommand struct {
	File string `arg:"" help:"A file that signpost backup wrote."`
}

func (c restoreCommand) Run(proc wire.Process) error {
	return backup.Load(c.File, func(file *backup.Reader) error {
		if err := backupstore.CheckRestorable(file.Manifest); err != nil {
			return fmt.Errorf("%s cannot be restored: %w", c.File, err)
		}
		return wire.WithDataDirLocked(proc, func() error { return restore(proc, file) })
	})
}

// restore fills the journal before the tables, so that committing the tables completes the restore atomically.
func restore(proc wire.Process, file *backup.Reader) error {
	databaseID := rand.Text()
	waiting, err := journal.Open(proc.JournalDir(), databaseID, math.MaxInt64, proc.Log)
	if err != nil {
		return fmt.Errorf("the journal in SIGNPOST_DATA_DIR cannot be opened: %w", err)
	}
	var journalled int64
	err = file.Journal(func(record []byte) error {
		journalled++
		return cmp.Or(visit.CheckVersion(record), waiting.Append(record))
	})
	if err == nil {
		err = restoreTables(proc, file, databaseID)
	}
	if err != nil {
		return errors.Join(err, waiting.Close(), os.RemoveAll(filepath.Join(proc.JournalDir(), databaseID)))
	}
	fmt.Printf("Restored the backup of %s. %s\n", file.Manifest.TakenAt.Format(time.RFC3339), summary(file.Manifest, journalled))
	return errors.Join(finishRestore(proc, waiting), waiting.Close())
}

func restoreTables(proc wire.Process, file *backup.Reader, databaseID string) error {
	bar := newProgressBar(file.Manifest.Rows())
	err := backupstore.Restore(proc, proc.StoreOptions().Options, backupstore.Restoration{
		Manifest: file.Manifest, DatabaseID: databaseID,
		Rows: func(each func(backup.Table, [][]driver.Value) error) error {
			return file.Rows(func(table backup.Table, rows [][]driver.Value) error {
				bar.Describe(table.Name)
				_ = bar.Add(len(rows))
				return each(table, rows)
			})
		},
	})
	_ = bar.Finish()
	if err != nil {
		return fmt.Errorf("nothing was restored into %s: %w", proc.Database(), cmp.Or(context.Cause(proc), err))
	}
	return nil
}

// finishRestore drains the journal itself, since on PostgreSQL none may ever use this data directory.
func finishRestore(proc wire.Process, waiting *journal.Journal) error {
	options := proc.StoreOptions()
	options.Restoring = true
	restored, err := store.Open(proc, options)
	if err != nil {
		return fmt.Errorf("the restored database cannot be opened: %w", err)
	}
	if err := visit.NewDrainer(waiting, restored.Visits, proc.Log).Drain(proc); err != nil {
		proc.Log.Warn("some visits stay in the journal until this data directory is served", "error", err)
	}
	tokens, shares, err := backupstore.LiveGrants(proc, restored.DB)
	if len(tokens)+len(shares) > 0 {
		fmt.Println("\nThese work now, even if they were revoked after the backup. Revoke any that should not.")
	}
	printGrants("Tokens", tokens)
	printGrants("Shared reports", shares)
	return errors.Join(err, restored.Close())
}

func printGrants(heading string, grants []backupstore.Grant) {
	if len(grants) > 0 {
		fmt.Printf("\n%s:\n", heading)
	}
	for _, grant := range grants {
		fmt.Printf("  %s: %s\n", grant.Workspace, grant.Description)
	}
}
