package backup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Save writes a file that only its owner can read. Until it is whole and on the disk it has another
// name, so a failure leaves an earlier backup of that name as it was.
func Save(path string, contents Contents) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	file, err := os.CreateTemp(folder.Name(), "."+filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(Write(file, contents), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return folder.Sync()
}

// checkReplaceable keeps a mistyped path from replacing the database, or a device.
func checkReplaceable(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; name the file to write", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(signature))))
	if err == nil && string(start) != signature[:len(start)] {
		return fmt.Errorf("%s exists and is not a backup; choose another name", path)
	}
	return err
}

// Load checks a file, and lets use read it.
func Load(path string, use func(*Reader) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file, which a backup must be, since it is read twice", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := NewReader(file, info.Size())
	if err != nil {
		return fmt.Errorf("%s cannot be restored: %w", path, err)
	}
	return use(reader)
}
