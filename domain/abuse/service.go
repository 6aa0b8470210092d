// Package abuse keeps a server that strangers can use from serving phishing and spam: a quota on new links,
// a blocklist of hosts, visitors' reports, and the operator's switches for a link or an account.
package abuse

import (
	"log/slog"
	"net/netip"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/limit"
	"signpost/domain/click"
	"signpost/domain/domains"
)

// Store keeps blocked hosts, reports and what is disabled.
type Store interface {
	HostStore
	ReportStore
	DisableStore
}

// Parts are what a Service works with.
type Parts struct {
	Store     Store
	Links     click.Links
	Domains   *domains.Directory
	Blocklist *Blocklist
	Mailer    account.Mailer
	Log       *slog.Logger
}

// Service holds the use cases. All but Report are the operator's.
type Service struct {
	Parts
	reportsByClient *limit.Limiter[netip.Prefix]
	mails           *limit.Limiter[struct{}]
}

// NewService returns the use cases against abuse.
func NewService(parts Parts) *Service {
	return &Service{
		Parts:           parts,
		reportsByClient: limit.New[netip.Prefix]("reports from this client", 20, time.Hour),
		mails:           limit.New[struct{}]("mails about reports", 10, time.Hour),
	}
}
