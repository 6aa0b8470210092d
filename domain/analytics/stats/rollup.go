package stats

import (
	"context"
	"log/slog"
	"time"

	"signpost/domain/base/clock"
)

const (
	rollUpPause = 10 * time.Second
	// restFactor keeps roll-ups to a tenth of a core while clicks are coming in.
	restFactor = 9
	// busyBacklogBytes is about a thousand visits, which only wait in the journal when thousands arrive in a second.
	busyBacklogBytes = 256 << 10
)

// RollUpStore keeps roll-ups, which make reports faster and change no figure. The one exception lasts until the next
// roll-up: a click that was rolled up, and that a replica's old journal then shows to be a mail scanner's.
type RollUpStore interface {
	// RollUp brings them up to date, and calls rest between its steps.
	RollUp(ctx context.Context, rest func()) error
}

// RollUp works until ctx ends, and leaves the machine to the clicks at a peak.
// backlog returns the bytes of visits that are waiting to be stored.
func RollUp(ctx context.Context, store RollUpStore, backlog func() int64, log *slog.Logger) {
	var started time.Time
	waitUntilQuiet := func() {
		for backlog() > busyBacklogBytes && clock.Sleep(ctx, time.Second) {
			continue
		}
		started = time.Now()
	}
	for ctx.Err() == nil {
		waitUntilQuiet()
		err := store.RollUp(ctx, func() {
			if backlog() > 0 {
				clock.Sleep(ctx, restFactor*time.Since(started))
			}
			waitUntilQuiet()
		})
		if err != nil && ctx.Err() == nil {
			log.Warn("rolling up visits failed", "error", err)
		}
		clock.Sleep(ctx, rollUpPause)
	}
}
