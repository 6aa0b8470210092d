package journal

import (
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
)

// View is a journal as it was at one moment, seen from outside the process that owns it.
// It holds the segments open, so they stay readable when that process deletes them.
type View struct {
	id       string
	segments []segment
	files    []*os.File
	reader   reader
}

// OpenView changes nothing on the disk. Where dir holds no journal for the database, the view is empty.
func OpenView(dir, databaseID string, log *slog.Logger) (*View, error) {
	v := &View{reader: newReader(log)}
	if err := v.open(filepath.Join(dir, databaseID)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, v.Close())
	}
	return v, nil
}

func (v *View) open(folder string) error {
	segments, err := listSegments(folder)
	if err != nil {
		return err
	}
	for _, s := range segments {
		file, err := os.Open(s.path(folder))
		if errors.Is(err, fs.ErrNotExist) {
			continue // it was released, so the database has it
		}
		if err != nil {
			return err
		}
		v.segments, v.files = append(v.segments, s), append(v.files, file)
	}
	id, err := os.ReadFile(filepath.Join(folder, idFile))
	v.id = string(id)
	return err
}

// ID is that of the journal.
func (v *View) ID() string { return v.id }

// Read calls each with every record after a position. A record is valid only during the call.
func (v *View) Read(from int64, each func(record []byte)) error {
	for i, s := range v.segments {
		if s.end() <= from {
			continue
		}
		c := cursor{segment: s, path: v.files[i].Name(), offset: max(0, from-s.start()), wanted: math.MaxInt}
		if err := v.reader.readFile(v.files[i], &c, each); err != nil {
			return err
		}
	}
	return nil
}

// Close lets go of the segments.
func (v *View) Close() (err error) {
	for _, file := range v.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
