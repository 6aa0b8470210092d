package click

import (
	"cmp"
	"context"
	"net/netip"
	"time"

	"golang.org/x/sync/semaphore"

	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
	"signpost/domain/link"
)

// passwordTimeout bounds the wait behind other people's guesses.
const passwordTimeout = 20 * time.Second

// passwordChecker limits wrong guesses at links' passwords. Right ones are free, so that a whole office gets in.
type passwordChecker struct {
	wrongByClient *limit.Limiter[guesser]
	wrongByLink   *limit.Limiter[link.ID]
	// queues give a link one guess at a time. That makes the limits exact, and keeps
	// a flood of guesses at one link from standing in line before every other link's visitors.
	queues [64]*semaphore.Weighted
}

type guesser struct {
	link   link.ID
	client netip.Prefix
}

func newPasswordChecker() *passwordChecker {
	checker := &passwordChecker{
		wrongByClient: limit.New[guesser]("wrong passwords", 10, time.Minute),
		wrongByLink:   limit.New[link.ID]("wrong passwords on this link", 600, time.Minute),
	}
	for i := range checker.queues {
		checker.queues[i] = semaphore.NewWeighted(1)
	}
	return checker
}

func (p *passwordChecker) check(ctx context.Context, l *link.Link, client netip.Addr, password string) error {
	if password == "" {
		return fault.New(fault.Unauthenticated, "this link needs a password")
	}
	who := guesser{link: l.ID, client: limit.Client(client)}
	withinLimits := func() error { return cmp.Or(p.wrongByClient.Check(who), p.wrongByLink.Check(l.ID)) }
	if err := withinLimits(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, passwordTimeout)
	defer cancel()
	queue := p.queues[int(l.ID)%len(p.queues)]
	if queue.Acquire(ctx, 1) != nil {
		return link.ErrHashingBusy
	}
	defer queue.Release(1)
	if err := withinLimits(); err != nil {
		return err
	}
	if right, err := l.OpensWith(ctx, password); right || err != nil {
		return err
	}
	_, _ = p.wrongByClient.Take(who), p.wrongByLink.Take(l.ID) // both had a use left, and the queue kept it
	return fault.New(fault.Forbidden, "that is not the password")
}
