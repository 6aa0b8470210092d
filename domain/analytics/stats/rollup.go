package stats

import (
	"context"
	"log/slog"
	"time"

	"signpost/domain/base/clock"
)

const (
	rollUpPause = time.Minute
	// restFactor keeps roll-ups to a tenth of a core while clicks are coming in.
	restFactor = 9
)

// RollUpStore keeps roll-ups, which make reports faster and change no figure.
type RollUpStore interface {
	// RollUp brings them up to date, and calls rest between its steps.
	RollUp(ctx context.Context, rest func()) error
}

// RollUp works until ctx ends. busy reports whether clicks are coming in.
func RollUp(ctx context.Context, store RollUpStore, busy func() bool, log *slog.Logger) {
	for ctx.Err() == nil {
		started := time.Now()
		err := store.RollUp(ctx, func() {
			if busy() {
				clock.Sleep(ctx, restFactor*time.Since(started))
			}
			started = time.Now()
		})
		if err != nil && ctx.Err() == nil {
			log.Warn("rolling up visits failed", "error", err)
		}
		clock.Sleep(ctx, rollUpPause)
	}
}
