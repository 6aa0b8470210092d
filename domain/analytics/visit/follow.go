package visit

import (
	"context"
	"iter"
	"sync"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
)

const (
	// MaxFeeds bounds the feeds that one workspace has open on one server.
	MaxFeeds = 100

	followPause = 250 * time.Millisecond
	followPage  = 500
	// heartbeat keeps proxies from closing a quiet feed, and shows when its reader has gone.
	heartbeat = 10 * time.Second
)

// Follower hands out visits as they are stored.
type Follower struct {
	visits *Service
	mutex  sync.Mutex
	feeds  map[account.WorkspaceID]int
}

// NewFollower returns a follower of all replicas' visits.
func NewFollower(visits *Service) *Follower {
	return &Follower{visits: visits, feeds: map[account.WorkspaceID]int{}}
}

// Feed is one reader's place among the visits.
type Feed struct {
	follower  *Follower
	workspace account.WorkspaceID
	filter    Filter
}

// Open starts a feed after a visit, or with nil after the newest. The caller must close it.
func (f *Follower) Open(ctx context.Context, actor account.Actor, filter Filter, after *ID) (feed *Feed, err error) {
	if err := f.visits.check(ctx, actor, &filter); err != nil {
		return nil, err
	}
	filter.Limit = followPage
	if after != nil {
		filter.After = *after
	} else if filter.After, err = f.visits.Last(ctx, actor); err != nil {
		return nil, err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.feeds[actor.WorkspaceID] >= MaxFeeds {
		return nil, fault.New(fault.RateLimited, "a workspace may have %d streams open", MaxFeeds)
	}
	f.feeds[actor.WorkspaceID]++
	return &Feed{follower: f, workspace: actor.WorkspaceID, filter: filter}, nil
}

// Close makes room for another feed.
func (f *Feed) Close() {
	f.follower.mutex.Lock()
	defer f.follower.mutex.Unlock()
	if f.follower.feeds[f.workspace]--; f.follower.feeds[f.workspace] == 0 {
		delete(f.follower.feeds, f.workspace)
	}
}

// Cursor returns where a feed that is to follow on this one must start.
func (f *Feed) Cursor() ID {
	return f.filter.After
}

// Pages yields new visits, oldest first, and an empty page at the start and as a heartbeat.
// It calls identify before each read, and ends without an error when ctx does or the reader has lost access.
func (f *Feed) Pages(ctx context.Context, identify func(context.Context) (account.Actor, error)) iter.Seq2[[]Visit, error] {
	return func(yield func([]Visit, error) bool) {
		var yielded time.Time
		for {
			page, err := f.next(ctx, identify)
			if ctx.Err() != nil || fault.Is(err, fault.Unauthenticated) || fault.Is(err, fault.Forbidden) {
				return
			}
			if err != nil || len(page) > 0 || time.Since(yielded) >= heartbeat {
				if yielded = time.Now(); !yield(page, err) || err != nil {
					return
				}
			}
			if len(page) < followPage {
				clock.Sleep(ctx, followPause)
			}
		}
	}
}

func (f *Feed) next(ctx context.Context, identify func(context.Context) (account.Actor, error)) ([]Visit, error) {
	actor, err := identify(ctx)
	if err != nil {
		return nil, err
	}
	if actor.WorkspaceID != f.workspace {
		return nil, fault.New(fault.Forbidden, "the reader has left the workspace")
	}
	last, err := f.follower.visits.Last(ctx, actor)
	if err != nil || last <= f.filter.After {
		return nil, err
	}
	page, err := f.follower.visits.page(ctx, f.workspace, f.filter)
	if err != nil {
		return nil, err
	}
	if len(page) > 0 {
		f.filter.After = page[len(page)-1].ID
	}
	if len(page) < followPage {
		// The visits that the filter passed over need not be read again.
		f.filter.After = max(f.filter.After, last)
	}
	return page, nil
}
