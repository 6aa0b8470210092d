package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/webhook"
	"signpost/infra/store/db"
	"signpost/infra/store/storetest"
)

func TestTheFirstReleasesQueueAndLogKeepTheirEvents(t *testing.T) {
	t.Parallel()
	const firstRelease, rows = 12, 250
	place := storetest.Options(t)
	old, err := db.Connect(place.Options, func(s *db.DB) error { return s.Migrate(t.Context(), firstRelease) })
	require.NoError(t, err)
	require.NoError(t, old.Close())
	packed := []byte{0xc8, 0x01, 0x02, 0xd7, 0x01, 0xd4, 0x01} // 100, 101, -7, 99
	events := []webhook.EventID{webhook.VisitEventID(100), webhook.VisitEventID(101), {Row: 7}, webhook.VisitEventID(99)}
	storetest.Exec(t, place, "INSERT INTO workspaces (id, name, created_at) VALUES (1, 'Shop', 1)")
	storetest.Exec(t, place, `
		INSERT INTO endpoints (id, workspace_id, url_hash, url, secret, created_at, resting_until)
		VALUES (1, 1, $1, 'https://a.example/', 's', 1, 5000), (2, 1, $2, 'https://b.example/', 's', 1, 0)`, []byte{1}, []byte{2})
	storetest.Exec(t, place, upTo(2*rows)+"INSERT INTO parcels SELECT i, 1 + i % 2, 1000, 2000, TRUE, FALSE, TRUE, 3, 99, 4, $1 FROM n", packed)
	storetest.Exec(t, place, upTo(rows)+"INSERT INTO attempts SELECT 2, i, 1, FALSE, 1, 500, 1, 0, 'batch_a', '', '', $1 FROM n", packed)
	storetest.Exec(t, place, "INSERT INTO attempts VALUES (1, 1, 1, TRUE, 1, 200, 1, 0, 'test_a', '', '', NULL)")

	webhooks := storetest.OpenAt(t, place).Webhooks
	for id := range webhook.EndpointID(2) {
		batches, err := webhooks.DueBatches(t.Context(), id+1, 4*rows)
		require.NoError(t, err)
		require.Len(t, batches, rows)
		for _, batch := range batches {
			require.Equal(t, webhook.QueuedBatch{
				ID: batch.ID, Events: events, CreatedAt: time.Unix(1, 0).UTC(), DueAt: time.Unix(2, 0).UTC(), Fixed: true, Attempts: 3, FailedAlone: true,
			}, batch)
		}
	}
	attempts, err := webhooks.Attempts(t.Context(), 2, webhook.AttemptFilter{Limit: 2 * rows})
	require.NoError(t, err)
	require.Len(t, attempts, rows)
	for _, attempt := range attempts {
		require.Equal(t, events, attempt.Events)
	}
	test, err := webhooks.Attempt(t.Context(), 1, 1)
	require.NoError(t, err)
	assert.Empty(t, test.Events)
	endpoint, err := webhooks.Endpoint(t.Context(), 1, 1)
	require.NoError(t, err)
	assert.Equal(t, time.Unix(5, 0).UTC(), endpoint.NextRequestAt)
}
