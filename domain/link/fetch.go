package link

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"signpost/domain/base/clock"
	"signpost/domain/base/weburl"
	"signpost/domain/link/preview"
)

const (
	concurrentFetches = 4
	// fetchLease outlasts any fetch. After it a fetch that died with its process, or failed, is due again.
	fetchLease    = 20 * time.Second
	fetchAttempts = 3
	fetchIdlePoll = 250 * time.Millisecond
)

// Fetch is a link that waits for its destination's tags.
type Fetch struct {
	LinkID ID
	URL    string
	// Attempt counts from 1.
	Attempt int
}

// FetchStore is the queue of fetches.
type FetchStore interface {
	// ClaimFetch returns a fetch that is due, or nil, and keeps it from others for lease times its attempt.
	ClaimFetch(ctx context.Context, lease time.Duration) (*Fetch, error)
	// ReturnFetch makes a claimed fetch due again at once.
	ReturnFetch(ctx context.Context, fetch Fetch) error
	// FinishFetch stores the head, unless the link has another URL by now.
	FinishFetch(ctx context.Context, fetch Fetch, head string) error
}

// HeadFetcher returns the sanitised head of a web page.
type HeadFetcher interface {
	FetchHead(ctx context.Context, url string) (string, error)
}

// WantsFetch reports whether the link should show its destination's own preview.
func (l *Link) WantsFetch() bool {
	return l.Preview == preview.Preview{} && weburl.IsWeb(l.URL) && !l.Guarded() && l.Pattern() == nil
}

// FetchPreviews processes the queue of fetches until ctx ends.
func FetchPreviews(ctx context.Context, store FetchStore, fetcher HeadFetcher, log *slog.Logger) {
	var running errgroup.Group
	running.SetLimit(concurrentFetches)
	for ctx.Err() == nil {
		fetch, err := store.ClaimFetch(ctx, fetchLease)
		if err != nil || fetch == nil {
			// The drainer already logs an unreachable database.
			clock.Sleep(ctx, fetchIdlePoll)
			continue
		}
		running.Go(func() error {
			if err := runFetch(ctx, store, fetcher, *fetch); err != nil {
				log.Debug("preview not fetched", "link", fetch.LinkID, "attempt", fetch.Attempt, "error", err)
			}
			return nil
		})
	}
	_ = running.Wait() // every fetch returns nil
}

func runFetch(ctx context.Context, store FetchStore, fetcher HeadFetcher, fetch Fetch) error {
	head, err := fetcher.FetchHead(ctx, fetch.URL)
	switch {
	case ctx.Err() != nil:
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		return store.ReturnFetch(cleanup, fetch)
	case err != nil && fetch.Attempt < fetchAttempts:
		return err
	}
	return store.FinishFetch(ctx, fetch, head)
}
