package journal

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

const idFile = "id"

func lockFolder(folder string) (*flock.Flock, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another process is using %s: give each server its own data directory", folder)
	}
	return lock, nil
}

// loadID returns the folder's id. A folder with no segments gets a new one,
// since a position kept for the old one has lost its meaning.
func loadID(folder string, isEmpty bool) (string, error) {
	path := filepath.Join(folder, idFile)
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if len(stored) > 0 && !isEmpty {
		return string(stored), nil
	}

	id := rand.Text()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(id)
	return id, errors.Join(err, file.Sync(), file.Close(), syncFolder(folder), syncFolder(filepath.Dir(folder)))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // where a folder cannot be synced
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// WarnOfOthers logs the journals in dir that hold records for another database.
// It only advises, so what it cannot read is no reason to stop.
func WarnOfOthers(dir, databaseID string, log *slog.Logger) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name() == databaseID {
			continue
		}
		folder := filepath.Join(dir, entry.Name())
		segments, _ := listSegments(folder)
		if size := bytesAfter(segments, 0); size > 0 {
			log.Warn("the journal of another database holds records that may not be counted: "+
				"serve that database from this data directory to recover them, or delete the folder",
				"folder", folder, "bytes", size)
		}
	}
}
