package wire

import (
	"signpost/app/api"
	"signpost/app/dashboard"
	"signpost/app/dashboard/web"
	"signpost/app/firebase"
	"signpost/app/redirect"
	"signpost/app/server"
	"signpost/domain/account/submission"
	"signpost/domain/analytics/visit"
	"signpost/domain/click"
	"signpost/domain/domains/doctor"
)

// mountRoutes goes by the order in which routes match. A short link takes whatever is left.
func (s *serving) mountRoutes() error {
	submissions := submission.NewService(s.Stores.Accounts, s.Log)
	rest := api.New(s.server, api.Parts{Accounts: s.Accounts, Audit: s.Audit, Zones: s.settings, Submissions: submissions}, s.Config.APIRate)
	checks := s.NewDoctor(s.guard.Transport())
	redirects, err := redirect.New(s.server, s.clicks, s.directory, s.codes)
	if err != nil {
		return err
	}

	// These two come before HTTPS, since plain HTTP keeps answering them.
	s.server.MountHealth(s.Stores.Ping, checks.Instance)
	s.publish(s.server.MountMetrics(rest.MetricsGuard(s.Config.MetricsToken)))
	if s.certificates != nil {
		s.server.MountHTTPS(s.certificates)
	}

	s.mountAPI(rest, checks)
	(&firebase.API{
		Server: s.server, Tokens: rest, Links: s.Links, Tester: s.Tester, Stats: s.stats,
	}).Mount()
	redirects.MountFixedPaths()
	err = dashboard.Mount(s.server, web.Parts{
		Directory: s.directory, Accounts: s.Accounts, Audit: s.Audit, SSO: s.sso, Teams: s.Teams, Domains: s.Domains, Doctor: checks,
		Links: s.Links, Health: s.health, Tester: s.Tester, Codes: s.codes, Uploads: s.Uploads, Transfers: s.transfers, Webhooks: s.webhooks,
		Visits: s.visits, Stats: s.stats, Shares: s.shares, Views: s.Views, Conversions: s.conversions, Splits: s.splits,
		Abuse: s.Abuse, OpenAPI: rest.OpenAPI(), Submissions: submissions,
	})
	redirects.MountLinks()
	return err
}

func (s *serving) mountAPI(rest *api.API, checks *doctor.Service) {
	rest.MountLinks(s.Links)
	rest.MountVisits(s.visits)
	rest.MountStats(s.stats)
	rest.MountConversions(s.conversions)
	rest.MountSplits(s.splits, s.Links)
	rest.MountWebhooks(s.webhooks)
	rest.MountVisitStream(visit.NewFollower(s.visits))
	rest.MountHealth(s.health)
	rest.MountCodes(s.codes)
	rest.MountImages(s.Uploads)
	rest.MountTransfer(s.transfers, s.Links)
	rest.MountDomains(s.Domains, checks)
	rest.MountApps(s.Domains)
	rest.MountOpens(click.NewApps(s.clicks, s.directory, s.Stores.Links))
	rest.MountShareLinks(s.Links)
	rest.MountTester(s.Tester)
	rest.MountAccount()
	rest.MountTeams(s.Teams)
	rest.MountAbuse(s.Abuse)
	rest.MountShares(s.shares)
	rest.MountViews(s.Views)
	rest.Finish()
}

func (s *serving) publish(metrics server.Metrics) {
	metrics.Counter("cache_hits_total", "Clicks whose link was in memory.", s.linkCache.Hits)
	metrics.Counter("cache_misses_total", "Clicks whose link had to be read.", s.linkCache.Misses)
	metrics.Gauge("cache_entries", "Keys in memory, unknown ones included.", s.linkCache.Size)
	metrics.Gauge("journal_backlog_bytes", "Visits in the journal that the database does not have yet.", s.journal.Backlog)
	metrics.Counter("journal_dropped_total", "Visits lost because the journal or its disk was full.", s.recorder.Dropped)
	metrics.Gauge("webhook_backlog_events", "Events that endpoints have yet to get, over all replicas.", s.webhookBacklog.Load)
	metrics.Counter("webhook_delivered_total", "Events that receivers accepted.", s.dispatcher.Delivered)
	metrics.Counter("webhook_failed_total", "Requests to receivers that failed.", s.dispatcher.Failed)
	metrics.Counter("webhook_abandoned_total", "Events whose last try failed, or that waited too long.", s.dispatcher.Abandoned)
	if s.certificates != nil {
		metrics.Gauge("certificates_missing", "Served domains with no valid certificate.", s.certificates.Missing)
	}
}
