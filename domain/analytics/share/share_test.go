package share_test

import (
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/link"
	"signpost/infra/store/storetest"
)

func TestAShareReadsItsSubjectAndNothingElse(t *testing.T) {
	ctx, stores := t.Context(), storetest.Open(t)
	directory, ada := storetest.Directory(t, stores), storetest.Member(t, stores, "ada@example.com")
	links := link.NewService(stores.Links, directory, link.Policy{})
	shares := share.NewService(stores.Shares, links, stats.NewService(stores.Visits, directory, storetest.Settings(t, stores)), storetest.Audit(stores), "https://go.example")
	var records []visit.Record
	for _, tag := range []string{"shared", "other", "other"} {
		made, _, err := links.Create(ctx, ada, link.Request{Spec: link.Spec{URL: "https://shop.example/", Tags: []string{tag}}})
		require.NoError(t, err)
		records = append(records, visit.Record{WorkspaceID: ada.WorkspaceID, Facts: visit.Facts{At: time.Now(), LinkID: made.ID, Kind: visit.Web}})
	}
	require.NoError(t, stores.Visits.CommitVisits(ctx, visit.Batch{JournalID: "test", To: 1, Records: records}))

	request := share.Request{Subject: share.Subject{Tag: "shared"}}
	made, isNew, err := shares.Create(ctx, ada, request)
	require.NoError(t, err)
	assert.True(t, isNew)
	again, isNew, err := shares.Create(ctx, ada, request)
	require.NoError(t, err)
	assert.False(t, isNew)
	assert.Equal(t, made.URL, again.URL)

	reader, err := shares.Open(ctx, path.Base(made.URL), "")
	require.NoError(t, err)
	report, err := reader.Report(ctx, stats.Query{})
	require.NoError(t, err)
	assert.EqualValues(t, 1, report.Clicks)
	otherTag := stats.Query{Filters: dimension.Only(dimension.Tag, "other")}
	_, err = reader.Report(ctx, otherTag)
	assert.True(t, fault.Is(err, fault.Forbidden))
	_, err = reader.Breakdown(ctx, stats.Query{By: dimension.Destination})
	assert.True(t, fault.Is(err, fault.Forbidden))

	request.ShowsInternals = new(true)
	_, _, err = shares.Create(ctx, ada, request)
	require.NoError(t, err)
	reader, err = shares.Open(ctx, path.Base(made.URL), "")
	require.NoError(t, err)
	report, err = reader.Report(ctx, otherTag)
	require.NoError(t, err)
	assert.Zero(t, report.Clicks, "a filter only narrows")

	assert.True(t, fault.Is(shares.Revoke(ctx, storetest.Member(t, stores, "eve@example.com"), made.ID), fault.NotFound))
	require.NoError(t, shares.Revoke(ctx, ada, made.ID))
	_, err = shares.Open(ctx, path.Base(made.URL), "")
	assert.True(t, fault.Is(err, fault.NotFound))
}
