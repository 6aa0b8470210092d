package webhook

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/analytics/visit"
	"signpost/e2e/seeded"
)

func visits(ids ...visit.ID) (events []EventID) {
	for _, id := range ids {
		events = append(events, VisitEventID(id))
	}
	return events
}

func TestTheStoredListAndTheBatchIDStayAsReleased(t *testing.T) {
	ids := []EventID{VisitEventID(100), VisitEventID(101), {Row: 7}, VisitEventID(99)}
	assert.Equal(t, "visit_100-101 link_7 visit_99", FormatEventIDs(ids))
	assert.Equal(t, "batch_e5dd25bd596af5261de2dd83c0819002", batchID(ids))
}

func TestAListOfEventsReadsBackInItsOrder(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var ids []EventID
		for range rapid.IntRange(0, 40).Draw(t, "events") {
			ids = append(ids, EventID{Row: rapid.Int64Range(1, 4).Draw(t, "row"), IsVisit: rapid.Bool().Draw(t, "visit")})
		}
		read, err := ParseEventIDs(FormatEventIDs(ids))
		require.NoError(t, err)
		require.Equal(t, ids, read)
	})
}

func TestADamagedListOfEventsIsRefused(t *testing.T) {
	full, err := ParseEventIDs("link_1 visit_2-1000")
	require.NoError(t, err)
	assert.Len(t, full, MaxBatchSize)
	for _, text := range []string{"7", "visit_", "sale_7", "visit_9-7", "visit_-7", "visit_7-", "link_1 visit_1-1000", "visit_0-9223372036854775807"} {
		_, err := ParseEventIDs(text)
		assert.Error(t, err, text)
	}
}

func FuzzParseEventIDs(f *testing.F) {
	f.Add("visit_7-9 link_2 visit_9223372036854775807")
	f.Fuzz(func(t *testing.T, text string) {
		ids, _ := ParseEventIDs(text)
		again, err := ParseEventIDs(FormatEventIDs(ids))
		require.NoError(t, err)
		assert.Equal(t, ids, again)
	})
}
