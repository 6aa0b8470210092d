// Package picture does the work on pixels: it redraws uploaded images and renders QR codes.
package picture

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"signpost/domain/base/fault"
)

const longestWait = 20 * time.Second

// Processor works on one upload and one code at a time, which bounds its memory and leaves the processors to clicks.
type Processor struct {
	uploads, codes *semaphore.Weighted
}

// NewProcessor returns an idle Processor.
func NewProcessor() *Processor {
	return &Processor{uploads: semaphore.NewWeighted(1), codes: semaphore.NewWeighted(1)}
}

func acquire(ctx context.Context, slots *semaphore.Weighted) error {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if slots.Acquire(ctx, 1) != nil {
		return fault.New(fault.Unavailable, "the server is busy with other images; try again shortly")
	}
	return nil
}
