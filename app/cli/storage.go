package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"signpost/infra/store"
)

func openStore(in invocation) (*store.Store, error) {
	opened, err := store.Open(in, in.storeOptions())
	if err != nil {
		return nil, fmt.Errorf("%s cannot be opened: %w", in.database(), err)
	}
	return opened, nil
}

func (in invocation) storeOptions() store.Options {
	return store.Options{DatabaseURL: in.config.DatabaseURL, DataDir: in.config.DataDir, FetchPreviews: in.config.FetchPreviews, Log: in.log}
}

// database names the database in an error, by the setting that chose it.
func (in invocation) database() string {
	if in.config.DatabaseURL != "" {
		return "the database of SIGNPOST_DATABASE_URL"
	}
	return "the database in SIGNPOST_DATA_DIR"
}

func (in invocation) journalDir() string {
	return filepath.Join(in.config.DataDir, "journal")
}

// withDataDirLocked keeps a second server, or a restore, out of the data directory while use runs.
// The system lets go of the lock however the process ends.
func withDataDirLocked(in invocation, use func() error) error {
	lock := flock.New(filepath.Join(in.config.DataDir, "serve.lock"))
	err := os.MkdirAll(in.config.DataDir, 0o700)
	locked := false
	if err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return fmt.Errorf("SIGNPOST_DATA_DIR cannot be used: %w", err)
	}
	if !locked {
		return fmt.Errorf("SIGNPOST_DATA_DIR %s is being served by another process; stop that, or use another directory", in.config.DataDir)
	}
	return errors.Join(use(), lock.Unlock())
}
