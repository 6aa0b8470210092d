package visit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// Day counts UTC days since 1970.
type Day int64

// DayOf returns the UTC day of a time.
func DayOf(at time.Time) Day {
	return Day(at.Unix() / (24 * 60 * 60))
}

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

// Salts holds the day's salt in memory, and tomorrow's too, so that midnight makes no click wait.
type Salts struct {
	store    SaltStore
	swapping sync.Mutex
	byDay    atomic.Pointer[map[Day]Salt]
}

// NewSalts loads the salts once. Call Rotate at least hourly.
func NewSalts(ctx context.Context, store SaltStore) (*Salts, error) {
	salts := &Salts{store: store}
	salts.byDay.Store(&map[Day]Salt{})
	return salts, salts.Rotate(ctx)
}

// Rotate forgets the salts of past days, here and in the store.
func (s *Salts) Rotate(ctx context.Context) error {
	// Those in use are offered again, since a database that crashes may forget them.
	today, offered := DayOf(time.Now()), map[Day]Salt{}
	for _, day := range []Day{today, today + 1} {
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
func (s *Salts) Visitor(at time.Time, address netip.Addr, userAgent string) uint64 {
	salt, ok := (*s.byDay.Load())[DayOf(at)]
	if !ok {
		salt = s.improvise(DayOf(at))
	}
	return salt.Hash(address, userAgent)
}

// improvise covers a store that has been down for over a day. Replicas then count a visitor once each.
func (s *Salts) improvise(day Day) Salt {
	s.swapping.Lock()
	defer s.swapping.Unlock()
	salt, ok := (*s.byDay.Load())[day]
	if !ok {
		rand.Read(salt[:])
		s.byDay.Store(&map[Day]Salt{day: salt})
	}
	return salt
}
