package cli

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"signpost/domain/visit"
	"signpost/domain/webhook"
	"signpost/infra/outbound"
)

type webhookCommands struct {
	Tail tailCommand `cmd:"" help:"Print a server's visits as JSON Lines, as they happen."`
}

// webhookParts tell others of visits and changes, by push and by pull.
type webhookParts struct {
	webhooks *webhook.Service
	follower *visit.Follower
}

func (s *serving) wireWebhooks() error {
	poster := outbound.NewPoster(s.guard, outbound.PostTimeout)
	s.webhooks = webhook.NewService(s.store, poster, func(url string) error { return cmp.Or(s.guard.Check(url), s.directory.Screen(url)) })
	s.follower = visit.NewFollower(s.visits)
	s.api.MountWebhooks(s.webhooks)
	s.api.MountVisitStream(s.follower)

	dispatcher := webhook.NewDispatcher(webhook.DispatcherParts{
		Queue: s.store, Poster: poster, Domains: s.directory, Holder: s.journal.ID(), Log: s.log,
		Notices: webhook.NewNotices(s.store, s.mailer, s.config.BaseURL.String()),
	})
	s.tasks.add(dispatcher.Run)
	s.tasks.every(time.Hour, "sweeping webhooks", func(ctx context.Context) error { return s.store.SweepWebhooks(ctx, time.Now()) })

	// Counted in the background, so that the metrics answer while the database does not.
	var backlog atomic.Int64
	s.tasks.every(5*time.Second, "counting the webhook backlog", func(ctx context.Context) error {
		events, err := s.store.WebhookBacklog(ctx)
		if err == nil {
			backlog.Store(events)
		}
		return err
	})
	s.metrics.Gauge("webhook_backlog_events", "Events that endpoints have yet to get, over all replicas.", backlog.Load)
	s.metrics.Counter("webhook_delivered_total", "Events that receivers accepted.", dispatcher.Delivered)
	s.metrics.Counter("webhook_failed_total", "Requests to receivers that failed.", dispatcher.Failed)
	s.metrics.Counter("webhook_abandoned_total", "Events whose last try failed.", dispatcher.Abandoned)
	return nil
}
