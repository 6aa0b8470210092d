package stats_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
)

// stuckStore answers no read until its context ends.
type stuckStore struct {
	stats.Store
	reading atomic.Int64
}

func (s *stuckStore) Totals(ctx context.Context, _ *stats.Query, _ []stats.Point) (stats.Totals, error) {
	s.reading.Add(1)
	defer s.reading.Add(-1)
	<-ctx.Done()
	return stats.Totals{}, ctx.Err()
}

func (s *stuckStore) Breakdown(ctx context.Context, query *stats.Query) ([]stats.Line, error) {
	_, err := s.Totals(ctx, query, nil)
	return nil, err
}

func (*stuckStore) Zone(account.WorkspaceID) *time.Location { return time.UTC }

func TestSlowReportsAreLimitedAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &stuckStore{}
		service := stats.NewService(store, nil, store)
		reader := account.Actor{Role: account.Owner, Credential: account.Credential{Scopes: account.Scopes}}
		for range 2 { // the first round must give its slots back
			start := time.Now()
			var asking sync.WaitGroup
			expectTooSlow := func(_ any, err error) {
				assert.True(t, fault.Is(err, fault.Unavailable))
				assert.ErrorContains(t, err, "shorter range")
			}
			for range 5 {
				asking.Go(func() { expectTooSlow(service.Report(t.Context(), reader, stats.Query{})) })
				asking.Go(func() { expectTooSlow(service.Breakdown(t.Context(), reader, stats.Query{By: dimension.QR})) })
			}
			synctest.Wait()
			assert.EqualValues(t, 4, store.reading.Load())
			asking.Wait()
			assert.Equal(t, 20*time.Second, time.Since(start))
		}
	})
}
