package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"time"

	"signpost/app/api"
	"signpost/app/server"
	"signpost/domain/link"
	"signpost/infra/geo"
	"signpost/infra/outbound"
)

const changePoll = 200 * time.Millisecond

type serveCommand struct{}

func (serveCommand) Run(in invocation) error {
	for _, warning := range in.config.Warnings {
		in.log.Warn(warning)
	}
	tuneRuntime()
	return withDataDirLocked(in, func() error { return withProduct(in, serve) })
}

// serving is the product with all that only the server needs.
type serving struct {
	*product
	server  *server.Server
	api     *api.API
	metrics server.Metrics
	tasks   *tasks

	httpsParts
	clickParts
	webhookParts
	appParts
	campaignParts
	transferParts
	teamParts
	abuseParts
}

// serve stops in the order that loses nothing: first the requests, then the tasks, then what is left in the journal.
func serve(p *product) error {
	s := &serving{product: p, tasks: &tasks{log: p.log}}
	if err := s.openJournal(); err != nil {
		return err
	}
	err := s.wire()
	if err == nil {
		// Starting leaves much garbage, and an idle server would not collect it for minutes.
		debug.FreeOSMemory()
		stopTasks := s.tasks.start(context.WithoutCancel(p))
		err = s.listen()
		stopTasks()
	}
	return errors.Join(err, s.closeJournal())
}

func (s *serving) wire() error {
	// Routes match in the order of mounting, and a short link takes whatever is left.
	for _, step := range []func() error{
		s.wireServer, s.wireClicks, s.wireWebhooks, s.wireCampaigns, s.wireTransfer, s.wireApps, s.wireTeams,
		s.wireAbuse, s.wireDashboard, s.wireRedirect,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s *serving) wireServer() error {
	options := server.Options{TrustedProxies: s.config.TrustedProxies, CountryHeader: s.config.CountryHeader}
	if s.config.CountryFile != "" {
		countries, err := geo.Open(s.config.CountryFile)
		if err != nil {
			return fmt.Errorf("SIGNPOST_COUNTRY_FILE: %w", err)
		}
		options.Countries = countries
	}
	s.server = server.New(options, s.log)
	s.server.MountHealth(s.store.Ping)

	s.api = api.New(s.server, s.accounts, s.config.APIRate)
	s.metrics = s.server.MountMetrics(s.api.MetricsGuard(s.config.MetricsToken))
	s.wireHTTPS()
	s.api.MountLinks(s.links)
	s.api.MountVisits(s.visits)
	s.api.MountStats(s.stats)

	s.tasks.every(changePoll, "hearing of changes", s.store.PollChanges)
	s.tasks.every(10*time.Minute, "sweeping", s.store.Sweep)
	if s.config.FetchPreviews {
		s.tasks.add(func(ctx context.Context) { link.FetchPreviews(ctx, s.store, outbound.NewPageFetcher(s.guard), s.log) })
	}
	return nil
}

func (s *serving) listen() error {
	listener, err := net.Listen("tcp", s.config.Addr)
	if err != nil {
		return fmt.Errorf("SIGNPOST_ADDR cannot be listened on: %w", err)
	}
	setUpURL, err := s.accounts.SetUpURL(s)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	s.log.Info("serving", "addr", s.config.Addr, "url", s.config.BaseURL)
	if setUpURL != "" {
		fmt.Printf("\nOpen this link to become the operator. It works once:\n\n  %s\n\n", setUpURL)
	}
	return s.serveOn(listener)
}
