package stats

import (
	"context"
	"log/slog"
	"time"

	"signpost/domain/base/clock"
)

// rollUpPause lets visits gather, since each step rewrites the rows of the current hour, day and week.
const rollUpPause = time.Minute

// RollUpStore adds stored visits to the roll-ups, which make reports faster and change no figure.
type RollUpStore interface {
	// RollUp takes one step, and reports whether enough visits are left for another.
	RollUp(ctx context.Context) (more bool, err error)
}

// RollUp works until ctx ends. While busy reports that clicks are coming in, it takes at most a quarter of a core.
func RollUp(ctx context.Context, store RollUpStore, busy func() bool, log *slog.Logger) {
	for ctx.Err() == nil {
		started := time.Now()
		more, err := store.RollUp(ctx)
		if err != nil && ctx.Err() == nil {
			log.Warn("rolling up visits failed", "error", err)
		}
		switch {
		case !more:
			clock.Sleep(ctx, rollUpPause)
		case busy():
			clock.Sleep(ctx, 3*time.Since(started))
		}
	}
}
