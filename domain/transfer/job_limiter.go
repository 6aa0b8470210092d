package transfer

import (
	"context"
	"sync"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// How many imports one process runs at a time.
const (
	maxRunning            = 8
	maxRunningInWorkspace = 4
)

// jobLimiter bounds the imports under way, and ends them when the process stops.
type jobLimiter struct {
	lifetime context.Context
	cancel   context.CancelCauseFunc
	jobs     sync.WaitGroup

	mutex       sync.Mutex
	taken       int
	byWorkspace map[account.WorkspaceID]int
}

func newJobLimiter() *jobLimiter {
	lifetime, cancel := context.WithCancelCause(context.Background())
	return &jobLimiter{lifetime: lifetime, cancel: cancel, byWorkspace: map[account.WorkspaceID]int{}}
}

func (l *jobLimiter) take(workspace account.WorkspaceID) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.taken >= maxRunning || l.byWorkspace[workspace] >= maxRunningInWorkspace {
		return &fault.Error{Kind: fault.RateLimited, Message: "too many imports are running; wait for one to end", RetryAfter: 10 * time.Second}
	}
	l.taken++
	l.byWorkspace[workspace]++
	return nil
}

func (l *jobLimiter) free(workspace account.WorkspaceID) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.taken--
	if l.byWorkspace[workspace]--; l.byWorkspace[workspace] == 0 {
		delete(l.byWorkspace, workspace)
	}
}
