package certs

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"signpost/domain/base/clock"
)

const (
	// lockLease is how long a dead replica's order waits for another replica.
	lockLease = 30 * time.Second
	// A host that fails keeps its lock for days, so those who wait ask less and less often.
	shortestLockWait, longestLockWait = 100 * time.Millisecond, 10 * time.Second
	unlockTimeout                     = 5 * time.Second
)

// locks is a certmagic.Locker whose locks are leases, extended for as long as they are held.
type locks struct {
	store Store
	lease time.Duration
	held  sync.Map // from a name to its heldLock
}

type heldLock struct {
	holder        string
	stopExtending func()
}

func (l *locks) Lock(ctx context.Context, name string) error {
	holder := rand.Text()
	for wait := shortestLockWait; ; wait = min(wait*5/4, longestLockWait) {
		leased, err := l.store.LeaseCertificateLock(ctx, name, holder, time.Now().Add(l.lease))
		if err != nil {
			return err
		}
		if leased {
			l.held.Store(name, heldLock{holder: holder, stopExtending: l.extend(name, holder)})
			return nil
		}
		if !clock.Sleep(ctx, wait) {
			return ctx.Err()
		}
	}
}

func (l *locks) Unlock(ctx context.Context, name string) error {
	found, ok := l.held.LoadAndDelete(name)
	if !ok {
		return nil
	}
	held := found.(heldLock)
	held.stopExtending()
	ctx, cancel := context.WithTimeout(ctx, unlockTimeout)
	defer cancel()
	return l.store.DropCertificateLock(ctx, name, held.holder)
}

func (l *locks) extend(name, holder string) (stop func()) {
	return background(context.Background(), func(ctx context.Context) {
		for clock.Sleep(ctx, l.lease/3) {
			// At worst the lease lapses, and two replicas order the same certificate.
			_, _ = l.store.LeaseCertificateLock(ctx, name, holder, time.Now().Add(l.lease))
		}
	})
}

// background starts run, and returns a function that ends its context and waits for it.
func background(ctx context.Context, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
