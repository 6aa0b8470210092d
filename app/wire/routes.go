package wire

import (
	"signpost/app/api"
	"signpost/app/dashboard"
	"signpost/app/firebase"
	"signpost/app/redirect"
	"signpost/app/server"
)

// mountRoutes adds the routes in the order in which they match. A short link takes whatever is left.
func (s *serving) mountRoutes() error {
	rest := api.New(s.server, s.Services, s.Config.APIRate)
	redirects := redirect.New(s.server, s.Services)

	// These two come before HTTPS, since plain HTTP keeps answering them.
	s.server.MountHealth(s.Stores.Ping, s.Doctor.Instance)
	s.publish(s.server.MountMetrics(rest.MetricsGuard(s.Config.MetricsToken)))
	if s.certificates != nil {
		s.server.MountHTTPS(s.certificates)
	}

	rest.Mount()
	firebase.Mount(s.server, s.Services, rest)
	redirects.MountFixedPaths()
	err := dashboard.Mount(s.server, s.Services, rest.OpenAPI())
	redirects.MountLinks()
	return err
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
