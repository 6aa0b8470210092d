package certs

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/caddyserver/certmagic"
)

// Store holds files by paths with slashes, and locks, for all replicas.
type Store interface {
	SaveCertificateFile(ctx context.Context, path string, content []byte) error
	// CertificateFile fails with fs.ErrNotExist if there is none.
	CertificateFile(ctx context.Context, path string) (content []byte, modified time.Time, err error)
	// CertificatePaths returns the files at or under a path, and DeleteCertificateFiles deletes them.
	CertificatePaths(ctx context.Context, path string) ([]string, error)
	DeleteCertificateFiles(ctx context.Context, path string) error
	// LeaseCertificateLock takes or extends a lock, unless another holder's lease is still running.
	LeaseCertificateLock(ctx context.Context, name, holder string, until time.Time) (bool, error)
	DropCertificateLock(ctx context.Context, name, holder string) error
}

// storage is a Store as a certmagic.Storage.
type storage struct {
	*locks
	store Store
}

func newStorage(store Store) storage {
	return storage{locks: &locks{store: store, lease: lockLease}, store: store}
}

func (s storage) Store(ctx context.Context, path string, content []byte) error {
	return s.store.SaveCertificateFile(ctx, path, content)
}

func (s storage) Load(ctx context.Context, path string) ([]byte, error) {
	content, _, err := s.store.CertificateFile(ctx, path)
	return content, err
}

func (s storage) Delete(ctx context.Context, path string) error {
	return s.store.DeleteCertificateFiles(ctx, path)
}

func (s storage) Exists(ctx context.Context, path string) bool {
	paths, err := s.store.CertificatePaths(ctx, path)
	return err == nil && len(paths) > 0
}

func (s storage) Stat(ctx context.Context, path string) (certmagic.KeyInfo, error) {
	content, modified, err := s.store.CertificateFile(ctx, path)
	if errors.Is(err, fs.ErrNotExist) && s.Exists(ctx, path) {
		return certmagic.KeyInfo{Key: path}, nil // a folder
	}
	return certmagic.KeyInfo{Key: path, Modified: modified, Size: int64(len(content)), IsTerminal: true}, err
}

func (s storage) List(ctx context.Context, folder string, recursive bool) (entries []string, err error) {
	paths, err := s.store.CertificatePaths(ctx, folder)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fs.ErrNotExist
	}
	for _, path := range paths {
		entry := folder
		for _, name := range strings.Split(strings.TrimPrefix(path, folder), "/")[1:] {
			entry += "/" + name
			if entries = append(entries, entry); !recursive {
				break
			}
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries), nil
}
