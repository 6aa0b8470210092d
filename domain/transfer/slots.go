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

// slots bounds the imports under way, and ends them when the process stops.
type slots struct {
	lifetime context.Context
	cancel   context.CancelCauseFunc
	jobs     sync.WaitGroup

	mutex       sync.Mutex
	taken       int
	byWorkspace map[account.WorkspaceID]int
}

func newSlots() *slots {
	lifetime, cancel := context.WithCancelCause(context.Background())
	return &slots{lifetime: lifetime, cancel: cancel, byWorkspace: map[account.WorkspaceID]int{}}
}

func (s *slots) take(workspace account.WorkspaceID) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.taken >= maxRunning || s.byWorkspace[workspace] >= maxRunningInWorkspace {
		return &fault.Error{Kind: fault.RateLimited, Message: "too many imports are running; wait for one to end", RetryAfter: 10 * time.Second}
	}
	s.taken++
	s.byWorkspace[workspace]++
	return nil
}

func (s *slots) free(workspace account.WorkspaceID) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.taken--
	if s.byWorkspace[workspace]--; s.byWorkspace[workspace] == 0 {
		delete(s.byWorkspace, workspace)
	}
}

func (s *slots) stop() {
	s.cancel(errCutOff)
	s.jobs.Wait()
}
