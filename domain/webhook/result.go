package webhook

import "time"

// alwaysLogged is how many successes, and how many failures, a sender logs however busy the server is.
const alwaysLogged = 10

// journalDelay allows for visits that are still on their way to the queue when an endpoint is disabled.
const journalDelay = time.Minute

// Result is what a sender has changed.
type Result struct {
	// Endpoint is as the sender found it, with its new health.
	Endpoint Endpoint
	// Recovered says that a failing endpoint has answered, so that the events which failed during the outage are retried now.
	Recovered bool
	// DisabledFor, if set, disables the endpoint. It completes the sentence "It …".
	DisabledFor string
	// Missed covers the events that the endpoint will not get unless they are replayed.
	Missed Gap
	// Done batches leave the queue, and Queued ones enter it.
	Done     []int64
	Queued   []QueuedBatch
	Attempts []Attempt
}

func (s *sender) result(at time.Time) Result {
	var outcome replySummary
	var sent []*request
	for i := range s.requests {
		if r := &s.requests[i]; r.ended && r.webhookID != "" {
			outcome.add(r)
			sent = append(sent, r)
		}
	}
	result := Result{Endpoint: s.endpoint, Recovered: outcome.passed && s.endpoint.condition() == Failing}
	result.Endpoint.Health = s.endpoint.after(outcome, at)
	switch {
	case outcome.gone:
		result.DisabledFor = "answered 410 Gone"
	case outcome.failed && result.Endpoint.failedTooLong(at):
		result.DisabledFor = "has done nothing but fail for three days"
	}
	if result.DisabledFor != "" {
		result.Missed = result.Missed.Including(at.Add(-journalDelay))
	}
	result.Done, result.Queued = remaining(s.batches, s.requests)

	logged := map[bool]int{}
	for _, r := range sent {
		attempt := s.recordAttempt(r, &result, at)
		if logged[attempt.OK]++; logged[attempt.OK] <= alwaysLogged || s.logging.AllowN(at, 1) {
			result.Attempts = append(result.Attempts, attempt)
		}
	}
	return result
}

// recordAttempt counts a request, and queues what follows from it.
func (s *sender) recordAttempt(r *request, result *Result, at time.Time) Attempt {
	attempt := attemptOf(r.webhookID, r.reply)
	attempt.Events, attempt.EventCount, attempt.Try = r.Events, len(r.Events), r.Attempts+1
	if attempt.OK {
		s.delivered.Add(int64(len(r.Events)))
		return attempt
	}
	s.failed.Add(1)
	next := r.retries(at)
	result.Queued = append(result.Queued, next...)
	if len(next) == 0 {
		s.abandoned.Add(int64(len(r.Events)))
		result.Missed = result.Missed.Including(r.period.From).Including(r.period.To.Add(-time.Millisecond))
	} else if result.DisabledFor == "" {
		attempt.NextTryAt = at.Add(max(next[0].DueAt.Sub(at), result.Endpoint.NextRequestAt.Sub(at)))
	}
	return attempt
}
