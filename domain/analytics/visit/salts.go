package visit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// Salt is a secret that makes a hash of a visitor impossible to recompute without it.
type Salt [32]byte

// Hash returns a number that stands for an address and a user agent, for as long as the salt exists.
func (s *Salt) Hash(address netip.Addr, userAgent string) uint64 {
	var stack [320]byte
	bytes := address.As16()
	sum := sha256.Sum256(append(append(append(stack[:0], s[:]...), bytes[:]...), userAgent...))
	return binary.LittleEndian.Uint64(sum[:])
}

// SaltStore shares salts between replicas.
type SaltStore interface {
	// RotateSalts stores each offered salt whose day has none, destroys those of earlier days, and returns the rest.
	RotateSalts(ctx context.Context, offered map[Day]Salt) (map[Day]Salt, error)
}

// Salts holds a salt for each date that is today in some workspace, and for the next, so that midnight makes no click wait.
type Salts struct {
	store    SaltStore
	zones    func() []*time.Location
	swapping sync.Mutex
	byDay    atomic.Pointer[map[Day]Salt]
}

// NewSalts loads the salts once. zones returns those of the workspaces. Call Rotate when they change, and at least hourly.
func NewSalts(ctx context.Context, store SaltStore, zones func() []*time.Location) (*Salts, error) {
	salts := &Salts{store: store, zones: zones}
	salts.byDay.Store(&map[Day]Salt{})
	return salts, salts.Rotate(ctx)
}

// Rotate forgets the salts of the days that are over in every workspace, here and in the store.
func (s *Salts) Rotate(ctx context.Context) error {
	now := time.Now()
	first, last := DayOf(now), DayOf(now)
	for _, zone := range s.zones() {
		first, last = min(first, DayIn(now, zone)), max(last, DayIn(now, zone))
	}
	// Those in use are offered again, since a database that crashes may forget them.
	offered := map[Day]Salt{}
	for day := first; day <= last+1; day++ {
		salt, inUse := (*s.byDay.Load())[day]
		if !inUse {
			rand.Read(salt[:])
		}
		offered[day] = salt
	}
	byDay, err := s.store.RotateSalts(ctx, offered)
	if err == nil {
		s.byDay.Store(&byDay)
	}
	return err
}

// Visitor returns the day's hash of a visitor.
func (s *Salts) Visitor(day Day, address netip.Addr, userAgent string) uint64 {
	salt, ok := (*s.byDay.Load())[day]
	if !ok {
		salt = s.localSalt(day)
	}
	return salt.Hash(address, userAgent)
}

// localSalt covers a store that has been down for over a day. Replicas then count a visitor once each.
func (s *Salts) localSalt(day Day) Salt {
	s.swapping.Lock()
	defer s.swapping.Unlock()
	salt, ok := (*s.byDay.Load())[day]
	if !ok {
		rand.Read(salt[:])
		byDay := maps.Clone(*s.byDay.Load())
		// Dates around the world are at most two days apart.
		maps.DeleteFunc(byDay, func(old Day, _ Salt) bool { return old < day-2 })
		byDay[day] = salt
		s.byDay.Store(&byDay)
	}
	return salt
}
