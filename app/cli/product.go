package cli

import (
	"context"
	"errors"
	"fmt"

	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/change"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/stats"
	"signpost/domain/visit"
	"signpost/infra/cache"
	"signpost/infra/jwt"
	"signpost/infra/mail"
	"signpost/infra/outbound"
	"signpost/infra/store"
	"signpost/infra/useragent"
)

// product holds the use cases, wired to their adapters. The server and the other commands share it.
type product struct {
	invocation
	store     *store.Store
	guard     *outbound.Guard
	mailer    account.Mailer
	agents    *useragent.Classifier
	linkCache *cache.Links
	directory *domains.Directory
	blocklist *abuse.Blocklist

	accounts *account.Service
	links    *link.Service
	visits   *visit.Service
	stats    *stats.Service
}

// withProduct opens the store, runs use, and closes the store.
func withProduct(in invocation, use func(*product) error) error {
	opened, err := openStore(in)
	if err != nil {
		return err
	}
	p := &product{invocation: in, store: opened}
	if err = p.wire(); err == nil {
		err = use(p)
	}
	return errors.Join(err, opened.Close())
}

func openStore(in invocation) (*store.Store, error) {
	opened, err := store.Open(in, in.storeOptions())
	if err != nil {
		return nil, fmt.Errorf("%s cannot be opened: %w", in.database(), err)
	}
	return opened, nil
}

func (in invocation) storeOptions() store.Options {
	return store.Options{DatabaseURL: in.config.DatabaseURL, DataDir: in.config.DataDir, FetchPreviews: in.config.FetchPreviews}
}

// database names the database in an error, by the setting that chose it.
func (in invocation) database() string {
	if in.config.DatabaseURL != "" {
		return "the database of SIGNPOST_DATABASE_URL"
	}
	return "the database in SIGNPOST_DATA_DIR"
}

func (p *product) wire() (err error) {
	p.mailer = mail.NewLog(p.log)
	if p.config.SMTPURL != nil {
		if p.mailer, err = mail.NewSMTP(p.config.SMTPURL, p.config.MailFrom); err != nil {
			return fmt.Errorf("SIGNPOST_SMTP_URL: %w", err)
		}
	}
	if p.directory, err = domains.NewDirectory(p, p.store, p.config.BaseURL); err != nil {
		return err
	}
	p.guard = outbound.NewGuard(p.config.OutboundAllow)
	p.agents = useragent.NewClassifier()
	p.blocklist = abuse.NewBlocklist(p.store)
	p.linkCache = cache.NewLinks(abuse.ScreenedLinks{Source: p.store, Blocklist: p.blocklist})
	actors := cache.NewActors(p.store)

	p.store.Listen(change.Keys, p.linkCache.Forget)
	p.store.Listen(change.Access, actors.Forget)
	p.store.Listen(change.Domains, func(ctx context.Context, _ string) error { return p.directory.Reload(ctx) })

	p.accounts = account.NewService(p.store, actors, jwt.NewSigner(p.store.Instance().TokenSecret), p.mailer,
		account.Policy{BaseURL: p.config.BaseURL.String(), OpenSignup: p.config.OpenSignup})
	p.links = link.NewService(p.store, p.directory, link.WebhookScreen(p.guard.Check), link.URLScreen(p.directory.Screen))
	p.visits = visit.NewService(p.store, p.directory)
	p.stats = stats.NewService(p.store, p.directory)
	return p.wireBlocklist()
}
