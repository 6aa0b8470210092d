// Package limit holds rate limits. They live in memory only, since their keys include clients' addresses.
package limit

import (
	"math"
	"net/netip"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"signpost/domain/base/fault"
)

const maxTrackedKeys = 100_000

// Limiter gives each key a token bucket of its own. A nil Limiter allows everything.
type Limiter[Key comparable] struct {
	what    string
	burst   int
	refill  rate.Limit
	buckets *otter.Cache[Key, *rate.Limiter]
}

// New allows each key count uses in a period, all at once if it likes. what names the uses in the refusal.
// A count of 0 means no limit.
func New[Key comparable](what string, count int, period time.Duration) *Limiter[Key] {
	if count == 0 {
		return nil
	}
	return &Limiter[Key]{
		what:   what,
		burst:  count,
		refill: rate.Limit(float64(count) / period.Seconds()),
		buckets: otter.Must(&otter.Options[Key, *rate.Limiter]{
			MaximumSize: maxTrackedKeys,
			// A bucket left alone for a period is full again, the same as a new one.
			ExpiryCalculator: otter.ExpiryAccessing[Key, *rate.Limiter](period),
		}),
	}
}

// Unless returns no limit for a caller who is exempt.
func (l *Limiter[Key]) Unless(exempt bool) *Limiter[Key] {
	if exempt {
		return nil
	}
	return l
}

// Take spends one use, or returns a RateLimited fault that says how long to wait.
func (l *Limiter[Key]) Take(key Key) error {
	return l.ask(key, (*rate.Limiter).Allow)
}

// Check is Take without the spending, for a limit on uses that turn out to fail.
func (l *Limiter[Key]) Check(key Key) error {
	return l.ask(key, func(bucket *rate.Limiter) bool { return bucket.Tokens() >= 1 })
}

// Refund gives back a use that Take spent on something which then did not happen.
func (l *Limiter[Key]) Refund(key Key) {
	if l == nil {
		return
	}
	if bucket, ok := l.buckets.GetIfPresent(key); ok {
		bucket.AllowN(time.Now(), -1)
	}
}

func (l *Limiter[Key]) ask(key Key, allow func(*rate.Limiter) bool) error {
	if l == nil {
		return nil
	}
	bucket, _ := l.buckets.ComputeIfAbsent(key, func() (*rate.Limiter, bool) {
		return rate.NewLimiter(l.refill, l.burst), false
	})
	if allow(bucket) {
		return nil
	}
	wait := time.Duration(max(1, math.Ceil((1-bucket.Tokens())/float64(l.refill)))) * time.Second
	refusal := fault.New(fault.RateLimited, "too many %s; try again in %s", l.what, wait)
	refusal.RetryAfter = wait
	return refusal
}

// Client returns the key of a client's address. An IPv6 subscriber holds a whole /64, which counts as one.
func Client(address netip.Addr) netip.Prefix {
	bits := 64
	if address.Is4() {
		bits = 32
	}
	return netip.PrefixFrom(address, bits).Masked()
}
