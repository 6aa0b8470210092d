package db

import (
	"context"
	"errors"
)

// Erase runs deletes whose rows must not stay readable in SQLite's free pages or log. PostgreSQL leaves that to its vacuum.
func (s *DB) Erase(ctx context.Context, deletes func() error) error {
	if s.IsPostgres() {
		return deletes()
	}
	// The setting belongs to the one connection that writes.
	if err := s.Writer(ctx).Exec("PRAGMA secure_delete = ON").Error; err != nil {
		return err
	}
	err := deletes()
	_ = s.EmptyLog(ctx) // beside a long read, the log is overwritten a little later
	return errors.Join(err, s.Writer(context.WithoutCancel(ctx)).Exec("PRAGMA secure_delete = FAST").Error)
}
