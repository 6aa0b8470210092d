package webhook

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/account"
	"signpost/e2e/seeded"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func TestEveryEventIsEitherSentOrKept(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var batches []QueuedBatch
		var all []EventID
		for i := range rapid.IntRange(0, 8).Draw(t, "batches") {
			batch := QueuedBatch{ID: int64(i + 1), Fixed: rapid.Bool().Draw(t, "sealed"), DueAt: noon.Add(time.Duration(i-4) * time.Second)}
			for range rapid.IntRange(1, 12).Draw(t, "size") {
				all = append(all, LinkEventID(int64(len(all)+1)))
				batch.Events = append(batch.Events, all[len(all)-1])
			}
			batches = append(batches, batch)
		}
		batchSize := rapid.IntRange(1, 20).Draw(t, "batchSize")
		requests := plan(batches, batchSize, rapid.IntRange(1, 100).Draw(t, "limit"), noon)
		pickProbe(requests)

		var accounted []EventID
		for i := range requests {
			require.LessOrEqual(t, len(requests[i].Events), batchSize)
			if requests[i].ended = rapid.Bool().Draw(t, "ended"); requests[i].ended {
				accounted = append(accounted, requests[i].Events...)
			}
		}
		done, remains := remaining(batches, requests)
		for _, batch := range append(slices.DeleteFunc(batches, func(p QueuedBatch) bool { return slices.Contains(done, p.ID) }), remains...) {
			accounted = append(accounted, batch.Events...)
		}
		require.ElementsMatch(t, all, accounted)
	})
}

func TestABatchLeavesWhenFullOrOld(t *testing.T) {
	batches := []QueuedBatch{{Events: visits(1, 2), DueAt: noon}, {Events: visits(3, 4), DueAt: noon.Add(time.Second)}}
	assert.Len(t, plan(batches, 5, 10, noon.Add(-time.Millisecond)), 0)
	assert.Len(t, plan(batches, 5, 10, noon), 1)
	assert.Len(t, plan(batches, 3, 10, noon.Add(-time.Millisecond)), 1)
}

func TestAnEventIsRetriedForAboutThreeDays(t *testing.T) {
	at, failed := noon, request{QueuedBatch: QueuedBatch{Events: visits(1)}, reply: Reply{Status: 500}}
	for next := failed.retries(at); next != nil; next = failed.retries(at) {
		failed.QueuedBatch, at = next[0], next[0].DueAt
	}
	assert.InDelta(t, 72, at.Sub(noon).Hours(), 15)
}

func TestOnlyARejectionHalvesABatch(t *testing.T) {
	for status, parts := range map[int]int{0: 1, 429: 1, 503: 1, 400: 2, 500: 2} {
		failed := request{QueuedBatch: QueuedBatch{Events: visits(1, 2, 3), Attempts: triesBeforeBisecting}, reply: Reply{Status: status}}
		assert.Len(t, failed.retries(noon), parts, status)
	}
}

// resultOf ends a send loop of one request.
func resultOf(health Health, batch QueuedBatch, status int, at time.Time) Result {
	batch.Events = visits(1)
	ended := sender{
		Dispatcher: NewDispatcher(DispatcherParts{}), endpoint: Endpoint{Health: health},
		requests: []request{{QueuedBatch: batch, webhookID: "visit_1", ended: true, reply: Reply{Status: status}}},
	}
	return ended.result(at)
}

func TestAnEndpointIsDisabledByDaysOfFailure(t *testing.T) {
	var result Result
	at := noon
	for ; result.DisabledFor == ""; at = result.Endpoint.NextRequestAt {
		result = resultOf(result.Endpoint.Health, QueuedBatch{}, 503, at)
		rest := result.Endpoint.NextRequestAt.Sub(at)
		require.Less(t, rest, at.Sub(noon)*3/4+2*time.Second, "the wait after an outage is shorter than the outage")
		require.Less(t, rest, 2*maxProbeDelay)
	}
	assert.InDelta(t, DisableAfter, at.Sub(noon), float64(time.Hour))
}

func TestFailuresLongApartAreNoStreak(t *testing.T) {
	first := resultOf(Health{}, QueuedBatch{}, 500, noon)
	assert.Empty(t, resultOf(first.Endpoint.Health, QueuedBatch{}, 500, noon.AddDate(0, 1, 0)).DisabledFor)
}

func TestABatchThatFailsAloneSaysNothingOfItsEndpoint(t *testing.T) {
	working, suspect := Health{SucceededAt: noon}, QueuedBatch{Attempts: 20, FailedAlone: true}
	assert.Zero(t, resultOf(working, suspect, 500, noon).Endpoint.FailingSince)
	assert.Equal(t, noon, resultOf(working, suspect, 0, noon).Endpoint.FailingSince)
}

func TestFailingEndpointsCannotTakeEverySender(t *testing.T) {
	senders, id := newBudget(), EndpointID(0)
	enter := func(workspace account.WorkspaceID, condition Condition) bool {
		id++
		return len(senders.reserve([]Candidate{{ID: id, Pool: Pool{workspace, condition}, BatchSize: 1}})) == 1
	}
	for range poolSlots[Failing] {
		require.True(t, enter(1, Failing))
	}
	assert.False(t, enter(1, Failing))
	assert.Equal(t, Saturated{Pools: []Pool{{1, Failing}}}, senders.saturated())
	for range poolSlots[Failing] {
		require.True(t, enter(2, Failing))
	}
	assert.False(t, enter(3, Failing))
	assert.True(t, enter(1, Working) && enter(1, Untried))
	senders.release(1)
	assert.True(t, enter(3, Failing))
	for range 200 {
		require.True(t, enter(1, Working), "the first senders leave room for later ones")
	}
}

func TestSendersStayWithinOneBudget(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		senders := newBudget()
		candidate := rapid.Custom(func(t *rapid.T) Candidate {
			return Candidate{
				ID:        EndpointID(rapid.IntRange(1, 2000).Draw(t, "id")),
				Pool:      Pool{account.WorkspaceID(rapid.IntRange(1, 5).Draw(t, "workspace")), Working},
				BatchSize: rapid.SampledFrom([]int{1, 50, MaxBatchSize}).Draw(t, "batchSize"),
			}
		})
		for _, due := range rapid.SliceOf(rapid.SliceOfN(candidate, 1, endpointsPerClaim)).Draw(t, "claims") {
			senders.reserve(due)
			held := 0
			for _, reserved := range senders.running {
				held += reserved.slots
			}
			require.Less(t, held, 2*poolSlots[Working]+slotsPerRequest(MaxBatchSize))
		}
		for _, id := range senders.endpoints() {
			senders.release(id)
		}
		require.Equal(t, newBudget(), senders)
	})
}

func TestTryingNowKeepsTheStartOfAnOutage(t *testing.T) {
	failing := Endpoint{State: Active, Health: Health{FailingSince: noon, Failures: 9, NextRequestAt: noon.Add(time.Hour)}}
	failing.resume()
	assert.Equal(t, Health{FailingSince: noon, Failures: 9}, failing.Health)

	longAgo := time.Now().Add(-2 * DisableAfter)
	disabled := Endpoint{State: Disabled, Health: Health{FailingSince: longAgo, Failures: 9}}
	disabled.resume()
	after := resultOf(disabled.Health, QueuedBatch{}, 503, time.Now())
	assert.Equal(t, longAgo, after.Endpoint.FailingSince)
	assert.Empty(t, after.DisabledFor, "a resumed endpoint gets its three days again")
}

func TestAnEventWhoseLastTryFailsLeavesAGap(t *testing.T) {
	period := Gap{}.Including(noon)
	last := sender{Dispatcher: NewDispatcher(DispatcherParts{}), requests: []request{{
		QueuedBatch: QueuedBatch{Events: visits(1), Attempts: maxTries - 1}, webhookID: "visit_1", period: period, ended: true,
	}}}
	assert.Equal(t, period, last.result(noon.Add(time.Hour)).Missed)
}

func TestAReplayShrinksAGapFromItsEnds(t *testing.T) {
	hours := func(from, to int) Gap {
		return Gap{noon.Add(time.Duration(from) * time.Hour), noon.Add(time.Duration(to) * time.Hour)}
	}
	for replayed, left := range map[Gap]Gap{
		hours(0, 9): {}, hours(2, 6): {}, hours(0, 3): hours(3, 6), hours(5, 9): hours(2, 5),
		hours(3, 4): hours(2, 6), hours(0, 1): hours(2, 6), hours(7, 9): hours(2, 6),
	} {
		assert.Equal(t, left, hours(2, 6).without(replayed), replayed)
	}
}

func TestAReceiverGetsOneRequestAtATimeUntilItAcceptsOne(t *testing.T) {
	for batchSize, want := range map[int]int{1: 16, 100: 4} {
		sending := sender{endpoint: Endpoint{BatchSize: batchSize}}
		assert.Equal(t, 1, sending.concurrency())
		sending.observe(&request{reply: Reply{Status: 204}})
		assert.Equal(t, want, sending.concurrency())
	}
}
