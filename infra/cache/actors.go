package cache

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"signpost/domain/account"
)

const (
	maxActors = 10_000
	// actorTTL makes the source record a token's use once a minute. Revocation does not wait for it: see Forget.
	actorTTL = time.Minute
)

// Actors is an account.Actors that remembers its source's answers.
type Actors struct {
	source account.Actors
	actors *otter.Cache[actorKey, account.Actor]
	// generation goes up to forget everything, reads that are under way included.
	generation atomic.Int64
}

type actorKey struct {
	credentialID string
	generation   int64
}

// NewActors returns an empty cache.
func NewActors(source account.Actors) *Actors {
	return &Actors{source: source, actors: otter.Must(&otter.Options[actorKey, account.Actor]{
		MaximumSize:      maxActors,
		ExpiryCalculator: otter.ExpiryWriting[actorKey, account.Actor](actorTTL),
	})}
}

// Actor implements account.Actors.
func (c *Actors) Actor(ctx context.Context, credentialID string) (account.Actor, error) {
	wanted := actorKey{credentialID: credentialID, generation: c.generation.Load()}
	return c.actors.Get(ctx, wanted, otter.LoaderFunc[actorKey, account.Actor](func(ctx context.Context, wanted actorKey) (account.Actor, error) {
		return c.source.Actor(ctx, wanted.credentialID)
	}))
}

// Forget listens to change.Access, whose subject is a credential's id.
func (c *Actors) Forget(_ context.Context, credentialID string) error {
	if credentialID == "" {
		c.generation.Add(1)
	} else {
		c.actors.Invalidate(actorKey{credentialID: credentialID, generation: c.generation.Load()})
	}
	return nil
}
