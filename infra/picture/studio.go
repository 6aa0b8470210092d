// Package picture does the work on pixels: it redraws uploaded images and paints QR codes.
package picture

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"signpost/domain/base/fault"
)

const longestWait = 20 * time.Second

// Studio works on one upload and one code at a time, which bounds its memory and leaves the processors to clicks.
type Studio struct {
	uploads, codes *semaphore.Weighted
}

// NewStudio returns an idle studio.
func NewStudio() *Studio {
	return &Studio{uploads: semaphore.NewWeighted(1), codes: semaphore.NewWeighted(1)}
}

func acquire(ctx context.Context, turns *semaphore.Weighted) error {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if turns.Acquire(ctx, 1) != nil {
		return fault.New(fault.Unavailable, "the server is busy with other images; try again shortly")
	}
	return nil
}
