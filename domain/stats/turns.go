package stats

import (
	"context"
	"errors"
	"time"

	"signpost/domain/fault"
)

// A shared report needs no account, so anyone may ask for any number of slow ones.
const (
	// concurrentReads leaves the store's other connections to the API, the dashboard and webhooks.
	concurrentReads = 4
	readTimeout     = 20 * time.Second
)

var errTooSlow = fault.New(fault.Unavailable, "the report took more than %v; choose a shorter range, or try again shortly", readTimeout)

// inTurn runs a read whose cost grows with the range that was asked for. The wait for a turn is part of its time.
func (s *Service) inTurn(ctx context.Context, read func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
		err = read(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errTooSlow
	}
	return err
}
