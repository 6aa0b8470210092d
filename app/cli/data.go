package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

type dataCommands struct {
	Backup  backupCommand  `cmd:"" help:"Write all data to one file, also while the server runs."`
	Restore restoreCommand `cmd:"" help:"Fill an empty SQLite or PostgreSQL database from a backup."`
	Version versionCommand `cmd:"" help:"Print this release's version."`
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
