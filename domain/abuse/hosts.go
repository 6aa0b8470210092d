package abuse

import (
	"context"
	"io"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

// HostStore keeps the blocklist. Its writes announce themselves to every Blocklist.
type HostStore interface {
	BlockHosts(ctx context.Context, hosts []string) error
	UnblockHosts(ctx context.Context, hosts []string) error
	CountBlockedHosts(ctx context.Context) (int, error)
	// CountBlockedAmong tells how many of the hosts are on the list.
	CountBlockedAmong(ctx context.Context, hosts []string) (int, error)
	// BlockedHosts returns those after one, in order, that contain a text.
	BlockedHosts(ctx context.Context, containing, after string, limit int) ([]string, error)
}

// BlocklistResult is what a list of hosts did to the blocklist.
type BlocklistResult struct {
	Changed      int           `json:"changed" doc:"Hosts that this call blocked, or unblocked."`
	Unchanged    int           `json:"unchanged" doc:"Hosts that were that way already."`
	Skipped      int           `json:"skipped" doc:"Entries that name no whole host."`
	FirstSkipped []SkippedLine `json:"firstSkipped,omitempty"`
}

// Block adds the hosts in a list. Links that lead to them stop until they are unblocked.
func (s *Service) Block(ctx context.Context, actor account.Actor, list io.Reader) (BlocklistResult, error) {
	file, blocked, err := s.compare(ctx, actor, list)
	if err != nil {
		return BlocklistResult{}, err
	}
	held, err := s.Store.CountBlockedHosts(ctx)
	if err != nil {
		return BlocklistResult{}, err
	}
	added := len(file.hosts) - blocked
	if held+added > MaxHosts {
		return BlocklistResult{}, fault.New(fault.Conflict, "the blocklist can hold %d hosts, and has room for %d more", MaxHosts, MaxHosts-held)
	}
	return file.result(added), s.Store.BlockHosts(ctx, file.hosts)
}

// Unblock removes the hosts in a list. A subdomain of a host that stays blocked stays blocked too.
func (s *Service) Unblock(ctx context.Context, actor account.Actor, list io.Reader) (BlocklistResult, error) {
	file, blocked, err := s.compare(ctx, actor, list)
	if err != nil {
		return BlocklistResult{}, err
	}
	return file.result(blocked), s.Store.UnblockHosts(ctx, file.hosts)
}

// compare reads a list, and counts its hosts that are blocked now.
func (s *Service) compare(ctx context.Context, actor account.Actor, list io.Reader) (file hostFile, blocked int, err error) {
	if err := actor.MayOperate(); err != nil {
		return file, 0, err
	}
	switch file, err = readHostFile(list); {
	case err != nil:
		return file, 0, err
	case len(file.hosts) == 0 && file.skipped > 0:
		return file, 0, fault.Field("hosts", "cannot be read: line %d %s", file.firstSkipped[0].Line, file.firstSkipped[0].Reason)
	case len(file.hosts) == 0:
		return file, 0, fault.Field("hosts", "is empty")
	}
	blocked, err = s.Store.CountBlockedAmong(ctx, file.hosts)
	return file, blocked, err
}

func (f *hostFile) result(changed int) BlocklistResult {
	return BlocklistResult{Changed: changed, Unchanged: len(f.hosts) - changed, Skipped: f.skipped, FirstSkipped: f.firstSkipped}
}

// BlockedHosts returns a page of the blocklist in order. after is the last host of the page before, or "".
func (s *Service) BlockedHosts(ctx context.Context, actor account.Actor, search, after string, limit int) ([]string, error) {
	if err := actor.MayOperate(); err != nil {
		return nil, err
	}
	if host, err := cleanHost(strings.TrimSpace(search)); err == nil && !isDigits(search) {
		search = host
	}
	return s.Store.BlockedHosts(ctx, strings.ToLower(strings.TrimSpace(plaintext.Storable(search))), plaintext.Storable(after), limit)
}

// isDigits spots the start of an address, such as 203.0, which cleanHost would read as a whole one.
func isDigits(search string) bool {
	return strings.Trim(search, "0123456789. ") == ""
}
