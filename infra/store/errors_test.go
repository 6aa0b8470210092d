package store_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
)

func TestAnErrorSaysWhatTheStoreWasDoing(t *testing.T) {
	c := newCounting(t)
	actor, _ := c.workspace(t)
	c.exec("DROP TABLE invitations")
	err := c.store.Accounts.SweepInvitations(t.Context())
	assert.Regexp(t, `^accountstore\.\(\*Store\)\.SweepInvitations: [^*]*invitations`, err)
	assert.Nil(t, fault.As(err))

	c.exec("DROP TABLE visit_days")
	_, err = c.stats.Report(t.Context(), actor, stats.Query{})
	assert.Regexp(t, `^reading totals: visitstore\.readDays: [^*]*visit_days`, err)

	late, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	_, err = c.store.Webhooks.WebhookBacklog(late)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, "WebhookBacklog")
	assert.EqualError(t, fault.As(err), "the database is not available; try again shortly")
}
