package webhook

import (
	"context"
	"errors"
	"time"
)

const (
	// QueuedFor is how long an event can wait, also for an endpoint that is paused or disabled.
	QueuedFor = 7 * 24 * time.Hour
	// warnAfter is the age of a backlog at which the workspace's owners are told that it will be dropped.
	warnAfter = 5 * 24 * time.Hour
)

// ExpiryStore finds and drops the events that have waited too long.
type ExpiryStore interface {
	// ClaimExpiryWarnings returns the endpoints with events queued before a time, each to one caller and only once
	// while it has such events.
	ClaimExpiryWarnings(ctx context.Context, queuedBefore time.Time) ([]Endpoint, error)
	// ReleaseExpiryWarning lets an endpoint be claimed again.
	ReleaseExpiryWarning(ctx context.Context, id EndpointID) error
	// SweepWebhooks deletes what has grown too old by a time, and adds dropped events to their endpoints' gaps.
	// It counts the events that each endpoint lost, after a failure too.
	SweepWebhooks(ctx context.Context, now time.Time) (dropped map[EndpointID]int64, err error)
}

// Sweep warns of backlogs that are getting old, drops the events that have waited longer than QueuedFor,
// and deletes old history.
func (d *Dispatcher) Sweep(ctx context.Context) error {
	warningErr := d.warnOfExpiry(ctx)
	dropped, err := d.Queue.SweepWebhooks(ctx, time.Now())
	for endpoint, events := range dropped {
		d.abandoned.Add(events)
		d.Log.Warn("webhook events waited too long, and were dropped", "endpoint", endpoint, "events", events)
	}
	return errors.Join(warningErr, err)
}

func (d *Dispatcher) warnOfExpiry(ctx context.Context) error {
	endpoints, err := d.Queue.ClaimExpiryWarnings(ctx, time.Now().Add(-warnAfter))
	for _, endpoint := range endpoints {
		if mailErr := d.Notices.expiring(ctx, endpoint); mailErr != nil {
			// The next sweep tries again.
			err = errors.Join(err, mailErr, d.Queue.ReleaseExpiryWarning(context.WithoutCancel(ctx), endpoint.ID))
		}
	}
	return err
}
