package wire

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"signpost/domain/base/clock"
)

// Schedule runs tasks in the background.
type Schedule struct {
	Log  *slog.Logger
	runs []func(context.Context)
}

// add takes a task that runs until its context ends.
func (s *Schedule) add(run func(context.Context)) {
	s.runs = append(s.runs, run)
}

// Every takes a step that runs at the start and then after each pause. A failure is logged, and the next run tries again.
// The step has a time limit, so that a dead connection cannot end the task for good.
func (s *Schedule) Every(pause time.Duration, doing string, step func(context.Context) error) {
	s.everyWithoutLimit(pause, doing, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, max(pause, time.Minute))
		defer cancel()
		return step(ctx)
	})
}

// everyWithoutLimit is Every for a step that may have millions of rows to get through.
func (s *Schedule) everyWithoutLimit(pause time.Duration, doing string, step func(context.Context) error) {
	s.add(func(ctx context.Context) {
		warning := rate.Sometimes{Interval: time.Minute}
		for ctx.Err() == nil {
			if err := step(ctx); err != nil && ctx.Err() == nil {
				warning.Do(func() { s.Log.Warn(doing+" failed", "error", err) })
			}
			clock.Sleep(ctx, pause)
		}
	})
}

// Start returns a function that ends every task and waits for it.
func (s *Schedule) Start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, run := range s.runs {
		running.Go(func() { run(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
