package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/analytics/visit"
	"signpost/infra/store/storetest"
)

func TestJournalledVisitsOfADeletedWorkspaceAreDropped(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t)
	var records []visit.Record
	for _, email := range []string{"deleted@example.com", "kept@example.com"} {
		owner, err := s.Accounts.Enrol(t.Context(), email, account.JoinedOrNew, account.NoClaim)
		require.NoError(t, err)
		records = append(records, visit.Record{WorkspaceID: owner.WorkspaceID, Facts: visit.Facts{LinkID: 1, At: time.Now(), Kind: visit.Web}})
	}
	deleted, kept := records[0].WorkspaceID, records[1].WorkspaceID
	require.NoError(t, s.Accounts.ChangeTeam(t.Context(), deleted, team.Tx.Delete))
	require.NoError(t, s.Accounts.PurgeWorkspaces(t.Context()))

	require.NoError(t, s.Visits.CommitVisits(t.Context(), visit.Batch{JournalID: "journal", From: 0, To: 1, Records: records[:1]}))
	require.NoError(t, s.Visits.CommitVisits(t.Context(), visit.Batch{JournalID: "journal", From: 1, To: 2, Records: records}))
	position, err := s.Visits.JournalPosition(t.Context(), "journal")
	require.NoError(t, err)
	assert.EqualValues(t, 2, position)
	for workspace, stored := range map[account.WorkspaceID]bool{deleted: false, kept: true} {
		last, err := s.Visits.LastVisit(t.Context(), workspace)
		require.NoError(t, err)
		assert.Equal(t, stored, last != 0)
	}
}
