package db

import (
	"context"
	"errors"
	"fmt"

	"github.com/pressly/goose/v3"
	"gorm.io/gorm"

	"signpost/migrations"
)

// migrateUp runs the migrations up to a version while it holds a lock.
func migrateUp(ctx context.Context, target migrations.Target, version int64, lock func() (unlock func() error, err error)) (err error) {
	provider, err := migrations.NewProvider(target)
	if err != nil {
		return err
	}
	unlock, err := lock()
	if err != nil {
		return fmt.Errorf("waiting for another process's migration: %w", err)
	}
	defer func() { err = errors.Join(err, unlock()) }()
	_, err = provider.UpTo(ctx, version)
	return err
}

// SchemaVersion returns the number of the last migration that the database has had.
func SchemaVersion(db *gorm.DB) (version int64, err error) {
	err = db.Raw("SELECT COALESCE(MAX(version_id), 0) FROM " + goose.DefaultTablename).Scan(&version).Error
	return version, err
}

// CheckCompatible refuses a database that a later release has marked as beyond this one.
func (s *DB) CheckCompatible(ctx context.Context) error {
	var needs int64
	if err := s.Read(ctx).Raw("SELECT needs FROM compatibility").Scan(&needs).Error; err != nil {
		return err
	}
	if latest := migrations.Latest(); needs > latest {
		return fmt.Errorf("it is too new for this release: it needs schema %d, and this release knows up to %d; "+
			"run the later release, or restore a backup from before the upgrade", needs, latest)
	}
	return nil
}
