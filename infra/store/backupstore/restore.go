package backupstore

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/pressly/goose/v3"

	"signpost/infra/backup"
	"signpost/infra/store/db"
	"signpost/migrations"
)

var errNotEmpty = errors.New("it is not empty; restore into a new database, or a new data directory")

// Restoration is a backup on its way into a database.
type Restoration struct {
	Manifest backup.Manifest
	// Rows is backup.Reader.Rows.
	Rows func(each func(table backup.Table, rows [][]driver.Value) error) error
	// DatabaseID must be new: the journals of the database that was backed up may hold visits
	// that the backup has too, and visits of links that it lacks.
	DatabaseID string
}

// CheckRestorable refuses the backup of a schema that this release does not know.
func CheckRestorable(manifest backup.Manifest) error {
	if latest := migrations.Latest(); manifest.Schema > latest {
		return fmt.Errorf("it is from a later release (%s, schema %d), and this one knows schemas up to %d; restore it with a later release",
			manifest.Release, manifest.Schema, latest)
	}
	return nil
}

// Restore fills an empty database, and leaves it empty if it fails. The rows go into the schema that they came
// from, in one transaction, and are then migrated as they would have been by an upgrade.
func Restore(ctx context.Context, options db.Options, from Restoration) error {
	options.NoIdleTimeout = true // the backup may come down a slow pipe
	s, err := db.Connect(options, func(s *db.DB) error {
		return db.InOrder(
			func() error { return s.Migrate(ctx, 1) }, // so that there are tables to lock and look into
			s.StartSessions,
			func() error { return s.Write(ctx, dropEmptySchema) },
			func() error { return s.Migrate(ctx, from.Manifest.Schema) },
			func() error { return s.Write(ctx, func(t *db.Tx) error { return fill(t, from) }) },
			func() error { return upgradeRestored(ctx, s) },
		)
	})
	if err != nil {
		return err
	}
	return s.Close()
}

// dropEmptySchema clears what a server that was started once leaves behind, which may be newer than the backup.
func dropEmptySchema(t *db.Tx) error {
	if err := claimEmpty(t); err != nil {
		return err
	}
	version, err := db.SchemaVersion(t.DB)
	if err != nil {
		return err
	}
	if version > migrations.Latest() {
		return errors.New("a later release has set it up; restore with that release, or into a new database")
	}
	return dropSchema(t)
}

// claimEmpty first takes every counter's row, so that of two restores the second sees what the first has stored.
func claimEmpty(t *db.Tx) error {
	if err := t.Exec("UPDATE counters SET value = value").Error; err != nil {
		return err
	}
	var used bool
	err := t.Raw("SELECT EXISTS (SELECT 1 FROM users) OR EXISTS (SELECT 1 FROM workspaces) OR EXISTS (SELECT 1 FROM links)").Scan(&used).Error
	if used {
		return errNotEmpty
	}
	return err
}

func ownSchema(t *db.Tx) (db.Schema, error) {
	tables, err := t.Conn.ReadSchema(t.DB)
	keepOwn(tables)
	return tables, err
}

func dropSchema(t *db.Tx) error {
	tables, err := ownSchema(t)
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(tables.ParentsFirst()) {
		if err := t.Exec("DROP TABLE " + name).Error; err != nil {
			return err
		}
	}
	return t.Exec("DROP TABLE " + goose.DefaultTablename).Error
}

func fill(t *db.Tx, from Restoration) error {
	tables, err := ownSchema(t)
	if err != nil {
		return err
	}
	return db.InOrder(
		func() error { return claimEmpty(t) },
		func() error { return deleteFirstRows(t, tables, from.Manifest) },
		func() error {
			return from.Rows(func(table backup.Table, rows [][]driver.Value) error { return insertRestored(t, tables, table, rows) })
		},
		func() error { return t.Exec("UPDATE instance SET database_id = ?", from.DatabaseID).Error },
		func() error { return resumeTables(t, from.Manifest) },
		func() error { return markRestored(t) },
	)
}

// deleteFirstRows removes what the migrations put into the backup's tables.
func deleteFirstRows(t *db.Tx, tables db.Schema, manifest backup.Manifest) error {
	for _, table := range slices.Backward(manifest.Tables) {
		if _, err := portableTypesOf(tables, table); err != nil {
			return err
		}
		if err := t.Exec("DELETE FROM " + table.Name).Error; err != nil {
			return err
		}
	}
	return nil
}

func insertRestored(t *db.Tx, tables db.Schema, table backup.Table, rows [][]driver.Value) error {
	types, err := portableTypesOf(tables, table)
	if err != nil {
		return err
	}
	batch := db.Into(table.Name, len(rows))
	for i, name := range table.Columns {
		types[i].addColumn(batch, name, func(row int) driver.Value { return rows[row][i] })
	}
	if err := t.InsertRows(batch); err != nil {
		return fmt.Errorf("table %s: %w", table.Name, err)
	}
	return nil
}

func resumeTables(t *db.Tx, manifest backup.Manifest) error {
	for _, table := range manifest.Tables {
		if err := t.Resume(table.Name, table.LastID); err != nil {
			return err
		}
	}
	return nil
}

func upgradeRestored(ctx context.Context, s *db.DB) error {
	if err := s.Migrate(ctx, migrations.Latest()); err != nil {
		return errors.Join(err, s.Write(context.WithoutCancel(ctx), dropSchema))
	}
	return nil
}
