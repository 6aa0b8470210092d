package wire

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
	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/change"
	"signpost/domain/click"
	"signpost/domain/webhook"
	"signpost/infra/certs"
	"signpost/infra/geo"
	"signpost/infra/journal"
	"signpost/infra/outbound"
	"signpost/infra/spool"
)

// serving is the product with all that only the server needs.
type serving struct {
	*Product
	server     *server.Server
	journal    *journal.Journal
	recorder   *visit.Recorder
	drainer    *visit.Drainer
	salts      *visit.Salts
	dispatcher *webhook.Dispatcher
	// certificates is nil unless SIGNPOST_HTTPS_ADDR is set.
	certificates *certs.Manager
	// webhookBacklog is counted by a task, so that the metrics answer while the database does not.
	webhookBacklog atomic.Int64
}

// Serve runs the server until the process is told to stop. It stops in the order that loses nothing:
// first the requests, then the tasks, then what is left in the journal.
func Serve(p *Product) (err error) {
	tuneRuntime(p.Config.CacheBytes)
	s := &serving{Product: p}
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
	stopTasks := s.tasks().Start(context.WithoutCancel(s))
	defer stopTasks()
	return s.listen()
}

func (s *serving) buildServer() (err error) {
	options := server.Options{TrustedProxies: s.Config.TrustedProxies,
		PlaceHeaders: visit.Place{Country: s.Config.CountryHeader, Region: s.Config.RegionHeader, City: s.Config.CityHeader},
	}
	if s.Config.CountryFile != "" {
		places, err := geo.Open(s.Config.CountryFile)
		if err != nil {
			return fmt.Errorf("SIGNPOST_COUNTRY_FILE: %w", err)
		}
		options.Places = places
		raiseMemoryLimit(places.Bytes)
	}
	s.server = server.New(options, s.Log)

	if s.salts, err = visit.NewSalts(s, s.Stores.Visits, s.settings.Zones); err != nil {
		return err
	}
	s.Stores.Listen(change.Settings, func(ctx context.Context, _ string) error { return s.salts.Rotate(ctx) })
	s.recorder = visit.NewRecorder(s.journal, s.Log)
	s.Clicks = click.NewService(click.Parts{
		Links: s.linkCache, Caps: s.Stores.Links, Redemptions: s.Stores.Links, Agents: s.Agents,
		Screen: s.screen, DomainScreen: abuse.NewDomainScreen(s.blocklist, s.Directory), Recorder: s.recorder, Salts: s.salts,
		Workspaces: s.settings, SplitKey: visit.Salt(s.Stores.Instance().SplitKey),
	})
	s.Apps = click.NewApps(s.Clicks, s.Directory, s.Stores.Links)
	s.Doctor = s.NewDoctor(s.guard.Transport())
	s.Conversions = conversion.NewService(s.Stores.Conversions, s.Clicks, s.settings, s.Directory)
	s.dispatcher = webhook.NewDispatcher(webhook.DispatcherParts{
		Queue: s.Stores.Webhooks, Poster: s.poster, Domains: s.Directory, Holder: s.journal.ID(), Log: s.Log,
		Notices: webhook.NewNotices(s.Stores.Webhooks, s.mailer, s.Config.BaseURL.String()),
	})

	imports := spool.Folder(filepath.Join(s.Config.DataDir, "imports"))
	if err := imports.Reset(); err != nil {
		return fmt.Errorf("SIGNPOST_DATA_DIR has no room for imports: %w", err)
	}
	s.Transfers = s.NewTransfers(imports)

	if s.Config.HTTPSAddr != "" {
		options := certs.Options{
			DirectoryURL: s.Config.ACMEURL, Email: s.Config.ACMEEmail, HTTPAddr: s.Config.Addr, HTTPSAddr: s.Config.HTTPSAddr,
		}
		if s.Config.FetchPreviews {
			fetcher := outbound.NewFileFetcher(s.guard.Transport())
			options.Probe = func(ctx context.Context, url string) { _, _ = fetcher.Fetch(ctx, url) }
		}
		s.certificates = certs.NewManager(s.Stores.Domains, s.Directory, options, s.Log)
		s.Stores.Listen(change.Domains, s.certificates.Refresh)
	}
	return nil
}

func (s *serving) listen() error {
	listener, err := net.Listen("tcp", s.Config.Addr)
	if err != nil {
		return fmt.Errorf("SIGNPOST_ADDR cannot be listened on: %w", err)
	}
	setUpURL, err := s.Accounts.SetUpURL(s)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	s.Log.Info("serving", "addr", s.Config.Addr, "url", s.Config.BaseURL)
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
	secure, err := tls.Listen("tcp", s.Config.HTTPSAddr, s.certificates.TLSConfig())
	if err != nil {
		return errors.Join(fmt.Errorf("SIGNPOST_HTTPS_ADDR cannot be listened on: %w", err), plain.Close())
	}
	s.Log.Info("serving HTTPS", "addr", s.Config.HTTPSAddr)
	ordering := Schedule{runs: []func(context.Context){s.certificates.Run}}
	defer ordering.Start(context.WithoutCancel(s))()
	return s.server.Serve(s, plain, secure)
}
