package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"signpost/app"
	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/account/submission"
	"signpost/domain/account/team"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/split"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/view"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/change"
	"signpost/domain/base/weburl"
	"signpost/domain/click"
	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
	"signpost/domain/link"
	"signpost/domain/link/health"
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
	"signpost/infra/store/clickhouse"
	"signpost/infra/useragent"
	"signpost/infra/xlsx"
)

// Product holds the use cases that the server and the other commands share, wired to their adapters.
type Product struct {
	Process
	app.Services
	Stores *store.Stores
	// ClickHouse is nil unless SIGNPOST_CLICKHOUSE_URL is set.
	ClickHouse *clickhouse.Store
	mailer     account.Mailer
	guard      *outbound.Guard
	poster     abuse.ScreenedPoster
	Agents     *useragent.Classifier
	screen     weburl.Screen
	settings   *team.Directory
	blocklist  *abuse.Blocklist
	linkCache  *cache.Links
	patterns   *cache.Patterns
	actorCache *cache.Actors
	ssoChecks  *doctor.SSO
}

// WithProduct opens the store, runs use, and closes the store.
func WithProduct(proc Process, use func(*Product) error) error {
	opened, err := OpenStores(proc)
	if err != nil {
		return err
	}
	p := &Product{Process: proc, Stores: opened}
	if err = p.openAdapters(); err == nil {
		p.listenForChanges()
		p.buildServices()
		err = use(p)
	}
	return errors.Join(err, opened.Close())
}

func (p *Product) openAdapters() (err error) {
	p.mailer = mail.NewLog(p.Log)
	if p.Config.SMTPURL != nil {
		if p.mailer, err = mail.NewSMTP(p.Config.SMTPURL, p.Config.MailFrom, p.Config.BaseURL.Hostname()); err != nil {
			return fmt.Errorf("SIGNPOST_SMTP_URL: %w", err)
		}
	}
	if p.Config.ClickHouseURL != nil {
		p.ClickHouse = clickhouse.New(*p.Config.ClickHouseURL, p.Stores.Visits)
	}
	p.guard = outbound.NewGuard(p.Config.OutboundAllow)
	p.Agents = useragent.NewClassifier()
	p.blocklist = abuse.NewBlocklist(p.Stores.Abuse)
	p.poster = abuse.ScreenedPoster{Poster: outbound.NewPoster(p.guard, outbound.PostTimeout), Blocklist: p.blocklist}
	p.patterns = cache.NewPatterns(p.Stores.Links)
	p.linkCache = cache.NewLinks(abuse.ScreenedLinks{Source: p.Stores.Links, Blocklist: p.blocklist}, p.patterns, p.Config.CacheBytes)
	p.actorCache = cache.NewActors(p.Stores.Accounts)
	if p.Directory, err = domains.NewDirectory(p, p.Stores.Domains, p.Config.BaseURL); err != nil {
		return err
	}
	if p.settings, err = team.NewDirectory(p, p.Stores.Accounts); err != nil {
		return err
	}
	return cmp.Or(p.patterns.Reload(p, ""), p.blocklist.Reload(p, ""))
}

// listenForChanges keeps what is held in memory true, whichever process writes.
func (p *Product) listenForChanges() {
	p.Stores.Listen(change.Keys, p.linkCache.Forget)
	p.Stores.Listen(change.Patterns, p.patterns.Reload)
	p.Stores.Listen(change.ExactKeys, p.patterns.NoteKey)
	p.Stores.Listen(change.Access, p.actorCache.Forget)
	p.Stores.Listen(change.Domains, func(ctx context.Context, _ string) error { return p.Directory.Reload(ctx) })
	p.Stores.Listen(change.Settings, func(ctx context.Context, _ string) error { return p.settings.Reload(ctx) })
	p.Stores.Listen(change.Blocklist, p.blocklist.Reload)
	// Links are screened as they are read into the cache.
	p.Stores.Listen(change.Blocklist, func(ctx context.Context, _ string) error { return p.linkCache.Forget(ctx, "") })
}

func (p *Product) buildServices() {
	baseURL, pictures := p.Config.BaseURL.String(), picture.NewProcessor()
	signer := jwt.NewSigner(p.Stores.Instance().TokenSecret)
	policy := account.Policy{BaseURL: baseURL, OpenSignup: p.Config.OpenSignup, RequireSSO: p.Config.OIDC.Required}
	p.screen = abuse.NewScreen(p.blocklist, p.Directory, p.linkCache)
	webhookScreen := func(url string) error { return cmp.Or(p.guard.Check(url), p.screen(url)) }

	p.Audit = account.NewAuditLog(p.Stores.Accounts, p.Log)
	p.Accounts = account.NewService(p.Stores.Accounts, p.actorCache, signer, p.mailer, p.Audit, policy)
	p.Teams = team.NewService(p.Stores.Accounts, p.Accounts, signer, p.mailer, p.Audit)
	p.SSO, p.ssoChecks = p.newSSO()
	p.Submissions = submission.NewService(p.Stores.Accounts, p.Log)
	p.Domains = domains.NewService(p.Stores.Domains, p.Directory, dns.Resolver{Resolver: net.DefaultResolver},
		abuse.NewDomainScreen(p.blocklist, p.Directory), p.Audit)
	p.Links = link.NewService(p.Stores.Links, p.Directory, link.Policy{
		Screen: p.screen, WebhookScreen: webhookScreen, Blocks: p.blocklist.Blocks,
		Quota: abuse.NewQuota(p.Directory, p.Config.CreateLimit), CountriesUnknown: !p.Config.KnowsCountries(),
	})
	p.Tester = &click.Tester{
		Links: p.linkCache, Caps: p.Stores.Links, Agents: p.Agents, Screen: p.screen, Domains: p.Directory, Workspaces: p.settings,
	}
	p.Health = p.newHealthChecks()
	p.Codes = qr.NewService(p.Stores.Links, p.Links, pictures)
	p.Uploads = upload.NewService(p.Stores.Links, pictures, p.Directory)
	p.Visits = visit.NewService(p.Stores.Visits, p.Directory)
	p.Stats = stats.NewService(p.reportStore(), p.Directory, p.settings)
	p.Splits = split.NewService(p.Stores.Conversions, p.Links, p.Stats)
	p.Shares = share.NewService(p.Stores.Shares, p.Links, p.Stats, p.Audit, baseURL)
	var reportMailer account.Mailer // a report holds links' keys, so it must not go to the log as other mail does
	if p.Config.SMTPURL != nil {
		reportMailer = p.mailer
	}
	p.Views = view.NewService(p.Stores.Shares, p.Stats, reportMailer, baseURL)
	p.Webhooks = webhook.NewService(p.Stores.Webhooks, p.poster, webhookScreen, p.Audit)
	p.Abuse = abuse.NewService(abuse.Parts{
		Store: p.Stores.Abuse, Links: p.linkCache, Domains: p.Directory, Blocklist: p.blocklist, Mailer: p.mailer, Log: p.Log,
	})
}

// reportStore answers reports, and so decides what is kept of a visit that expires.
type reportStore interface {
	stats.Store
	ExpireVisits(ctx context.Context, before time.Time) error
}

func (p *Product) reportStore() reportStore {
	if p.ClickHouse != nil {
		return p.ClickHouse
	}
	return p.Stores.Visits
}

func (p *Product) newHealthChecks() *health.Service {
	parts := health.Parts{Store: p.Stores.Links, Links: p.Links, Domains: p.Directory, Owners: p.Stores.Webhooks, Mailer: p.mailer}
	if p.Config.FetchPreviews {
		parts.Prober = outbound.NewProber(p.guard)
	}
	return health.NewService(parts)
}

// NewDoctor returns the checks, which fetch through a transport.
func (p *Product) NewDoctor(transport http.RoundTripper) *doctor.Service {
	parts := doctor.Parts{
		Domains: p.Domains, Directory: p.Directory, Files: outbound.NewFileFetcher(transport), Database: p.Stores.Ping,
		Proxies: p.Stores.Domains, TrustedProxies: p.Config.TrustedProxies, Instance: p.Stores.Instance().DatabaseID,
		HasSearchIndex: p.Stores.Links.HasSearchIndex, SSO: p.ssoChecks,
	}
	if smtp, ok := p.mailer.(*mail.SMTP); ok {
		parts.Mail = smtp.Check
	}
	if p.ClickHouse != nil {
		parts.ClickHouse = p.ClickHouse.Check
	}
	return doctor.NewService(parts)
}

// NewTransfers returns the imports, which keep their files in a folder.
func (p *Product) NewTransfers(folder spool.Folder) *transfer.Service {
	return transfer.NewService(p.Stores.Links, p.Links, p.Directory, folder, xlsx.Opener(string(folder)), p.Log)
}
