package cli

import (
	"context"

	"signpost/domain/abuse"
	"signpost/domain/change"
)

type abuseCommands struct {
	Block   blockCommand   `cmd:"" help:"Block destination hosts, with their subdomains."`
	Unblock unblockCommand `cmd:"" help:"Take hosts off the blocklist."`
	Disable disableCommand `cmd:"" help:"Switch off a link, or an account with its sessions, tokens and links."`
	Enable  enableCommand  `cmd:"" help:"Switch a link or an account on again."`
}

type abuseParts struct {
	abuse *abuse.Service
}

func (s *serving) wireAbuse() error {
	// Only the server has a quota: whoever can run a command holds the database.
	s.links.Ration(abuse.NewQuota(s.directory, s.config.CreateLimit))
	s.abuse = s.newAbuse()
	s.api.MountAbuse(s.abuse)
	return nil
}

// wireBlocklist has the domains and the links read again after each change, since both are screened as they are read.
func (p *product) wireBlocklist() error {
	p.store.Listen(change.Blocklist, p.blocklist.Reload)
	p.store.Listen(change.Blocklist, func(ctx context.Context, _ string) error { return p.directory.Reload(ctx) })
	p.store.Listen(change.Blocklist, func(ctx context.Context, _ string) error { return p.linkCache.Forget(ctx, "") })
	if err := p.blocklist.Reload(p, ""); err != nil {
		return err
	}
	return p.directory.Heed(p, p.blocklist)
}

func (p *product) newAbuse() *abuse.Service {
	return abuse.NewService(abuse.Parts{Store: p.store, Links: p.linkCache, Domains: p.directory, Mailer: p.mailer, Log: p.log})
}
