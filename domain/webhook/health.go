package webhook

import (
	"math"
	"math/rand/v2"
	"time"

	"signpost/domain/base/clock"
)

const (
	// backOffGrowth is gentle, so that the wait after an outage is a fraction of the outage.
	backOffGrowth = 1.4
	// maxProbeDelay is the longest wait between two probes of an endpoint that is down.
	maxProbeDelay = 5 * time.Minute
	// maxRetryWait and maxTries spread one event's retries over about three days.
	maxRetryWait = 4 * time.Hour
	maxTries     = 45
	// rejectionDelay paces the retries of events that a working endpoint rejects.
	rejectionDelay = 200 * time.Millisecond
	// DisableAfter is how long an endpoint may do nothing but fail.
	DisableAfter = 3 * 24 * time.Hour
	// streakGap is longer than any back-off. A failure after such a silence starts a new streak.
	streakGap = 24 * time.Hour
)

// backOff returns the wait after a number of failures: about a second after the first.
func backOff(failures int, longest time.Duration) time.Duration {
	seconds := min(math.Pow(backOffGrowth, float64(failures-1)), longest.Seconds())
	return time.Duration(seconds * (0.8 + 0.4*rand.Float64()) * float64(time.Second))
}

// Health is how an endpoint has been answering.
type Health struct {
	SucceededAt  time.Time `json:"succeededAt,omitzero" doc:"The last delivery."`
	FailingSince time.Time `json:"failingSince,omitzero" doc:"Absent while it works."`
	// Failures sets the pace of probes. Only first tries add to it, so that one bad event cannot slow the rest.
	Failures int `json:"-"`
	// NextRequestAt is the earliest time for the next request.
	NextRequestAt time.Time `json:"-"`
	// ResumedAt restarts the count of days after which a failing endpoint is disabled.
	ResumedAt time.Time `json:"-"`
}

// Condition classifies an endpoint by its last answers. The store computes it too, so the values are fixed.
type Condition int

// The conditions.
const (
	Untried Condition = iota
	Working
	Failing

	// Conditions is their number.
	Conditions
)

func (h *Health) condition() Condition {
	switch {
	case h.Failures > 0:
		return Failing
	case h.SucceededAt.IsZero():
		return Untried
	default:
		return Working
	}
}

// replySummary sums up the replies of one send loop.
type replySummary struct {
	passed bool
	// failed leaves out rejections of events that have failed before while others passed.
	failed, failedFirstTry bool
	rejected               bool
	gone                   bool
	throttled              bool
	retryAfter             time.Duration
}

func (v *replySummary) add(sent *request) {
	reply := &sent.reply
	if reply.ok() {
		v.passed = true
		return
	}
	v.rejected = v.rejected || reply.rejected()
	v.failed = v.failed || !sent.FailedAlone || !reply.rejected()
	v.failedFirstTry = v.failedFirstTry || sent.Attempts == 0
	v.gone = v.gone || reply.gone()
	v.throttled = v.throttled || reply.throttled()
	v.retryAfter = max(v.retryAfter, min(reply.RetryAfter, streakGap))
}

// after returns the health that follows from a send loop which ended at a time.
func (h Health) after(v replySummary, at time.Time) Health {
	var delay time.Duration
	switch {
	case v.passed:
		h = Health{SucceededAt: at}
		if v.throttled {
			delay = backOff(1, maxProbeDelay)
		}
	case v.failed:
		if h.Failures == 0 || !h.NextRequestAt.IsZero() && at.Sub(h.NextRequestAt) > streakGap {
			h.FailingSince, h.Failures = at, 1
		} else if v.failedFirstTry {
			h.Failures++
		}
		delay = backOff(h.Failures, maxProbeDelay)
	case v.rejected:
		delay = rejectionDelay
	}
	h.NextRequestAt = at.Add(max(delay, v.retryAfter))
	return h
}

func (h *Health) failedTooLong(at time.Time) bool {
	return h.Failures > 0 && at.Sub(h.FailingSince) >= DisableAfter && at.Sub(h.ResumedAt) >= DisableAfter
}

// resume ends a pause or a back-off. An endpoint that was failing is probed before it gets its backlog.
func (e *Endpoint) resume() {
	if e.State != Active {
		e.ResumedAt, e.Failures = clock.Now(), min(e.Failures, 1)
	}
	e.State, e.NextRequestAt = Active, time.Time{}
}
