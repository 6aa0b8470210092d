package store_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account/team"
	"signpost/domain/base/change"
)

// listen returns a function that gives what has been heard since its last call.
func (c *counting) listen() (heard func() []change.Change) {
	var changes []change.Change
	for _, topic := range change.Topics {
		c.store.Listen(topic, func(_ context.Context, subject string) error {
			changes = append(changes, change.Change{Topic: topic, Subject: subject})
			return nil
		})
	}
	return func() (taken []change.Change) {
		taken, changes = changes, nil
		return taken
	}
}

// elsewhere stores changes as another process would.
func (c *counting) elsewhere(at time.Time, changes ...change.Change) {
	for _, changed := range changes {
		c.exec("UPDATE counters SET value = value + 1 WHERE name = 'changes'")
		c.exec("INSERT INTO changes (id, topic, subject, at) SELECT value, ?, ?, ? FROM counters WHERE name = 'changes'",
			changed.Topic, changed.Subject, at.UnixMilli())
	}
}

var (
	allDomains = change.Change{Topic: change.Domains}
	allHosts   = change.Change{Topic: change.Blocklist}
	oneToken   = change.Change{Topic: change.Access, Subject: "token"}
)

func TestDeletingAWorkspaceLeavesTheBlocklistAlone(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	actor, _ := c.workspace(t)
	heard := c.listen()
	require.NoError(t, c.store.Accounts.ChangeTeam(t.Context(), actor.WorkspaceID, team.Tx.Delete))
	assert.ElementsMatch(t, []change.Change{{Topic: change.Keys}, {Topic: change.Access}, allDomains}, heard())
}

func TestRepeatedChangesAreHeardOnce(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	heard := c.listen()
	c.elsewhere(time.Now(), allDomains, oneToken, allHosts, allDomains, oneToken, change.Change{Topic: change.Blocklist, Subject: "bad.example"})
	require.NoError(t, c.store.PollChanges(t.Context()))
	assert.Equal(t, []change.Change{allDomains, oneToken, allHosts}, heard())
}

func TestAFailingListenerHoldsUpNoOtherChange(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	failure := errors.New("too slow")
	c.store.Listen(change.Blocklist, func(context.Context, string) error { return failure })
	heard := c.listen()

	c.elsewhere(time.Now(), allHosts, allDomains)
	require.ErrorIs(t, c.store.PollChanges(t.Context()), failure)
	assert.Equal(t, []change.Change{allDomains}, heard())
	c.elsewhere(time.Now(), oneToken)
	require.ErrorIs(t, c.store.PollChanges(t.Context()), failure)
	assert.Equal(t, []change.Change{oneToken}, heard())

	failure = nil
	for _, expected := range [][]change.Change{{allHosts}, nil} {
		require.NoError(t, c.store.PollChanges(t.Context()))
		assert.Equal(t, expected, heard())
	}
}

func TestAProcessThatMissedSweptChangesForgetsEverything(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	heard := c.listen()
	c.elsewhere(time.Now().AddDate(0, 0, -1), oneToken, oneToken)
	require.NoError(t, c.store.SweepChanges(t.Context()))
	require.NoError(t, c.store.PollChanges(t.Context()))
	assert.ElementsMatch(t, []change.Change{
		{Topic: change.Keys}, {Topic: change.Patterns}, {Topic: change.ExactKeys}, {Topic: change.Access}, {Topic: change.Settings},
		allDomains, allHosts,
	}, heard())

	c.elsewhere(time.Now(), oneToken, allDomains)
	require.NoError(t, c.store.SweepChanges(t.Context()))
	assert.Equal(t, 2, c.count("changes"), "recent ones stay")
}
