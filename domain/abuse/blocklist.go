package abuse

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"signpost/domain/base/weburl"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/domain/link/preview"
)

// HostSource reads the stored blocklist.
type HostSource interface {
	// EachBlockedHost passes every blocked host to use, or with only set, that one if it is blocked.
	EachBlockedHost(ctx context.Context, only string, use func(host string)) error
}

// Blocklist holds the blocked hosts in memory, as sorted hashes: a published list of a million takes 8 MB.
type Blocklist struct {
	source    HostSource
	seed      maphash.Seed
	reloading sync.Mutex
	hashes    atomic.Pointer[[]uint64]
}

// NewBlocklist returns a list that is empty until Reload.
func NewBlocklist(source HostSource) *Blocklist {
	b := &Blocklist{source: source, seed: maphash.MakeSeed()}
	b.hashes.Store(new([]uint64))
	return b
}

// Reload reads one host again, or all for "". It listens to change.Blocklist.
func (b *Blocklist) Reload(ctx context.Context, host string) error {
	b.reloading.Lock()
	defer b.reloading.Unlock()
	var hashes []uint64
	if host != "" {
		stale := b.hash(host)
		hashes = slices.DeleteFunc(slices.Clone(*b.hashes.Load()), func(hash uint64) bool { return hash == stale })
	}
	if err := b.source.EachBlockedHost(ctx, host, func(host string) { hashes = append(hashes, b.hash(host)) }); err != nil {
		return err
	}
	slices.Sort(hashes)
	b.hashes.Store(&hashes)
	return nil
}

// Blocks reports whether a cleaned URL leads to a blocked host, or to a subdomain of one.
func (b *Blocklist) Blocks(url string) bool {
	return !b.empty() && slices.ContainsFunc(weburl.HostsIn(url), b.blocksHost)
}

func (b *Blocklist) empty() bool {
	return len(*b.hashes.Load()) == 0
}

func (b *Blocklist) blocksHost(host string) bool {
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if _, found := slices.BinarySearch(*b.hashes.Load(), b.hash(host)); found {
			return true
		}
	}
	return false
}

func (b *Blocklist) hash(host string) uint64 {
	return maphash.String(b.seed, host)
}

// ScreenedLinks switches off the links that lead to a blocked host as they are read into the cache,
// so that blocking a host stops the links that exist, and a click pays nothing for it.
type ScreenedLinks struct {
	Source interface {
		LinksAt(ctx context.Context, slot link.Slot, path string) ([]key.Key, []*link.Link, error)
	}
	Blocklist *Blocklist
}

// LinksAt implements cache.SlotSource.
func (s ScreenedLinks) LinksAt(ctx context.Context, slot link.Slot, path string) ([]key.Key, []*link.Link, error) {
	keys, links, err := s.Source.LinksAt(ctx, slot, path)
	for _, l := range links {
		for destination := range l.Destinations() {
			l.Disabled = l.Disabled || s.Blocklist.Blocks(destination)
		}
		s.Blocklist.screenPreview(l)
	}
	return keys, links, err
}

func (b *Blocklist) screenPreview(l *link.Link) {
	if b.empty() {
		return // most servers block nothing, and need not parse each link's head
	}
	l.Preview, l.FetchedHead = l.Preview.WithoutURLs(b.Blocks), preview.HeadWithoutURLs(l.FetchedHead, b.Blocks)
}
