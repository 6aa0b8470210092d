package store_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/webhook"
	"signpost/infra/mail"
	"signpost/infra/store/db"
	"signpost/infra/store/webhookstore"
)

// upTo starts a statement with a table n, whose column i counts from 1.
func upTo(last int) string {
	return fmt.Sprintf("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", last)
}

func (c *counting) queue(actor account.Actor, events ...webhook.EventID) (endpoint webhook.Endpoint) {
	require.NoError(c, c.store.Webhooks.WriteEndpoints(c.Context(), actor.WorkspaceID, func(tx webhook.Tx) (err error) {
		if endpoint, err = tx.Add("https://hooks.example/"); err != nil {
			return err
		}
		return tx.Queue(endpoint.ID, events)
	}))
	return endpoint
}

func TestASweepDeletesInSteps(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.exec(upTo(db.SweepStep+1) + "INSERT INTO submissions (id, expires_at) SELECT CAST(i AS TEXT), 1 FROM n")
	c.exec("INSERT INTO submissions (id, expires_at) VALUES ('current', ?)", time.Now().Add(time.Hour).UnixMilli())

	statements := c.statementsOf(func() { require.NoError(t, c.store.Accounts.SweepExpired(t.Context())) })
	assert.Equal(t, 2, strings.Count(strings.Join(statements, ";"), "DELETE FROM submissions"))
	assert.Equal(t, []int{1, 0}, []int{c.count("submissions"), c.count("submissions WHERE expires_at = 1")})
}

func TestEventsThatWaitTooLongAreCountedAndLogged(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	actor, _ := c.workspace(t)
	endpoint := c.queue(actor, webhook.VisitEventID(1))
	const batches, size = webhookstore.BatchesPerSweep + 1, 3
	c.exec(upTo(batches)+`
		INSERT INTO queued_batches (id, endpoint_id, created_at, due_at, fixed, bisected, failed_alone, attempts, oldest_visit, size, event_ids)
		SELECT -i, endpoint_id, created_at - ?, 0, fixed, bisected, failed_alone, 0, 1, ?, event_ids FROM n, queued_batches`,
		(webhook.QueuedFor + time.Minute).Milliseconds(), size)
	for _, at := range []time.Time{time.Now().AddDate(0, 0, -31), time.Now()} {
		require.NoError(t, c.store.Webhooks.LogAttempt(t.Context(), endpoint.ID, &webhook.Attempt{At: at}))
	}

	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, nil))
	dispatcher := webhook.NewDispatcher(webhook.DispatcherParts{
		Queue: c.store.Webhooks, Log: logger, Notices: webhook.NewNotices(c.store.Webhooks, mail.NewLog(logger), ""),
	})
	require.NoError(t, dispatcher.Sweep(t.Context()))
	assert.EqualValues(t, batches*size, dispatcher.Abandoned())
	assert.Contains(t, log.String(), fmt.Sprintf("endpoint=%d events=%d", endpoint.ID, batches*size))
	assert.Equal(t, []int{1, 1, 1}, []int{c.count("queued_batches"), c.count("attempts"), c.count("attempts WHERE id = 2")})
}

func TestAWebhookThatIsBehindHoldsOnlyItsOwnWorkspacesVisits(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	behind, theirs := c.workspace(t)
	_, others := c.workspace(t)
	start := time.Now().AddDate(0, 0, -10)
	for i, record := range []visit.Record{clickAt(theirs[0], start), clickAt(theirs[0], start), clickAt(others[0], start)} {
		record.At, record.UserAgent = start.AddDate(0, 0, 2*i), []string{"delivered", "queued", "other"}[i]
		c.commit(t, record)
		c.exec("UPDATE texts SET last_used = ? WHERE value = ?", visit.DayOf(record.At), record.UserAgent)
	}
	endpoint := c.queue(behind, webhook.VisitEventID(2))
	const userAgents = "texts WHERE value IN ('delivered', 'queued', 'other')"

	require.NoError(t, c.store.Visits.ExpireVisits(t.Context(), time.Now()))
	assert.Equal(t, []int{1, 1}, []int{c.count("visits"), c.count(userAgents)})
	held, err := c.visits.List(t.Context(), behind, visit.Filter{From: start, To: time.Now(), Limit: 10})
	require.NoError(t, err)
	require.Len(t, held, 1)
	assert.Equal(t, "queued", held[0].UserAgent)

	require.NoError(t, c.store.Webhooks.WriteEndpoints(t.Context(), behind.WorkspaceID, func(tx webhook.Tx) error { return tx.Delete(endpoint.ID) }))
	require.NoError(t, c.store.Visits.ExpireVisits(t.Context(), time.Now()))
	assert.Equal(t, []int{0, 0, 0}, []int{c.count("visits"), c.count(userAgents), c.count("visit_quarters")})

	statements := c.statementsOf(func() { require.NoError(t, c.store.Visits.ExpireVisits(t.Context(), time.Now())) })
	assert.NotContains(t, strings.Join(statements, ";"), "DELETE FROM visits ", "a workspace with nothing to expire costs no write")
}
