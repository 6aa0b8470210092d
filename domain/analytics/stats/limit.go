package stats

import (
	"context"
	"errors"
	"time"

	"signpost/domain/base/fault"
)

// A shared report needs no account, so anyone may ask for any number of slow ones.
const (
	// concurrentReads leaves the store's other connections to the API, the dashboard and webhooks.
	concurrentReads = 4
	readTimeout     = 20 * time.Second
)

var errTooSlow = fault.New(fault.Unavailable, "the report took more than %v; choose a shorter range, or try again shortly", readTimeout)

// withReader runs a read whose cost grows with the range that was asked for. The wait for a free reader is part of its time.
func (s *Service) withReader(ctx context.Context, read func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	err := s.readers.Acquire(ctx, 1)
	if err == nil {
		defer s.readers.Release(1)
		err = read(ctx)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errTooSlow
	}
	return err
}
