package cli

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// tasks is the list of all that runs in the background of a server.
type tasks struct {
	log  *slog.Logger
	runs []func(context.Context)
}

// add takes a task that runs until its context ends.
func (t *tasks) add(run func(context.Context)) {
	t.runs = append(t.runs, run)
}

// every takes a step that runs at the start and then after each pause. A failure is logged, and the next run tries again.
func (t *tasks) every(pause time.Duration, doing string, step func(context.Context) error) {
	t.add(func(ctx context.Context) {
		warning := rate.Sometimes{Interval: time.Minute}
		for ctx.Err() == nil {
			limited, cancel := context.WithTimeout(ctx, max(pause, 5*time.Second))
			if err := step(limited); err != nil && ctx.Err() == nil {
				warning.Do(func() { t.log.Warn(doing+" failed", "error", err) })
			}
			cancel()
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	})
}

// start returns a function that ends every task and waits for it.
func (t *tasks) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, run := range t.runs {
		running.Go(func() { run(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
