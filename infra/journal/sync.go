package journal

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"
)

// syncInterval bounds what a power cut can take.
const syncInterval = 200 * time.Millisecond

// syncLoop also deletes released segments, because on a full disk no record
// arrives whose release would free the space.
func (j *Journal) syncLoop() {
	defer close(j.stopped)
	ticker := time.NewTicker(syncInterval)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-j.stop:
			return
		case <-ticker.C:
		}
		err := errors.Join(j.sync(), j.deleteReleased())
		if err != nil && !failing {
			j.log.Error("the journal's disk is failing", "error", err)
		}
		failing = err != nil
	}
}

func (j *Journal) sync() error {
	j.mu.Lock()
	active, file, retired, dirty := *j.active(), j.file, j.retired, j.dirty
	j.retired, j.dirty = nil, false
	j.mu.Unlock()

	var err error
	for _, old := range retired {
		err = errors.Join(err, old.Sync(), old.Close())
	}
	if dirty {
		err = errors.Join(err, file.Sync())
	}
	return errors.Join(err, j.persistName(active))
}

// persistName makes the folder's entry for s, and for all before it, durable.
func (j *Journal) persistName(s segment) error {
	j.folderMu.Lock()
	defer j.folderMu.Unlock()
	if s.number <= j.durable {
		return nil
	}
	if err := syncFolder(j.folder); err != nil {
		return err
	}
	j.durable = s.number
	return nil
}

// deleteReleased keeps the active segment, from which numbering goes on.
func (j *Journal) deleteReleased() error {
	var obsolete []segment
	j.mu.Lock()
	active := *j.active()
	for _, s := range j.segments {
		if s != active && (s.size == 0 || s.end() <= j.released) {
			obsolete = append(obsolete, s)
		}
	}
	j.mu.Unlock()
	if len(obsolete) == 0 {
		return nil
	}

	if err := j.persistName(active); err != nil {
		return err
	}
	for _, s := range obsolete {
		if err := os.Remove(s.path(j.folder)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		j.mu.Lock()
		j.segments = slices.DeleteFunc(j.segments, func(other segment) bool { return other == s })
		j.mu.Unlock()
	}
	return nil
}
