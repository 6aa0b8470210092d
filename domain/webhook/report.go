package webhook

import "time"

// alwaysLogged is how many successes, and how many failures, a turn logs however busy the server is.
const alwaysLogged = 10

// Report is what a turn has changed.
type Report struct {
	// Endpoint is as the turn found it, but for its health.
	Endpoint Endpoint
	// Recovered says that a failing endpoint has answered, so that events which failed with it need wait no longer.
	Recovered bool
	// DisabledFor, if set, disables the endpoint. It completes the sentence "It …".
	DisabledFor string
	// Spent parcels leave the queue, and Queued ones enter it.
	Spent    []int64
	Queued   []Parcel
	Attempts []Attempt
}

func (t *turn) report(at time.Time) Report {
	var outcome verdict
	var sent []*request
	for i := range t.requests {
		if r := &t.requests[i]; r.ended && r.webhookID != "" {
			outcome.add(r)
			sent = append(sent, r)
		}
	}
	report := Report{Endpoint: t.endpoint, Recovered: outcome.passed && t.endpoint.standing() == Failing}
	report.Endpoint.Health = t.endpoint.after(outcome, at)
	switch {
	case outcome.gone:
		report.DisabledFor = "answered 410 Gone"
	case outcome.failed && report.Endpoint.hopeless(at):
		report.DisabledFor = "has done nothing but fail for three days"
	}
	report.Spent, report.Queued = leftOver(t.parcels, t.requests)

	logged := map[bool]int{}
	for _, r := range sent {
		attempt := t.conclude(r, &report, at)
		if logged[attempt.OK]++; logged[attempt.OK] <= alwaysLogged || t.logging.AllowN(at, 1) {
			report.Attempts = append(report.Attempts, attempt)
		}
	}
	return report
}

// conclude counts a request, and queues what follows from it.
func (t *turn) conclude(r *request, report *Report, at time.Time) Attempt {
	attempt := attemptOf(r.webhookID, r.reply)
	attempt.Events, attempt.EventCount, attempt.Try = r.Events, len(r.Events), r.Attempts+1
	if attempt.OK {
		t.delivered.Add(int64(len(r.Events)))
		return attempt
	}
	t.failed.Add(1)
	next := r.followUp(at)
	report.Queued = append(report.Queued, next...)
	if len(next) == 0 {
		t.abandoned.Add(int64(len(r.Events)))
	} else if report.DisabledFor == "" {
		attempt.NextTryAt = at.Add(max(next[0].DueAt.Sub(at), report.Endpoint.RestingUntil.Sub(at)))
	}
	return attempt
}
