// Package backupstore reads a whole database for a backup, and fills an empty one from it.
package backupstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"gorm.io/gorm"

	"signpost/infra/backup"
	"signpost/infra/store/db"
	"signpost/infra/store/visitstore"
	"signpost/migrations"
)

// leftOut are the tables that a backup does not hold. Every other table is in it.
var leftOut = []string{
	goose.DefaultTablename, "compatibility", // the migrations fill them
	"link_texts", "link_trigrams", "search_progress", // a server builds them from links
	"search_slices", "search_edits", // the same, in a database from before migration 20
	"changes", "certificate_locks", "untrusted_proxies", "submissions", // they belong to running processes
	"import_sheets", "import_rows", // they may hold personal data, which a copy would keep for longer
	"journals", // a restored database starts with new journals
	"salts",    // a copy would outlast their destruction, and let a visitor's hash be recomputed
}

var errNoData = errors.New("it holds no Signpost data")

// Source is a database that is opened to be backed up.
type Source struct {
	store *db.DB
	// DatabaseID names the folder of the database's journal.
	DatabaseID string
}

// OpenSource neither creates nor migrates, so a backup before an upgrade is of the data as it was,
// and one that is pointed at the wrong place fails.
func OpenSource(ctx context.Context, options db.Options) (Source, error) {
	if options.DatabaseURL == "" {
		if _, err := os.Stat(filepath.Join(options.DataDir, db.SQLiteFile)); err != nil {
			return Source{}, err
		}
	}
	var databaseID string
	s, err := db.Connect(options, func(s *db.DB) error {
		if err := s.StartSessions(); err != nil {
			return err
		}
		tables, err := s.ReadSchema(s.Read(ctx))
		if err != nil {
			return err
		}
		if tables["instance"] == nil {
			return errNoData
		}
		if err := s.CheckCompatible(ctx); err != nil {
			return err
		}
		return s.Read(ctx).Raw("SELECT database_id FROM instance").Scan(&databaseID).Error
	})
	return Source{store: s, DatabaseID: databaseID}, err
}

// Close ends every connection.
func (s Source) Close() error { return s.store.Close() }

// Snapshot is the database at one moment. It keeps no writer waiting.
type Snapshot struct {
	Manifest backup.Manifest
	q        *gorm.DB
	schema   db.Schema
}

// WithSnapshot runs use on the database as it is now.
func (s Source) WithSnapshot(ctx context.Context, use func(*Snapshot) error) error {
	return s.store.Read(ctx).Transaction(func(q *gorm.DB) error {
		snapshot := &Snapshot{q: q, Manifest: backup.Manifest{TakenAt: time.Now().UTC().Truncate(time.Second)}}
		if err := snapshot.describe(s.store); err != nil {
			return err
		}
		return use(snapshot)
	}, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
}

func (s *Snapshot) describe(store *db.DB) (err error) {
	if s.Manifest.Schema, err = db.SchemaVersion(s.q); err != nil {
		return err
	}
	if s.schema, err = store.ReadSchema(s.q); err != nil {
		return err
	}
	// After a rollback, a table that this release does not know may be a later one's, and is kept.
	if s.Manifest.Schema <= migrations.Latest() {
		keepOwn(s.schema)
	}
	for _, name := range s.schema.ParentsFirst() {
		if slices.Contains(leftOut, name) {
			continue
		}
		table := backup.Table{Name: name, Columns: columnNamesOf(s.schema, name)}
		if err := s.q.Table(name).Count(&table.Rows).Error; err != nil {
			return err
		}
		if table.LastID, err = store.LastID(s.q, name); err != nil {
			return err
		}
		s.Manifest.Tables = append(s.Manifest.Tables, table)
	}
	s.Manifest.Visits, err = migrations.CountVisits(s.q.Statement.Context, s.q.Statement.ConnPool, s.Manifest.Schema)
	return err
}

// JournalPosition says up to where the snapshot counts a journal's visits.
func (s *Snapshot) JournalPosition(journalID string) (int64, error) {
	return visitstore.JournalPosition(s.q, journalID)
}

// Rows streams a table. A row is valid only during the call.
func (s *Snapshot) Rows(table backup.Table, each func(row []driver.Value) error) error {
	types, err := portableTypesOf(s.schema, table)
	if err != nil {
		return err
	}
	holders, row := make([]any, len(types)), make([]driver.Value, len(types))
	for i, portable := range types {
		holders[i] = portable.holder()
	}
	rows, err := s.q.Raw("SELECT " + strings.Join(table.Columns, ", ") + " FROM " + table.Name).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(holders...); err != nil {
			return err
		}
		for i, holder := range holders {
			if row[i], err = holder.(driver.Valuer).Value(); err != nil {
				return fmt.Errorf("column %s: %w", table.Columns[i], err)
			}
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return rows.Err()
}
