package webhook

import (
	"maps"
	"slices"

	"signpost/domain/account"
)

// All senders share one budget of memory, counted in slots of about 64 KB. A slot pays for one request in flight
// with its connection and a few events, and for a part of the queue that is read ahead.
const (
	eventsPerSlot       = 16
	queuedEventsPerSlot = 128
	// slotsPerFastSender lets a sender read about as much of its queue as it can deliver in one loop.
	slotsPerFastSender = 80
)

// poolSlots is what one workspace's endpoints in one condition can hold. All workspaces together can hold twice that.
// The conditions have separate budgets so that receivers which hang, and are Failing after one try, delay none that works.
var poolSlots = [Conditions]int{Untried: 256, Working: 768, Failing: 256}

// Pool is the endpoints of one workspace that are in one condition.
type Pool struct {
	WorkspaceID account.WorkspaceID
	Condition   Condition
}

// Candidate is an endpoint with work due.
type Candidate struct {
	ID EndpointID
	Pool
	BatchSize int
}

// Saturated lists the budgets that are used up.
type Saturated struct {
	Conditions []Condition
	Pools      []Pool
}

// slotsPerRequest is the least that a sender needs.
func slotsPerRequest(batchSize int) int {
	return (batchSize + eventsPerSlot - 1) / eventsPerSlot
}

type usage struct {
	senders, slots int
}

type reservation struct {
	Pool
	slots int
}

// budget tracks the senders that run in this process, and the slots that they hold.
type budget struct {
	running     map[EndpointID]reservation
	byPool      map[Pool]usage
	byCondition [Conditions]usage
}

func newBudget() budget {
	return budget{running: map[EndpointID]reservation{}, byPool: map[Pool]usage{}}
}

// reserve gives slots to as many of the candidates as fit, in order, and returns those.
func (b *budget) reserve(candidates []Candidate) (admitted []EndpointID) {
	waiting := map[Pool]int{}
	for _, c := range candidates {
		waiting[c.Pool]++
	}
	for _, c := range candidates {
		limit := poolSlots[c.Condition]
		_, running := b.running[c.ID]
		if !running && b.byPool[c.Pool].slots < limit && b.byCondition[c.Condition].slots < 2*limit {
			held := reservation{Pool: c.Pool, slots: b.share(c, waiting[c.Pool])}
			b.running[c.ID] = held
			b.add(c.Pool, 1, held.slots)
			admitted = append(admitted, c.ID)
		}
		waiting[c.Pool]--
	}
	return admitted
}

// share divides two thirds of a budget evenly. The last third is only given out one request at a time,
// so that the first senders to start cannot shut out later ones.
func (b *budget) share(c Candidate, waiting int) int {
	least := slotsPerRequest(c.BatchSize)
	if c.Condition != Working {
		return least
	}
	shared := poolSlots[Working] * 2 / 3
	pool, all := b.byPool[c.Pool], b.byCondition[Working]
	return max(least, min(
		max(slotsPerFastSender, 10*least),
		shared/(pool.senders+waiting), shared-pool.slots,
		2*shared/(all.senders+waiting), 2*shared-all.slots,
	))
}

func (b *budget) release(id EndpointID) {
	held := b.running[id]
	delete(b.running, id)
	b.add(held.Pool, -1, -held.slots)
}

func (b *budget) add(to Pool, senders, slots int) {
	pool, all := b.byPool[to], &b.byCondition[to.Condition]
	all.senders, all.slots = all.senders+senders, all.slots+slots
	if b.byPool[to] = (usage{senders: pool.senders + senders, slots: pool.slots + slots}); b.byPool[to].senders == 0 {
		delete(b.byPool, to)
	}
}

func (b *budget) endpoints() []EndpointID {
	return slices.Collect(maps.Keys(b.running))
}

func (b *budget) saturated() (full Saturated) {
	for condition, used := range b.byCondition {
		if used.slots >= 2*poolSlots[condition] {
			full.Conditions = append(full.Conditions, Condition(condition))
		}
	}
	for pool, used := range b.byPool {
		if used.slots >= poolSlots[pool.Condition] {
			full.Pools = append(full.Pools, pool)
		}
	}
	return full
}
