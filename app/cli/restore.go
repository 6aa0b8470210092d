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

func (c restoreCommand) Run(in wire.Process) error {
	return backup.Load(c.File, func(file *backup.Reader) error {
		if err := backupstore.CheckRestorable(file.Manifest); err != nil {
			return fmt.Errorf("%s cannot be restored: %w", c.File, err)
		}
		return wire.WithDataDirLocked(in, func() error { return restore(in, file) })
	})
}

// restore fills the journal before the tables, so that the tables' commit is the one moment at which all has arrived.
func restore(in wire.Process, file *backup.Reader) error {
	databaseID := rand.Text()
	waiting, err := journal.Open(in.JournalDir(), databaseID, math.MaxInt64, in.Log)
	if err != nil {
		return fmt.Errorf("the journal in SIGNPOST_DATA_DIR cannot be opened: %w", err)
	}
	var journalled int64
	err = file.Journal(func(record []byte) error {
		journalled++
		return cmp.Or(visit.CheckVersion(record), waiting.Append(record))
	})
	if err == nil {
		err = restoreTables(in, file, databaseID)
	}
	if err != nil {
		return errors.Join(err, waiting.Close(), os.RemoveAll(filepath.Join(in.JournalDir(), databaseID)))
	}
	fmt.Printf("Restored the backup of %s. %s\n", file.Manifest.TakenAt.Format(time.RFC3339), summary(file.Manifest, journalled))
	return errors.Join(finishRestore(in, waiting), waiting.Close())
}

func restoreTables(in wire.Process, file *backup.Reader, databaseID string) error {
	bar := newProgressBar(file.Manifest.Rows())
	err := backupstore.Restore(in, in.StoreOptions().Options, backupstore.Restoration{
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
		return fmt.Errorf("nothing was restored into %s: %w", in.Database(), cmp.Or(context.Cause(in), err))
	}
	return nil
}

// finishRestore does not leave the visits to a server, since on PostgreSQL none may ever use this data directory.
func finishRestore(in wire.Process, waiting *journal.Journal) error {
	options := in.StoreOptions()
	options.Restoring = true
	restored, err := store.Open(in, options)
	if err != nil {
		return fmt.Errorf("the restored database cannot be opened: %w", err)
	}
	if err := visit.NewDrainer(waiting, restored.Visits, in.Log).Drain(in); err != nil {
		in.Log.Warn("some visits stay in the journal until this data directory is served", "error", err)
	}
	tokens, shares, err := backupstore.LiveGrants(in, restored.DB)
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
