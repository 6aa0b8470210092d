package cli

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"

	"signpost/app/wire"
	"signpost/infra/backup"
	"signpost/infra/journal"
	"signpost/infra/store/backupstore"
)

// rowsPerProgress keeps the bar's cost small beside a row's.
const rowsPerProgress = 1000

type backupCommand struct {
	File string `arg:"" help:"The file to write. An earlier backup of that name is replaced."`
}

func (c backupCommand) Run(proc wire.Process) error {
	source, err := backupstore.OpenSource(proc, proc.StoreOptions().Options)
	if err != nil {
		return fmt.Errorf("%s cannot be backed up: %w", proc.Database(), err)
	}
	defer source.Close()
	// The view comes before the snapshot, so a visit that has left the journal is sure to be in the tables.
	view, err := journal.OpenView(proc.JournalDir(), source.DatabaseID, proc.Log)
	if err != nil {
		return fmt.Errorf("the journal in SIGNPOST_DATA_DIR cannot be read: %w", err)
	}
	defer view.Close()
	if err := source.WithSnapshot(proc, func(snapshot *backupstore.Snapshot) error { return c.save(snapshot, view) }); err != nil {
		return fmt.Errorf("no backup was written: %w", cmp.Or(context.Cause(proc), err))
	}
	return nil
}

func (c backupCommand) save(snapshot *backupstore.Snapshot, view *journal.View) error {
	position, err := snapshot.JournalPosition(view.ID())
	if err != nil {
		return err
	}
	manifest := snapshot.Manifest
	manifest.Release = release()
	bar := newProgressBar(manifest.Rows())
	var rows, journalled int64
	err = backup.Save(c.File, backup.Contents{
		Manifest: manifest,
		Journal: func(each func([]byte)) error {
			return view.Read(position, func(record []byte) {
				journalled++
				each(record)
			})
		},
		Rows: func(table backup.Table, each func([]driver.Value) error) error {
			bar.Describe(table.Name)
			return snapshot.Rows(table, func(row []driver.Value) error {
				if rows++; rows%rowsPerProgress == 0 {
					_ = bar.Set64(rows)
				}
				return each(row)
			})
		},
	})
	_ = bar.Finish()
	if err == nil {
		fmt.Printf("Backed up to %s. %s\n", c.File, summary(manifest, journalled))
	}
	return err
}

func summary(manifest backup.Manifest, journalled int64) string {
	return fmt.Sprintf("Accounts: %d, links: %d, visits: %d.", manifest.RowsOf("users"), manifest.RowsOf("links"), manifest.Visits+journalled)
}
