package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"

	"signpost/app/server"
	"signpost/domain/abuse"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/change"
	"signpost/domain/click"
	"signpost/domain/transfer"
	"signpost/domain/webhook"
	"signpost/infra/certs"
	"signpost/infra/geo"
	"signpost/infra/journal"
	"signpost/infra/outbound"
	"signpost/infra/spool"
)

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
	server     *server.Server
	journal    *journal.Journal
	recorder   *visit.Recorder
	drainer    *visit.Drainer
	salts      *visit.Salts
	clicks     *click.Service
	dispatcher *webhook.Dispatcher
	transfers  *transfer.Service
	// certificates is nil unless SIGNPOST_HTTPS_ADDR is set.
	certificates *certs.Keeper
	// webhookBacklog is counted by a task, so that the metrics answer while the database does not.
	webhookBacklog atomic.Int64
}

// serve stops in the order that loses nothing: first the requests, then the tasks, then what is left in the journal.
func serve(p *product) (err error) {
	s := &serving{product: p}
	if err := s.openJournal(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.closeJournal()) }()
	if err := s.buildServer(); err != nil {
		return err
	}
	if err := s.mountRoutes(); err != nil {
		return err
	}
	// Starting leaves much garbage, and an idle server would not collect it for minutes.
	debug.FreeOSMemory()
	stopTasks := s.tasks().start(context.WithoutCancel(s))
	defer stopTasks()
	return s.listen()
}

func (s *serving) buildServer() (err error) {
	options := server.Options{TrustedProxies: s.config.TrustedProxies, CountryHeader: s.config.CountryHeader}
	if s.config.CountryFile != "" {
		if options.Countries, err = geo.Open(s.config.CountryFile); err != nil {
			return fmt.Errorf("SIGNPOST_COUNTRY_FILE: %w", err)
		}
	}
	s.server = server.New(options, s.log)

	if s.salts, err = visit.NewSalts(s, s.store); err != nil {
		return err
	}
	s.recorder = visit.NewRecorder(s.journal, s.log)
	s.clicks = click.NewService(click.Parts{
		Links: s.linkCache, Caps: s.store, Redemptions: s.store, Agents: s.agents,
		Screen: s.screen, DomainScreen: abuse.NewDomainScreen(s.blocklist, s.directory), Recorder: s.recorder, Salts: s.salts,
		SplitKey: visit.Salt(s.store.Instance().SplitKey),
	})
	s.dispatcher = webhook.NewDispatcher(webhook.DispatcherParts{
		Queue: s.store, Poster: s.poster, Domains: s.directory, Holder: s.journal.ID(), Log: s.log,
		Notices: webhook.NewNotices(s.store, s.mailer, s.config.BaseURL.String()),
	})

	imports := spool.Folder(filepath.Join(s.config.DataDir, "imports"))
	if err := imports.Reset(); err != nil {
		return fmt.Errorf("SIGNPOST_DATA_DIR has no room for imports: %w", err)
	}
	s.transfers = s.newTransfers(imports)

	if s.config.HTTPSAddr != "" {
		options := certs.Options{
			DirectoryURL: s.config.ACMEURL, Email: s.config.ACMEEmail, HTTPAddr: s.config.Addr, HTTPSAddr: s.config.HTTPSAddr,
		}
		if s.config.FetchPreviews {
			fetcher := outbound.NewFileFetcher(s.guard.Transport())
			options.Probe = func(ctx context.Context, url string) { _, _ = fetcher.Fetch(ctx, url) }
		}
		s.certificates = certs.NewKeeper(s.store, s.directory, options, s.log)
		s.store.Listen(change.Domains, s.certificates.Refresh)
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

// serveOn adds the HTTPS listener, if there is one. Orders begin only now that their challenges can be answered.
func (s *serving) serveOn(plain net.Listener) error {
	if s.certificates == nil {
		return s.server.Serve(s, plain)
	}
	secure, err := tls.Listen("tcp", s.config.HTTPSAddr, s.certificates.TLSConfig())
	if err != nil {
		return errors.Join(fmt.Errorf("SIGNPOST_HTTPS_ADDR cannot be listened on: %w", err), plain.Close())
	}
	s.log.Info("serving HTTPS", "addr", s.config.HTTPSAddr)
	ordering := schedule{runs: []func(context.Context){s.certificates.Run}}
	defer ordering.start(context.WithoutCancel(s))()
	return s.server.Serve(s, plain, secure)
}
