package link

import (
	"context"
	"sync"
	"time"
)

const (
	maxGroupSize = 500
	groupTimeout = 30 * time.Second
)

// createQueue lets creates that arrive together share a transaction, since the wait for the disk
// is most of their cost. A single create is not delayed.
type createQueue struct {
	mutex    sync.Mutex
	waiting  []*group
	flushing bool
}

type group struct {
	entries []*Entry
	done    chan struct{}
	err     error
}

// join returns once insert has committed the group that holds entry.
func (q *createQueue) join(ctx context.Context, entry *Entry, insert func(context.Context, []*Entry) error) error {
	q.mutex.Lock()
	if len(q.waiting) == 0 || len(q.waiting[len(q.waiting)-1].entries) == maxGroupSize {
		q.waiting = append(q.waiting, &group{done: make(chan struct{})})
	}
	joined := q.waiting[len(q.waiting)-1]
	joined.entries = append(joined.entries, entry)

	if !q.flushing {
		q.flushing = true
		// One caller giving up must not fail the others.
		go q.flush(context.WithoutCancel(ctx), insert)
	}
	q.mutex.Unlock()

	<-joined.done
	return joined.err
}

func (q *createQueue) flush(ctx context.Context, insert func(context.Context, []*Entry) error) {
	for next := q.take(); next != nil; next = q.take() {
		limited, cancel := context.WithTimeout(ctx, groupTimeout)
		next.err = insert(limited, next.entries)
		cancel()
		close(next.done)
	}
}

func (q *createQueue) take() *group {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.waiting) == 0 {
		q.flushing = false
		return nil
	}
	next := q.waiting[0]
	q.waiting = q.waiting[1:]
	return next
}
