package link

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// createInLoops has callers make links one after another, on a fake clock, and returns the size of each transaction.
func createInLoops(t *testing.T, callers, links int) (sizes []int) {
	var queue createQueue
	commit := func(ctx context.Context, entries []*Entry) error {
		sizes = append(sizes, len(entries))
		time.Sleep(5 * time.Millisecond)
		return ctx.Err()
	}
	var calling sync.WaitGroup
	for caller := range callers {
		calling.Go(func() {
			for range links {
				time.Sleep(time.Duration(caller) * 50 * time.Microsecond)
				assert.NoError(t, queue.join(t.Context(), &Entry{}, commit))
			}
		})
	}
	calling.Wait()
	return sizes
}

func TestALoneCallerWaitsOnlyForItsCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		assert.Equal(t, []int{1, 1, 1}, createInLoops(t, 1, 3))
		assert.Equal(t, 15*time.Millisecond, time.Since(start))
	})
}

func TestCallersWhoArriveDuringACommitShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, []int{1, 31}, createInLoops(t, 32, 1))
	})
}
