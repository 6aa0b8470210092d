package cli

import (
	"context"
	"time"

	"signpost/domain/analytics/stats"
	"signpost/domain/base/clock"
	"signpost/domain/link"
	"signpost/infra/outbound"
)

// tasks lists all that runs in the background of a server.
func (s *serving) tasks() *schedule {
	tasks := &schedule{log: s.log}
	tasks.add(s.drainer.Run)
	tasks.add(s.dispatcher.Run)
	tasks.add(func(ctx context.Context) {
		stats.RollUp(ctx, s.store, func() bool { return s.journal.Backlog() > 0 }, s.log)
	})
	tasks.add(s.purgeWorkspaces)
	tasks.add(s.stopImportsAtEnd)
	tasks.every(200*time.Millisecond, "hearing of changes", s.store.PollChanges)
	tasks.every(time.Second, "indexing links for search", s.indexLinks)
	tasks.every(time.Second, "noting an untrusted proxy", s.noteUntrustedProxy)
	tasks.every(5*time.Second, "counting the webhook backlog", s.countWebhookBacklog)
	tasks.every(5*time.Minute, "rotating salts", s.salts.Rotate)
	tasks.every(10*time.Minute, "sweeping", s.store.Sweep)
	tasks.every(time.Hour, "sweeping webhooks", s.dispatcher.Sweep)
	tasks.every(time.Hour, "sweeping imports", s.store.SweepImports)
	tasks.every(time.Hour, "sweeping invitations", s.store.SweepInvitations)
	tasks.every(time.Hour, "forgetting expired install tokens", s.store.SweepRedemptions)
	if s.config.FetchPreviews {
		tasks.add(func(ctx context.Context) { link.FetchPreviews(ctx, s.store, outbound.NewPageFetcher(s.guard), s.log) })
	}
	if kept := s.config.VisitRetention; kept > 0 {
		tasks.every(min(max(kept, time.Second), time.Minute), "expiring visits", func(ctx context.Context) error {
			before := time.Now().Add(-kept)
			if kept >= 24*time.Hour {
				before = before.Truncate(stats.Quarter) // visits that expire together are kept as fewer rows
			}
			return s.store.ExpireVisits(ctx, before)
		})
	}
	if s.certificates != nil {
		tasks.every(24*time.Hour, "sweeping certificates", s.certificates.Sweep)
	}
	return tasks
}

// purgeWorkspaces is no step for schedule.every, whose time limit a large workspace would outlast.
func (s *serving) purgeWorkspaces(ctx context.Context) {
	for clock.Sleep(ctx, time.Second) {
		if err := s.store.PurgeWorkspaces(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("emptying a deleted workspace failed", "error", err)
			clock.Sleep(ctx, time.Minute)
		}
	}
}

func (s *serving) stopImportsAtEnd(ctx context.Context) {
	<-ctx.Done()
	s.transfers.Stop()
}

func (s *serving) noteUntrustedProxy(ctx context.Context) error {
	if address, seen := s.server.TakeUntrustedProxy(); seen {
		return s.store.NoteUntrustedProxy(ctx, address)
	}
	return nil
}

func (s *serving) indexLinks(ctx context.Context) error {
	_, err := s.store.IndexLinks(ctx, time.Second)
	return err
}

func (s *serving) countWebhookBacklog(ctx context.Context) error {
	events, err := s.store.WebhookBacklog(ctx)
	if err == nil {
		s.webhookBacklog.Store(events)
	}
	return err
}
