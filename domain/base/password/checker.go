package password

import (
	"cmp"
	"context"
	"net/netip"
	"time"

	"golang.org/x/sync/semaphore"

	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
)

// timeout bounds the wait while other people's guesses are hashed.
const timeout = 20 * time.Second

// Checker rate-limits wrong passwords. Right ones are not counted, so that a whole office can get in from one address.
type Checker[ID ~int64] struct {
	thing         string
	wrongByClient *limit.Limiter[guesser[ID]]
	wrongByID     *limit.Limiter[ID]
	// queues allow one guess at a time for each id. That makes the limits exact, and keeps
	// a flood of guesses at one id from delaying the visitors of the others.
	queues [64]*semaphore.Weighted
}

type guesser[ID ~int64] struct {
	id     ID
	client netip.Prefix
}

// NewChecker takes the word for the thing in messages, such as "link".
func NewChecker[ID ~int64](thing string) *Checker[ID] {
	checker := &Checker[ID]{
		thing:         thing,
		wrongByClient: limit.New[guesser[ID]]("wrong passwords", 10, time.Minute),
		wrongByID:     limit.New[ID]("wrong passwords on this "+thing, 600, time.Minute),
	}
	for i := range checker.queues {
		checker.queues[i] = semaphore.NewWeighted(1)
	}
	return checker
}

// Check returns nil for the right password.
func (c *Checker[ID]) Check(ctx context.Context, id ID, hash string, client netip.Addr, password string) error {
	if password == "" {
		return fault.New(fault.Unauthenticated, "this %s needs a password", c.thing)
	}
	who := guesser[ID]{id: id, client: limit.Client(client)}
	withinLimits := func() error { return cmp.Or(c.wrongByClient.Check(who), c.wrongByID.Check(id)) }
	if err := withinLimits(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	queue := c.queues[int(id)%len(c.queues)]
	if queue.Acquire(ctx, 1) != nil {
		return errBusy
	}
	defer queue.Release(1)
	if err := withinLimits(); err != nil {
		return err
	}
	if right, err := Matches(ctx, hash, password); right || err != nil {
		return err
	}
	_, _ = c.wrongByClient.Take(who), c.wrongByID.Take(id) // both had a use left, and the queue kept it
	return fault.New(fault.Forbidden, "that is not the password")
}
