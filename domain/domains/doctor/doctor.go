// Package doctor finds what keeps a server or its domains from working, and says how to mend it.
package doctor

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
	"signpost/domain/domains"
)

const checkTimeout = 15 * time.Second

// Level says how much a finding matters.
type Level string

// The levels, as the API spells them.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Finding is the result of one check.
type Finding struct {
	Subject string `json:"subject" doc:"What was checked."`
	Level   Level  `json:"level" enum:"ok,warning,problem"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty" doc:"How to mend it."`
}

// Check tries one part of the server.
type Check func(ctx context.Context) error

// Parts are what a Service examines.
type Parts struct {
	Domains   *domains.Service
	Directory *domains.Directory
	Files     Fetcher
	Database  Check
	// HasSearchIndex is false where the database could not create one.
	HasSearchIndex func(ctx context.Context) (bool, error)
	// ClickHouse counts the visits that it lacks. It is nil where reports run on the database.
	ClickHouse func(ctx context.Context) (behind int64, err error)
	// Mail is nil when mail goes to the log.
	Mail Check
	// SSO is nil for a server with no single sign-on.
	SSO            *SSO
	Proxies        Proxies
	TrustedProxies []netip.Prefix
	// Instance is what this installation answers in InstanceHeader.
	Instance string
}

// Service runs the checks.
type Service struct {
	Parts
	runs *limit.Limiter[account.WorkspaceID]
}

// NewService returns the doctor.
func NewService(parts Parts) *Service {
	return &Service{Parts: parts, runs: limit.New[account.WorkspaceID]("checks", 60, time.Minute)}
}

// CheckDomain fetches one of the workspace's domains as Apple and Google would.
func (s *Service) CheckDomain(ctx context.Context, actor account.Actor, id domains.ID) ([]Finding, error) {
	domain, err := s.Domains.Get(ctx, actor, id)
	switch {
	case err != nil:
		return nil, err
	case domain.WorkspaceID != actor.WorkspaceID:
		return nil, fault.New(fault.Forbidden, "the base domain belongs to the operator's workspace")
	case !domain.Verified:
		return []Finding{{
			Subject: domain.Host, Level: Problem, Message: "The domain is not verified, so it is not served.",
			Remedy: fmt.Sprintf("Publish a TXT record at %s with the value %s, and then verify the domain.", domain.Proof.Name, domain.Proof.Value),
		}}, nil
	}
	if err := s.runs.Unless(actor.Unmetered).Take(actor.WorkspaceID); err != nil {
		return nil, err
	}
	return s.examine(ctx, s.Directory.ByID(id)), nil
}

// CheckServer tries the database and the mail server, for the operator.
func (s *Service) CheckServer(ctx context.Context, actor account.Actor) ([]Finding, error) {
	if err := actor.MayOperate(); err != nil {
		return nil, err
	}
	return s.server(ctx), nil
}

func (s *Service) server(ctx context.Context) []Finding {
	return slices.Concat([]Finding{s.database(ctx), s.mail(ctx)}, s.clickHouse(ctx), s.singleSignOn(ctx), s.search(ctx), s.proxies(ctx))
}

// CheckAll is for a command: it checks the server and the named domains, or every one if none is named.
func (s *Service) CheckAll(ctx context.Context, hosts []string) ([]Finding, error) {
	var chosen []*domains.Domain
	for _, host := range hosts {
		domain, served := s.Directory.Named(host)
		if !served {
			return nil, fault.New(fault.NotFound, "%s is not a verified domain", host)
		}
		chosen = append(chosen, domain)
	}
	if len(hosts) == 0 {
		// A second host is examined with its main domain.
		chosen = slices.DeleteFunc(s.Directory.All(), func(d *domains.Domain) bool { return d.Main != nil })
	}
	byDomain := make([][]Finding, len(chosen))
	var examining errgroup.Group
	examining.SetLimit(8)
	for i, domain := range chosen {
		examining.Go(func() error {
			byDomain[i] = s.examine(ctx, domain)
			return ctx.Err()
		})
	}
	err := examining.Wait()
	return append(s.server(ctx), slices.Concat(byDomain...)...), err
}

// DatabaseProblem is the finding for a database that cannot be opened or does not answer.
func DatabaseProblem(err error) Finding {
	return Finding{
		Subject: "Database", Level: Problem, Message: err.Error(),
		Remedy: "Check SIGNPOST_DATABASE_URL and that PostgreSQL is running; on SQLite, that SIGNPOST_DATA_DIR can be written and has room.",
	}
}

func (s *Service) database(ctx context.Context) Finding {
	if err := s.Database.run(ctx); err != nil {
		return DatabaseProblem(err)
	}
	return Finding{Subject: "Database", Level: OK, Message: "It answers."}
}

func (s *Service) search(ctx context.Context) []Finding {
	if has, err := s.HasSearchIndex(ctx); has || err != nil { // the database has a finding of its own
		return nil
	}
	return []Finding{{
		Subject: "Search", Level: Warning,
		Message: "PostgreSQL's extension pg_trgm could not be created, so a search may read every link.",
		Remedy: "As the database's administrator, run: CREATE EXTENSION IF NOT EXISTS pg_trgm; " +
			"CREATE INDEX link_trigrams ON link_texts USING gin (ascii gin_trgm_ops) WITH (gin_pending_list_limit = 512);",
	}}
}

func (s *Service) mail(ctx context.Context) Finding {
	if s.Mail == nil {
		return Finding{
			Subject: "Mail", Level: Warning, Message: "No mail server is set, so sign-in links go to the log.",
			Remedy: "Set SIGNPOST_SMTP_URL before anyone else needs to sign in.",
		}
	}
	if err := s.Mail.run(ctx); err != nil {
		return Finding{
			Subject: "Mail", Level: Problem, Message: err.Error(),
			Remedy: "Check the host, port, user and password in SIGNPOST_SMTP_URL. Port 465 takes smtps://, and 587 smtp://.",
		}
	}
	return Finding{Subject: "Mail", Level: OK, Message: "The mail server accepts a connection. No mail was sent."}
}

func (c Check) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return c(ctx)
}
