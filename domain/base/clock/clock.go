// Package clock tells the time as the store keeps it, and waits.
package clock

import (
	"context"
	"time"
)

// Now is cut to what the store keeps, so that a thing reads back as it was first answered.
func Now() time.Time {
	return time.Now().UTC().Truncate(time.Millisecond)
}

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
