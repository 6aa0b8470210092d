// Package wire is the one place that connects the domain to its adapters. product.go builds the use cases,
// and serve.go runs them behind routes.go and beside tasks.go.
package wire

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"signpost/infra/config"
	"signpost/infra/store"
	"signpost/infra/store/db"
)

// Process is what every command starts from. Its context ends on SIGTERM or Ctrl-C.
type Process struct {
	context.Context
	Config *config.Config
	Log    *slog.Logger
}

// OpenStores migrates the database too.
func OpenStores(proc Process) (*store.Stores, error) {
	opened, err := store.Open(proc, proc.StoreOptions())
	if err != nil {
		return nil, fmt.Errorf("%s cannot be opened: %w", proc.Database(), err)
	}
	return opened, nil
}

// StoreOptions say where the data is.
func (proc Process) StoreOptions() store.Options {
	return store.Options{
		Options:       db.Options{DatabaseURL: proc.Config.DatabaseURL, DataDir: proc.Config.DataDir, Log: proc.Log},
		FetchPreviews: proc.Config.FetchPreviews,
	}
}

// Database names the database in an error, by the setting that chose it.
func (proc Process) Database() string {
	if proc.Config.DatabaseURL != "" {
		return "the database of SIGNPOST_DATABASE_URL"
	}
	return "the database in SIGNPOST_DATA_DIR"
}

// JournalDir holds a journal for each database that has been served.
func (proc Process) JournalDir() string {
	return filepath.Join(proc.Config.DataDir, "journal")
}

// WithDataDirLocked keeps a second server, or a restore, out of the data directory while use runs.
// The system lets go of the lock however the process ends.
func WithDataDirLocked(proc Process, use func() error) error {
	lock := flock.New(filepath.Join(proc.Config.DataDir, "serve.lock"))
	err := os.MkdirAll(proc.Config.DataDir, 0o700)
	locked := false
	if err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return fmt.Errorf("SIGNPOST_DATA_DIR cannot be used: %w", err)
	}
	if !locked {
		return fmt.Errorf("SIGNPOST_DATA_DIR %s is being served by another process; stop that, or use another directory", proc.Config.DataDir)
	}
	return errors.Join(use(), lock.Unlock())
}
