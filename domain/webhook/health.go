package webhook

import (
	"math"
	"math/rand/v2"
	"time"

	"signpost/domain/clock"
)

const (
	// backOffGrowth is gentle, so that the wait after an outage is a fraction of the outage.
	backOffGrowth = 1.4
	// maxRest is the longest wait between two probes of an endpoint that is down.
	maxRest = 5 * time.Minute
	// maxRetryWait and maxTries spread one event's retries over about three days.
	maxRetryWait = 4 * time.Hour
	maxTries     = 45
	// shortRest paces the retries of events that a working endpoint rejects.
	shortRest = 200 * time.Millisecond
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
	// RestingUntil is the earliest time for the next request.
	RestingUntil time.Time `json:"-"`
}

// Standing sorts endpoints by what can be expected of them. The store computes it too, so the values are fixed.
type Standing int

// The standings.
const (
	Untried Standing = iota
	Working
	Failing

	// Standings is their number.
	Standings
)

func (h *Health) standing() Standing {
	switch {
	case h.Failures > 0:
		return Failing
	case h.SucceededAt.IsZero():
		return Untried
	default:
		return Working
	}
}

// verdict sums up the replies of a turn.
type verdict struct {
	passed bool
	// failed leaves out rejections of events that have failed before while others passed.
	failed, failedFirstTry bool
	rejected               bool
	gone                   bool
	asksForRest            bool
	retryAfter             time.Duration
}

func (v *verdict) add(sent *request) {
	reply := &sent.reply
	if reply.ok() {
		v.passed = true
		return
	}
	v.rejected = v.rejected || reply.rejected()
	v.failed = v.failed || !sent.Suspect || !reply.rejected()
	v.failedFirstTry = v.failedFirstTry || sent.Attempts == 0
	v.gone = v.gone || reply.gone()
	v.asksForRest = v.asksForRest || reply.asksForRest()
	v.retryAfter = max(v.retryAfter, min(reply.RetryAfter, streakGap))
}

// after returns the health that follows from a turn which ended at a time.
func (h Health) after(v verdict, at time.Time) Health {
	var rest time.Duration
	switch {
	case v.passed:
		h = Health{SucceededAt: at}
		if v.asksForRest {
			rest = backOff(1, maxRest)
		}
	case v.failed:
		if h.Failures == 0 || !h.RestingUntil.IsZero() && at.Sub(h.RestingUntil) > streakGap {
			h.FailingSince, h.Failures = at, 1
		} else if v.failedFirstTry {
			h.Failures++
		}
		rest = backOff(h.Failures, maxRest)
	case v.rejected:
		rest = shortRest
	}
	h.RestingUntil = at.Add(max(rest, v.retryAfter))
	return h
}

func (h *Health) hopeless(at time.Time) bool {
	return h.Failures > 0 && at.Sub(h.FailingSince) >= DisableAfter
}

// resume gives an endpoint its days of grace anew. One that was failing is probed before it gets its backlog.
func (e *Endpoint) resume() {
	e.State, e.RestingUntil = Active, time.Time{}
	if e.Failures > 0 {
		e.FailingSince, e.Failures = clock.Now(), 1
	}
}
