// Package spool holds the files of imports on disk.
package spool

import (
	"errors"
	"fmt"
	"io"
	"os"

	"signpost/domain/base/fault"
	"signpost/domain/transfer/linkfile"
)

// Folder is where one server keeps uploads while it imports them.
type Folder string

// Reset makes the folder, without whatever a killed server left in it.
func (f Folder) Reset() error {
	if err := os.RemoveAll(string(f)); err != nil {
		return err
	}
	return os.MkdirAll(string(f), 0o700)
}

// Keep implements transfer.Spool.
func (f Folder) Keep(upload io.Reader) (linkfile.File, error) {
	created, err := os.CreateTemp(string(f), "upload-")
	if err != nil {
		return nil, noRoom(err)
	}
	kept := &file{File: created, temporary: true}
	if kept.size, err = io.Copy(created, upload); err != nil {
		if fault.As(err) == nil {
			err = noRoom(err)
		}
		return nil, errors.Join(err, kept.Close())
	}
	return kept, nil
}

func noRoom(err error) error {
	return fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "the server could not keep the file; its disk may be full"), err)
}

// Open returns a file of the user's own, which stays when it is closed.
func Open(path string) (linkfile.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &file{File: opened, size: info.Size()}, nil
}

type file struct {
	*os.File
	size      int64
	temporary bool
}

func (f *file) Size() int64 {
	return f.size
}

func (f *file) Close() error {
	err := f.File.Close()
	if f.temporary {
		err = errors.Join(err, os.Remove(f.Name()))
	}
	return err
}
