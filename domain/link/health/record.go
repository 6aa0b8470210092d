package health

import (
	"math/rand/v2"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/link"
	"signpost/domain/webhook"
)

const (
	// failuresToBreak keeps a site's short outage from raising an alarm.
	failuresToBreak = 3
	checkInterval   = 24 * time.Hour
	// RetryInterval follows a failed check, and comes before the first check of a new or edited link.
	RetryInterval = time.Hour
)

// Record is what is known of a link's destinations.
type Record struct {
	link.Health
	// Failures counts the failed checks in a row.
	Failures int
	// BrokenAt is set from when a link breaks until a check finds it working, even if its state is unknown between.
	BrokenAt time.Time
	DueAt    time.Time
}

// EventSince returns the webhook event for the change from an earlier record, or "".
func (r Record) EventSince(before Record) webhook.EventType {
	switch {
	case r.BrokenAt.Equal(before.BrokenAt):
		return ""
	case r.BrokenAt.IsZero():
		return webhook.LinkRecovered
	}
	return webhook.LinkBroken
}

// after returns the record that follows a check.
func (r Record) after(found finding) Record {
	now := clock.Now()
	next := Record{
		Health:   link.Health{State: link.HealthUnknown, URL: found.url, Reason: found.Reason, CheckedAt: now},
		BrokenAt: r.BrokenAt,
		// The jitter spreads out links that were made together.
		DueAt: now.Add(checkInterval - rand.N(time.Hour)),
	}
	switch found.Outcome {
	case Alive:
		next.State, next.BrokenAt = link.Healthy, time.Time{}
	case Dead:
		// An edit clears CheckedAt. A broken link whose new destination is dead too breaks anew, so that someone hears of it.
		if r.CheckedAt.IsZero() && !r.BrokenAt.IsZero() {
			r.Failures, next.BrokenAt = failuresToBreak, time.Time{}
		}
		next.Failures = r.Failures + 1
		if next.Failures < failuresToBreak {
			next.DueAt = now.Add(RetryInterval)
			break
		}
		next.State = link.Broken
		if next.BrokenAt.IsZero() {
			next.BrokenAt = now
		}
	case Unclear:
	}
	return next
}
