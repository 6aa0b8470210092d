package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/pressly/goose/v3"

	"signpost/infra/backup"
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
func Restore(ctx context.Context, options Options, from Restoration) error {
	options.patient = true // the backup may come down a slow pipe
	s, err := open(options, func(s *Store) error {
		return inOrder(
			func() error { return s.migrate(ctx, 1) }, // so that there are tables to lock and look into
			s.startSessions,
			func() error { return s.write(ctx, (*tx).dropEmptySchema) },
			func() error { return s.migrate(ctx, from.Manifest.Schema) },
			func() error { return s.write(ctx, func(t *tx) error { return t.fill(from) }) },
			func() error { return s.upgradeRestored(ctx) },
		)
	})
	if err != nil {
		return err
	}
	return s.Close()
}

// dropEmptySchema clears what a server that was started once leaves behind, which may be newer than the backup.
func (t *tx) dropEmptySchema() error {
	if err := t.claimEmpty(); err != nil {
		return err
	}
	version, err := schemaVersion(t.DB)
	if err != nil {
		return err
	}
	if version > migrations.Latest() {
		return errors.New("a later release has set it up; restore with that release, or into a new database")
	}
	return t.dropSchema()
}

// claimEmpty first takes every counter's row, so that of two restores the second sees what the first has stored.
func (t *tx) claimEmpty() error {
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

func (t *tx) ownSchema() (schema, error) {
	tables, err := t.store.readSchema(t.DB)
	tables.keepOwn()
	return tables, err
}

func (t *tx) dropSchema() error {
	tables, err := t.ownSchema()
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(tables.parentsFirst()) {
		if err := t.Exec("DROP TABLE " + name).Error; err != nil {
			return err
		}
	}
	return t.Exec("DROP TABLE " + goose.DefaultTablename).Error
}

func (t *tx) fill(from Restoration) error {
	tables, err := t.ownSchema()
	if err != nil {
		return err
	}
	return inOrder(
		t.claimEmpty,
		func() error { return t.deleteFirstRows(tables, from.Manifest) },
		func() error {
			return from.Rows(func(table backup.Table, rows [][]driver.Value) error { return t.insertRestored(tables, table, rows) })
		},
		func() error { return t.Exec("UPDATE instance SET database_id = ?", from.DatabaseID).Error },
		func() error { return t.resumeTables(from.Manifest) },
		t.markRestored,
	)
}

// deleteFirstRows removes what the migrations put into the backup's tables.
func (t *tx) deleteFirstRows(tables schema, manifest backup.Manifest) error {
	for _, table := range slices.Backward(manifest.Tables) {
		if _, err := tables.portableTypes(table); err != nil {
			return err
		}
		if err := t.Exec("DELETE FROM " + table.Name).Error; err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) insertRestored(tables schema, table backup.Table, rows [][]driver.Value) error {
	types, err := tables.portableTypes(table)
	if err != nil {
		return err
	}
	batch := into(table.Name, len(rows))
	for i, name := range table.Columns {
		batch.columns = append(batch.columns, types[i].column(name, func(row int) driver.Value { return rows[row][i] }))
	}
	if err := t.insert(batch); err != nil {
		return fmt.Errorf("table %s: %w", table.Name, err)
	}
	return nil
}

func (t *tx) resumeTables(manifest backup.Manifest) error {
	for _, table := range manifest.Tables {
		if err := t.store.dialect.resume(t.DB, table.Name, table.LastID); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) upgradeRestored(ctx context.Context) error {
	err := s.migrate(ctx, migrations.Latest())
	if err != nil {
		return errors.Join(err, s.write(context.WithoutCancel(ctx), (*tx).dropSchema))
	}
	return nil
}
