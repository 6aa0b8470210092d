package wire

import (
	"context"
	"time"

	"signpost/domain/analytics/stats"
	"signpost/domain/link"
	"signpost/domain/link/health"
	"signpost/infra/outbound"
)

// tasks lists all that runs in the background of a server.
func (s *serving) tasks() *Schedule {
	tasks := &Schedule{Log: s.Log}
	tasks.add(s.drainer.Run)
	tasks.add(s.dispatcher.Run)
	if s.ClickHouse != nil {
		tasks.Every(time.Second, "shipping to ClickHouse", s.ClickHouse.Ship)
		tasks.Every(time.Minute, "erasing deleted workspaces in ClickHouse", s.ClickHouse.EraseWorkspaces)
	} else {
		tasks.add(func(ctx context.Context) {
			stats.RollUp(ctx, s.Stores.Visits, s.journal.Backlog, s.Log)
		})
	}
	tasks.everyWithoutLimit(time.Second, "emptying a deleted workspace", s.Stores.Accounts.PurgeWorkspaces)
	tasks.add(s.stopImportsAtEnd)
	tasks.Every(200*time.Millisecond, "hearing of changes", s.Stores.PollChanges)
	tasks.Every(time.Second, "indexing links for search", s.Stores.Links.IndexLinksUnlessBusy)
	tasks.Every(time.Second, "noting an untrusted proxy", s.noteUntrustedProxy)
	tasks.Every(5*time.Second, "counting the webhook backlog", s.countWebhookBacklog)
	tasks.Every(time.Minute, "mailing weekly reports", s.Views.SendMails)
	tasks.Every(5*time.Minute, "rotating salts", s.salts.Rotate)
	tasks.Every(10*time.Minute, "sweeping changes", s.Stores.SweepChanges)
	tasks.Every(10*time.Minute, "sweeping sessions", s.Stores.Accounts.SweepExpired)
	tasks.Every(time.Hour, "sweeping webhooks", s.dispatcher.Sweep)
	tasks.Every(time.Hour, "compacting the search index", s.Stores.Links.CompactIndex)
	tasks.Every(time.Minute, "deleting the rows of imported files", s.Stores.Links.SweepSheets)
	tasks.Every(time.Hour, "emptying the trash", s.Stores.Links.SweepTrash)
	tasks.Every(time.Hour, "sweeping the first release's visitors", s.Stores.Visits.SweepVisitors)
	tasks.Every(time.Hour, "sweeping imports", s.Stores.Links.SweepImports)
	tasks.Every(time.Hour, "sweeping invitations", s.Stores.Accounts.SweepInvitations)
	tasks.Every(time.Hour, "forgetting expired install tokens", s.Stores.Links.SweepRedemptions)
	tasks.Every(time.Hour, "forgetting clicks that are too old to credit", func(ctx context.Context) error {
		return s.Stores.Conversions.SweepClicks(ctx, s.settings.AttributionDays)
	})
	if s.Config.FetchPreviews {
		tasks.Every(health.RoundInterval/4, "checking destinations", s.Health.CheckDueLinks)
		tasks.Every(10*time.Second, "mailing digests of broken links", s.Health.MailDigests)
		tasks.add(func(ctx context.Context) {
			link.FetchPreviews(ctx, s.Stores.Links, outbound.NewPageFetcher(s.guard), s.Log)
		})
	}
	if kept := s.Config.VisitRetention; kept > 0 {
		tasks.everyWithoutLimit(min(max(kept, time.Second), time.Minute), "expiring visits", func(ctx context.Context) error {
			return s.reportStore().ExpireVisits(ctx, time.Now().Add(-kept))
		})
	}
	if s.certificates != nil {
		tasks.Every(24*time.Hour, "sweeping certificates", s.certificates.Sweep)
	}
	return tasks
}

func (s *serving) stopImportsAtEnd(ctx context.Context) {
	<-ctx.Done()
	s.Transfers.Stop()
}

func (s *serving) noteUntrustedProxy(ctx context.Context) error {
	if address := s.server.TakeUntrustedProxy(); address != nil {
		return s.Stores.Domains.NoteUntrustedProxy(ctx, *address)
	}
	return nil
}

func (s *serving) countWebhookBacklog(ctx context.Context) error {
	events, err := s.Stores.Webhooks.WebhookBacklog(ctx)
	if err == nil {
		s.webhookBacklog.Store(events)
	}
	return err
}
