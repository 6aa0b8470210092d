package health

import (
	"math/rand/v2"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/link"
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
		if next.Failures = r.Failures + 1; next.Failures < failuresToBreak {
			next.DueAt = now.Add(RetryInterval)
			break
		}
		if next.State = link.Broken; next.BrokenAt.IsZero() {
			next.BrokenAt = now
		}
	case Unclear:
	}
	return next
}
