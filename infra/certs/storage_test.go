package certs

import (
	"context"
	"io/fs"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/infra/store/storetest"
)

// certmagic's own storage on disk is the reference.
func TestStorageBehavesLikeFolders(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	ours, theirs := newStorage(storetest.Open(t).Domains), &certmagic.FileStorage{Path: t.TempDir()}
	files := []string{"a/b/c", "a/b/d/e", "a/b-c", "a/b.c/d", "a/b0", "a/B/c", "a/b_", "ab/c"}
	compare := func() {
		for _, path := range append([]string{"a", "a/b", "a/b/d", "a/%", "z"}, files...) {
			require.Equal(t, theirs.Exists(ctx, path), ours.Exists(ctx, path), path)
			want, missing := theirs.Stat(ctx, path)
			got, err := ours.Stat(ctx, path)
			content, loadErr := ours.Load(ctx, path)
			if missing != nil {
				_, listErr := ours.List(ctx, path, false)
				for _, err := range []error{err, loadErr, listErr} {
					assert.ErrorIs(t, err, fs.ErrNotExist, path)
				}
				continue
			}
			require.NoError(t, err)
			require.Equal(t, want.IsTerminal, got.IsTerminal, path)
			if want.IsTerminal {
				assert.Equal(t, "\x00\xff"+path, string(content))
				assert.Equal(t, want.Size, got.Size)
			}
			for _, recursive := range []bool{false, true} {
				want, _ := theirs.List(ctx, path, recursive)
				got, err := ours.List(ctx, path, recursive)
				require.NoError(t, err)
				assert.ElementsMatch(t, want, got, path)
			}
		}
	}
	for _, storage := range []certmagic.Storage{ours, theirs} {
		for _, path := range files {
			require.NoError(t, storage.Store(ctx, path, []byte("overwritten")))
			require.NoError(t, storage.Store(ctx, path, []byte("\x00\xff"+path)))
		}
	}
	compare()
	for _, path := range []string{"a/b", "a/b0", "z"} {
		require.NoError(t, ours.Delete(ctx, path))
		require.NoError(t, theirs.Delete(ctx, path))
		compare()
	}
}

// countingStore counts the leases that were asked for.
type countingStore struct {
	Store
	asked atomic.Int64
}

func (s *countingStore) LeaseCertificateLock(ctx context.Context, name, holder string, until time.Time) (bool, error) {
	defer s.asked.Add(1)
	return s.Store.LeaseCertificateLock(ctx, name, holder, until)
}

func (s *countingStore) waitAsked(t *testing.T, times int64) {
	require.Eventually(t, func() bool { return s.asked.Load() >= times }, time.Minute, 10*time.Millisecond)
}

func TestALockWaitsForItsHolder(t *testing.T) {
	t.Parallel()
	ctx, store := t.Context(), &countingStore{Store: storetest.Open(t).Domains}
	first, second := &locks{store: store, lease: time.Hour}, &locks{store: store, lease: time.Hour}
	require.NoError(t, first.Lock(ctx, "order"))
	locked := make(chan error, 1)
	go func() { locked <- second.Lock(ctx, "order") }()
	store.waitAsked(t, 3)
	require.Empty(t, locked)
	require.NoError(t, first.Unlock(ctx, "order"))
	require.NoError(t, <-locked)
	require.NoError(t, second.Unlock(ctx, "order"))
}

func TestALockOutlivesItsLeaseButNotItsHolder(t *testing.T) {
	t.Parallel()
	ctx, store := t.Context(), &countingStore{Store: storetest.Open(t).Domains}
	lease := func(holder string, length time.Duration) bool {
		leased, err := store.Store.LeaseCertificateLock(ctx, "order", holder, time.Now().Add(length))
		require.NoError(t, err)
		return leased
	}
	require.True(t, lease("dead", -time.Second))
	require.True(t, lease("alive", time.Hour))
	require.NoError(t, store.DropCertificateLock(ctx, "order", "dead"))
	require.False(t, lease("dead", time.Hour))
	require.True(t, lease("alive", -time.Second))

	brief := &locks{store: store, lease: 30 * time.Millisecond}
	require.NoError(t, brief.Lock(ctx, "order"))
	store.waitAsked(t, 5) // only extensions ask again
	require.NoError(t, brief.Unlock(ctx, "order"))
}
