package webhook

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/account"
	_ "signpost/e2e/seeded"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func TestEveryEventIsEitherSentOrKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var parcels []Parcel
		var all []EventID
		for i := range rapid.IntRange(0, 8).Draw(t, "parcels") {
			parcel := Parcel{ID: int64(i + 1), Sealed: rapid.Bool().Draw(t, "sealed"), DueAt: noon.Add(time.Duration(i-4) * time.Second)}
			for range rapid.IntRange(1, 12).Draw(t, "size") {
				all = append(all, EventID(len(all)+1))
				parcel.Events = append(parcel.Events, all[len(all)-1])
			}
			parcels = append(parcels, parcel)
		}
		batchSize := rapid.IntRange(1, 20).Draw(t, "batchSize")
		requests := plan(parcels, batchSize, noon)
		pickProbe(requests)

		var accounted []EventID
		for i := range requests {
			require.LessOrEqual(t, len(requests[i].Events), batchSize)
			if requests[i].ended = rapid.Bool().Draw(t, "ended"); requests[i].ended {
				accounted = append(accounted, requests[i].Events...)
			}
		}
		spent, remains := leftOver(parcels, requests)
		for _, parcel := range append(slices.DeleteFunc(parcels, func(p Parcel) bool { return slices.Contains(spent, p.ID) }), remains...) {
			accounted = append(accounted, parcel.Events...)
		}
		require.ElementsMatch(t, all, accounted)
	})
}

func TestABatchLeavesWhenFullOrOld(t *testing.T) {
	parcels := []Parcel{{Events: []EventID{1, 2}, DueAt: noon}, {Events: []EventID{3, 4}, DueAt: noon.Add(time.Second)}}
	assert.Len(t, plan(parcels, 5, noon.Add(-time.Millisecond)), 0)
	assert.Len(t, plan(parcels, 5, noon), 1)
	assert.Len(t, plan(parcels, 3, noon.Add(-time.Millisecond)), 1)
}

func TestAnEventIsRetriedForAboutThreeDays(t *testing.T) {
	at, failed := noon, request{Parcel: Parcel{Events: []EventID{1}}, reply: Reply{Status: 500}}
	for next := failed.followUp(at); next != nil; next = failed.followUp(at) {
		failed.Parcel, at = next[0], next[0].DueAt
	}
	assert.InDelta(t, 72, at.Sub(noon).Hours(), 15)
}

func TestOnlyARejectionHalvesABatch(t *testing.T) {
	for status, parts := range map[int]int{0: 1, 429: 1, 503: 1, 400: 2, 500: 2} {
		failed := request{Parcel: Parcel{Events: []EventID{1, 2, 3}, Attempts: triesBeforeHalving}, reply: Reply{Status: status}}
		assert.Len(t, failed.followUp(noon), parts, status)
	}
}

// reportOn ends a turn of one request.
func reportOn(health Health, parcel Parcel, status int, at time.Time) Report {
	parcel.Events = []EventID{1}
	ended := turn{
		Dispatcher: NewDispatcher(DispatcherParts{}), endpoint: Endpoint{Health: health},
		requests: []request{{Parcel: parcel, webhookID: "visit_1", ended: true, reply: Reply{Status: status}}},
	}
	return ended.report(at)
}

func TestAnEndpointIsDisabledByDaysOfFailure(t *testing.T) {
	var report Report
	at := noon
	for ; report.DisabledFor == ""; at = report.Endpoint.RestingUntil {
		report = reportOn(report.Endpoint.Health, Parcel{}, 503, at)
		rest := report.Endpoint.RestingUntil.Sub(at)
		require.Less(t, rest, at.Sub(noon)*3/4+2*time.Second, "the wait after an outage is shorter than the outage")
		require.Less(t, rest, 2*maxRest)
	}
	assert.InDelta(t, DisableAfter, at.Sub(noon), float64(time.Hour))
}

func TestFailuresLongApartAreNoStreak(t *testing.T) {
	first := reportOn(Health{}, Parcel{}, 500, noon)
	assert.Empty(t, reportOn(first.Endpoint.Health, Parcel{}, 500, noon.AddDate(0, 1, 0)).DisabledFor)
}

func TestARejectedSuspectSaysNothingOfItsEndpoint(t *testing.T) {
	working, suspect := Health{SucceededAt: noon}, Parcel{Attempts: 20, Suspect: true}
	assert.Zero(t, reportOn(working, suspect, 500, noon).Endpoint.FailingSince)
	assert.Equal(t, noon, reportOn(working, suspect, 0, noon).Endpoint.FailingSince)
}

func TestFailingEndpointsCannotTakeEverySender(t *testing.T) {
	senders, id := newLanes(), EndpointID(0)
	enter := func(workspace account.WorkspaceID, standing Standing) bool {
		id++
		return senders.enter(Candidate{ID: id, Lane: Lane{workspace, standing}})
	}
	for range sendersPerLane {
		require.True(t, enter(1, Failing))
	}
	assert.False(t, enter(1, Failing))
	assert.Equal(t, Crowded{Lanes: []Lane{{1, Failing}}}, senders.crowded())
	for range sendersPerStanding - sendersPerLane {
		require.True(t, enter(2, Failing))
	}
	assert.False(t, enter(3, Failing))
	assert.True(t, enter(1, Working) && enter(1, Untried))
	senders.leave(1)
	assert.True(t, enter(3, Failing))
}

func TestOnlyANearReceiverGetsFewerRequestsAtATime(t *testing.T) {
	sending := turn{endpoint: Endpoint{BatchSize: 1}, trusted: true}
	widthAfter := func(took time.Duration) int {
		sending.note(&request{reply: Reply{Status: 204, Duration: took}})
		return sending.width()
	}
	assert.Equal(t, 16, widthAfter(3*time.Millisecond), "across a network")
	assert.Equal(t, 6, widthAfter(200*time.Microsecond), "near")
	assert.Equal(t, 6, widthAfter(3*time.Millisecond), "near, on a busy machine")
	assert.Equal(t, 16, widthAfter(time.Second), "near, but slow now")
}
