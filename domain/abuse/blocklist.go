package abuse

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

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

	mutex  sync.RWMutex
	hashes []uint64
}

// NewBlocklist returns a list that is empty until Reload.
func NewBlocklist(source HostSource) *Blocklist {
	return &Blocklist{source: source, seed: maphash.MakeSeed()}
}

// Reload reads one host again, or all for "". It listens to change.Blocklist.
func (b *Blocklist) Reload(ctx context.Context, host string) error {
	b.reloading.Lock()
	defer b.reloading.Unlock()
	var hashes []uint64
	if host != "" {
		stale := b.hash(host)
		hashes = slices.DeleteFunc(slices.Clone(b.hashes), func(hash uint64) bool { return hash == stale })
	}
	if err := b.source.EachBlockedHost(ctx, host, func(host string) { hashes = append(hashes, b.hash(host)) }); err != nil {
		return err
	}
	slices.Sort(hashes)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.hashes = hashes
	return nil
}

// Blocks reports whether a cleaned URL leads to a blocked host, or to a subdomain of one.
func (b *Blocklist) Blocks(url string) bool {
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	return len(b.hashes) > 0 && slices.ContainsFunc(weburl.HostsIn(url), b.covers)
}

// BlocksHost is Blocks for a host alone.
func (b *Blocklist) BlocksHost(host string) bool {
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	return b.covers(host)
}

func (b *Blocklist) empty() bool {
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	return len(b.hashes) == 0
}

func (b *Blocklist) covers(host string) bool {
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if _, found := slices.BinarySearch(b.hashes, b.hash(host)); found {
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
