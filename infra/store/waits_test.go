package store_test

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/abuse"
	"signpost/domain/base/fault"
	"signpost/domain/link"
	"signpost/domain/upload"
	"signpost/infra/store/storetest"
)

// soon ends a wait that would otherwise last for ever.
func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func TestClicksDoNotWaitForReports(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	_, links := c.workspace(t)
	pool, err := c.store.Read(t.Context()).DB()
	require.NoError(t, err)
	for range pool.Stats().MaxOpenConnections {
		busy, err := pool.Conn(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, busy.Close()) })
	}
	ctx := soon(t)
	_, found, err := c.store.Links.LinksInSlot(ctx, link.SlotOf(links[0].DomainID, links[0].Key))
	require.NoError(t, err)
	assert.Len(t, found, 1)
	_, err = c.store.Links.HasClickLeft(ctx, links[0].ID, 1)
	assert.NoError(t, errors.Join(err, c.store.PollChanges(ctx), c.store.Ping(ctx)))
}

func TestUploadsTemplatesAndReportsDoNotWaitForLinks(t *testing.T) {
	t.Parallel()
	storetest.NeedPostgres(t) // SQLite has one writer
	c := newCounting(t)
	actor, links := c.workspace(t)
	ctx := soon(t)
	assert.NoError(t, c.store.Links.WriteLinks(ctx, func(link.Tx) error {
		_, err := c.store.Abuse.AddReport(ctx, abuse.LinkReport{Link: abuse.Suspect{ID: links[0].ID}}, 1)
		return errors.Join(err,
			c.store.Links.AddUpload(ctx, actor.WorkspaceID, &upload.File{Content: []byte{1}}, func(upload.Usage) error { return nil }),
			c.store.Links.SaveUTMTemplate(ctx, actor.WorkspaceID, &link.Template{}, func([]link.Template) error { return nil }))
	}))
}

func TestReportsAtTheSameMomentKeepToTheirLimit(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	_, links := c.workspace(t)
	var reporting sync.WaitGroup
	for range 12 {
		reporting.Go(func() {
			_, err := c.store.Abuse.AddReport(t.Context(), abuse.LinkReport{Link: abuse.Suspect{ID: links[0].ID}}, 3)
			assert.NoError(t, err)
		})
	}
	reporting.Wait()
	assert.Equal(t, 3, c.count("abuse_reports"))
}

func TestAFrozenReplicaLosesItsTurn(t *testing.T) {
	t.Parallel()
	storetest.NeedPostgres(t)
	options := storetest.Options(t)
	healthy := storetest.OpenAt(t, options)
	var limit string
	require.NoError(t, healthy.Writer(t.Context()).Raw("SHOW idle_in_transaction_session_timeout").Scan(&limit).Error)
	assert.Equal(t, "15s", limit)

	address, err := url.Parse(options.DatabaseURL)
	require.NoError(t, err)
	address.RawQuery += "&idle_in_transaction_session_timeout=1s"
	options.DatabaseURL = address.String()
	ctx, stop := context.WithTimeout(t.Context(), 10*time.Second)
	defer stop()
	err = storetest.OpenAt(t, options).Links.WriteLinks(t.Context(), func(frozen link.Tx) error {
		require.NoError(t, healthy.Links.WriteLinks(ctx, func(link.Tx) error { return nil }))
		_, err := frozen.Links([]link.ID{1})
		return err
	})
	assert.True(t, fault.Is(err, fault.Unavailable), "its caller is asked to try again, and got: %v", err)
}
