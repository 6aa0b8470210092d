package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/change"
	"signpost/domain/base/weburl"
	"signpost/domain/click"
	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
	"signpost/domain/link"
	"signpost/domain/link/qr"
	"signpost/domain/transfer"
	"signpost/domain/upload"
	"signpost/domain/webhook"
	"signpost/infra/cache"
	"signpost/infra/dns"
	"signpost/infra/jwt"
	"signpost/infra/mail"
	"signpost/infra/outbound"
	"signpost/infra/picture"
	"signpost/infra/spool"
	"signpost/infra/store"
	"signpost/infra/useragent"
	"signpost/infra/xlsx"
)

// product holds the use cases that the server and the other commands share, wired to their adapters.
type product struct {
	invocation
	store      *store.Store
	mailer     account.Mailer
	signer     jwt.Signer
	guard      *outbound.Guard
	poster     abuse.ScreenedPoster
	agents     *useragent.Classifier
	signup     account.Policy
	screen     weburl.Screen
	directory  *domains.Directory
	blocklist  *abuse.Blocklist
	linkCache  *cache.Links
	actorCache *cache.Actors

	accounts *account.Service
	teams    *team.Service
	domains  *domains.Service
	links    *link.Service
	tester   *click.Tester
	codes    *qr.Service
	uploads  *upload.Service
	visits   *visit.Service
	stats    *stats.Service
	shares   *share.Service
	webhooks *webhook.Service
	abuse    *abuse.Service
}

// withProduct opens the store, runs use, and closes the store.
func withProduct(in invocation, use func(*product) error) error {
	opened, err := openStore(in)
	if err != nil {
		return err
	}
	p := &product{invocation: in, store: opened}
	if err = p.openAdapters(); err == nil {
		p.listenForChanges()
		p.buildServices()
		err = use(p)
	}
	return errors.Join(err, opened.Close())
}

func (p *product) openAdapters() (err error) {
	p.mailer = mail.NewLog(p.log)
	if p.config.SMTPURL != nil {
		if p.mailer, err = mail.NewSMTP(p.config.SMTPURL, p.config.MailFrom, p.config.BaseURL.Hostname()); err != nil {
			return fmt.Errorf("SIGNPOST_SMTP_URL: %w", err)
		}
	}
	p.signer = jwt.NewSigner(p.store.Instance().TokenSecret)
	p.guard = outbound.NewGuard(p.config.OutboundAllow)
	p.agents = useragent.NewClassifier()
	p.blocklist = abuse.NewBlocklist(p.store)
	p.poster = abuse.ScreenedPoster{Poster: outbound.NewPoster(p.guard, outbound.PostTimeout), Blocklist: p.blocklist}
	p.linkCache = cache.NewLinks(abuse.ScreenedLinks{Source: p.store, Blocklist: p.blocklist})
	p.actorCache = cache.NewActors(p.store)
	if p.directory, err = domains.NewDirectory(p, p.store, p.config.BaseURL); err != nil {
		return err
	}
	return p.blocklist.Reload(p, "")
}

// listenForChanges keeps what is held in memory true, whichever process writes.
func (p *product) listenForChanges() {
	p.store.Listen(change.Keys, p.linkCache.Forget)
	p.store.Listen(change.Access, p.actorCache.Forget)
	p.store.Listen(change.Domains, func(ctx context.Context, _ string) error { return p.directory.Reload(ctx) })
	p.store.Listen(change.Blocklist, p.blocklist.Reload)
	// Links are screened as they are read into the cache.
	p.store.Listen(change.Blocklist, func(ctx context.Context, _ string) error { return p.linkCache.Forget(ctx, "") })
}

func (p *product) buildServices() {
	baseURL, studio := p.config.BaseURL.String(), picture.NewStudio()
	p.signup = account.Policy{BaseURL: baseURL, OpenSignup: p.config.OpenSignup}
	p.screen = abuse.NewScreen(p.blocklist, p.directory, p.linkCache)
	webhookScreen := func(url string) error { return cmp.Or(p.guard.Check(url), p.screen(url)) }

	p.accounts = account.NewService(p.store, p.actorCache, p.signer, p.mailer, p.signup)
	p.teams = team.NewService(p.store, p.accounts, p.signer, p.mailer, p.signup)
	p.domains = domains.NewService(p.store, p.directory, dns.Resolver{Resolver: net.DefaultResolver},
		abuse.NewDomainScreen(p.blocklist, p.directory))
	p.links = link.NewService(p.store, p.directory, link.Policy{
		Screen: p.screen, WebhookScreen: webhookScreen, Blocks: p.blocklist.Blocks,
		Quota: abuse.NewQuota(p.directory, p.config.CreateLimit), CountriesUnknown: !p.config.KnowsCountries(),
	})
	p.tester = &click.Tester{Links: p.linkCache, Caps: p.store, Agents: p.agents, Screen: p.screen, Domains: p.directory}
	p.codes = qr.NewService(p.store, p.links, studio)
	p.uploads = upload.NewService(p.store, studio, p.directory)
	p.visits = visit.NewService(p.store, p.directory)
	p.stats = stats.NewService(p.store, p.directory)
	p.shares = share.NewService(p.store, p.links, p.stats, baseURL)
	p.webhooks = webhook.NewService(p.store, p.poster, webhookScreen)
	p.abuse = abuse.NewService(abuse.Parts{
		Store: p.store, Links: p.linkCache, Domains: p.directory, Blocklist: p.blocklist, Mailer: p.mailer, Log: p.log,
	})
}

func (p *product) newDoctor(transport http.RoundTripper) *doctor.Service {
	parts := doctor.Parts{
		Domains: p.domains, Directory: p.directory, Files: outbound.NewFileFetcher(transport), Database: p.store.Ping,
		Proxies: p.store, TrustedProxies: p.config.TrustedProxies, Instance: p.store.Instance().DatabaseID,
	}
	if smtp, ok := p.mailer.(*mail.SMTP); ok {
		parts.Mail = smtp.Check
	}
	return doctor.NewService(parts)
}

func (p *product) newTransfers(folder spool.Folder) *transfer.Service {
	return transfer.NewService(p.store, p.links, p.directory, folder, xlsx.Opener(string(folder)), p.log)
}
