package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/webhook"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
	"signpost/infra/store"
	"signpost/infra/store/db"
	"signpost/infra/store/storetest"
)

func TestWebhookReceiversThatFail(t *testing.T) {
	t.Parallel()
	mails := mailtest.Start(t)
	server := rig.Start(t, "SIGNPOST_SMTP_URL="+mails.URL())
	runHookCases(t, server, map[string]func(*testing.T, *hookCase){
		"outage": hookOutage, "batch retried": hookBatchRetried, "retry after": hookRetryAfter, "hostile": hookHostileReceivers,
		"poison alone":      func(t *testing.T, c *hookCase) { hookPoison(t, c, 1) },
		"poison in a batch": func(t *testing.T, c *hookCase) { hookPoison(t, c, 50) },
		"gone":              func(t *testing.T, c *hookCase) { hookGone(t, c, mails) },
	})
	assert.NotRegexp(t, `whsec_|/hook|trouble`, server.Log())
}

func hookOutage(t *testing.T, c *hookCase) {
	const clicks, probes = 100, 4
	c.subscribe(rig.JSON{})
	failures := 0
	c.receiver.Answer(func(rig.Delivery, http.Header) int {
		if failures++; failures <= probes {
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	c.click(clicks)
	c.expectAllVisits(clicks)

	deliveries := c.receiver.Deliveries()
	assert.Len(t, deliveries, clicks+probes)
	for i := range probes {
		assert.Greater(t, deliveries[i+1].At.Sub(deliveries[i].At), 700*time.Millisecond, "a receiver that is down is only probed")
	}
	endpoint := c.waitBacklog(0)
	assert.Equal(t, webhook.Active, endpoint.State)
	assert.Zero(t, endpoint.FailingSince)
	assert.Len(t, c.waitAttempts("?limit=1000", 0), clicks+probes)
	failed := c.waitAttempts("?ok=false", probes)[0]
	assert.Equal(t, []any{500, "Internal Server Error"}, []any{failed.Status, failed.Response})
	assert.True(t, failed.NextTryAt.After(failed.At))
}

func hookBatchRetried(t *testing.T, c *hookCase) {
	c.subscribe(rig.JSON{"batchSize": 5})
	c.receiver.AnswerWith(http.StatusServiceUnavailable)
	c.do("pause", nil)
	c.click(5)
	c.waitBacklog(5)
	c.do("resume", nil)
	tries := c.receiver.WaitDeliveries(2)
	assert.Equal(t, string(tries[0].Body), string(tries[1].Body))
	c.receiver.AnswerWith(http.StatusNoContent)
	c.expectAllVisits(5)
}

func hookRetryAfter(t *testing.T, c *hookCase) {
	c.subscribe(rig.JSON{})
	c.receiver.Answer(func(_ rig.Delivery, header http.Header) int {
		header.Set("Retry-After", "3")
		return http.StatusTooManyRequests
	})
	c.click(3)
	c.receiver.WaitDeliveries(1)
	c.receiver.AnswerWith(http.StatusOK)
	c.expectAllVisits(3)
	deliveries := c.receiver.Deliveries()
	assert.Greater(t, deliveries[1].At.Sub(deliveries[0].At), 2990*time.Millisecond)
}

func hookPoison(t *testing.T, c *hookCase, batchSize int) {
	c.subscribe(rig.JSON{"batchSize": batchSize})
	c.receiver.Answer(func(delivery rig.Delivery, _ http.Header) int {
		if bytes.Contains(delivery.Body, []byte("poison")) {
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	c.visitor.With("Referer", "https://poison.example/").Get(c.link.ShortURL)
	c.click(40)
	c.receiver.WaitEvents(c.endpoint.Secret, 40)
	c.click(10)
	assert.Equal(t, c.member.WaitVisits(51)[1:], c.receiver.WaitVisits(c.endpoint.Secret, 50))
	assert.Equal(t, webhook.Active, c.waitBacklog(1).State)

	c.receiver.AnswerWith(http.StatusOK)
	c.expectAllVisits(51)
}

func hookGone(t *testing.T, c *hookCase, mails *mailtest.Server) {
	c.subscribe(rig.JSON{})
	c.receiver.AnswerWith(http.StatusGone)
	c.click(1)
	mail := mails.Wait(t, c.email)
	assert.Contains(t, mail.Text, "410 Gone")
	assert.NotContains(t, mail.Text, "/hook")
	c.click(1)
	c.member.WaitVisits(2)
	assert.Equal(t, webhook.Disabled, c.waitBacklog(1).State)
	assert.Len(t, c.receiver.Deliveries(), 1)
	everything := rig.JSON{"from": c.link.CreatedAt}
	c.member.Post(c.path+"/replay", everything).Expect(http.StatusConflict)

	c.receiver.AnswerWith(http.StatusOK)
	c.member.Post(c.path+"/gap/replay", nil).Expect(http.StatusAccepted)
	c.expectAllVisits(2)
	assert.Zero(t, c.waitBacklog(0).Gap)
}

// hookServer serves a receiver that misbehaves until its request's context ends, and returns its URL.
func hookServer(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the context follow the connection
		handle(w, r)
	}))
	t.Cleanup(func() {
		_ = server.Listener.Close()
		server.CloseClientConnections()
	})
	return server.URL + "/hook"
}

func hookHostileReceivers(t *testing.T, c *hookCase) {
	const hangers = 80
	var hanging atomic.Int64
	hangs := hookServer(t, func(_ http.ResponseWriter, r *http.Request) {
		hanging.Add(1)
		<-r.Context().Done()
	})
	pour := func(chunk string, pause time.Duration) webhook.Endpoint {
		return c.member.CreateEndpoint(rig.JSON{"url": hookServer(t, func(w http.ResponseWriter, r *http.Request) {
			for ; r.Context().Err() == nil; time.Sleep(pause) {
				_, _ = io.WriteString(w, chunk)
				w.(http.Flusher).Flush()
			}
		})})
	}
	for i := range hangers {
		c.member.CreateEndpoint(rig.JSON{"url": fmt.Sprint(hangs, i)})
	}
	trickling, endless := pour("\x00\xff", 50*time.Millisecond), pour(strings.Repeat("x", 4096), 0)
	c.click(1)
	rig.Eventually(t, "every hanging receiver has a request", func() bool { return hanging.Load() >= hangers })

	c.subscribe(rig.JSON{})
	c.click(5)
	visits := c.receiver.WaitVisits(c.endpoint.Secret, 5)
	assert.Equal(t, c.member.WaitVisits(6)[1:], visits)
	for _, endpoint := range []webhook.Endpoint{trickling, endless} {
		c.path = "/api/v1/webhooks/" + endpoint.ID.String()
		for _, attempt := range c.waitAttempts("", 6) {
			assert.True(t, attempt.OK, "the status decides")
			assert.LessOrEqual(t, len(attempt.Response), 512)
		}
	}
}

func TestABacklogOfAMillionIsReadInParts(t *testing.T) {
	t.Parallel()
	const backlog, part = 1_000_000, 10_000
	database := storetest.DatabaseURL(t)
	c := newHookCase(t, rig.Start(t, "SIGNPOST_DATABASE_URL="+database), "ada")
	c.subscribe(rig.JSON{"batchSize": 1000})
	c.do("pause", nil)
	c.click(1)
	stored := c.member.WaitVisits(1)[0]

	// A million clicks would take too long, so the one visit is queued again and again.
	queue := storetest.OpenAt(t, store.Options{Options: db.Options{DatabaseURL: database, DataDir: c.server.DataDir}})
	require.NoError(t, queue.Webhooks.WriteEndpoints(t.Context(), 0, func(tx webhook.Tx) error {
		return tx.Queue(c.endpoint.ID, slices.Repeat([]webhook.EventID{webhook.VisitEventID(stored.ID)}, backlog-1))
	}))
	c.waitBacklog(backlog)
	batches, err := queue.Webhooks.DueBatches(t.Context(), c.endpoint.ID, part)
	require.NoError(t, err)
	read := 0
	for _, batch := range batches {
		read += len(batch.Events)
	}
	assert.InDelta(t, part, read, webhook.QueuedBatchSize)
}

func TestWebhooksOutliveKillAndStop(t *testing.T) {
	t.Parallel()
	c := newHookCase(t, rig.Start(t), "ada")
	c.subscribe(rig.JSON{})
	const clicks = 300
	// The receiver holds one request, so that the server ends in the middle of a turn.
	interrupt := func(end func()) {
		arrived, release := make(chan struct{}), make(chan struct{})
		hold := sync.OnceFunc(func() {
			close(arrived)
			<-release
		})
		c.receiver.Answer(func(rig.Delivery, http.Header) int {
			hold()
			return http.StatusOK
		})
		c.click(clicks)
		<-arrived
		end()
		close(release)
		c.server.Start()
	}
	interrupt(c.server.Kill)
	c.expectAllVisits(clicks)
	interrupt(c.server.Stop)
	c.expectAllVisits(2 * clicks)
	assert.Empty(t, c.waitAttempts("?ok=false", 0), "a stop is no failure of the receiver")
}

func TestWebhooksOnTwoReplicas(t *testing.T) {
	t.Parallel()
	storetest.NeedPostgres(t)
	const each = 600
	c := newHookCase(t, rig.Start(t), "ada")
	c.subscribe(rig.JSON{})
	replica := c.server.Replica().Start()
	var clicking sync.WaitGroup
	for _, server := range []*rig.Server{c.server, replica} {
		visitor := server.Visitor(rig.Windows)
		clicking.Go(func() {
			for range each {
				_, err := visitor.Try(http.MethodGet, "/"+c.link.Key, nil)
				assert.NoError(t, err)
				time.Sleep(time.Millisecond) // spreads the visits over many commits
			}
		})
	}
	polled := c.member.WaitVisits(2 * each)
	clicking.Wait()
	require.Len(t, polled, 2*each)
	assert.Equal(t, c.member.WaitVisits(2*each), polled, "polling during the writes missed and repeated nothing")
	c.expectAllVisits(2 * each)
	assert.Len(t, c.receiver.Deliveries(), 2*each, "no event is sent by both")

	// The replica dies with the endpoint's lease.
	c.server.Stop()
	arrived, release := make(chan struct{}), make(chan struct{})
	hold := sync.OnceValue(func() int {
		close(arrived)
		<-release
		return http.StatusOK
	})
	c.receiver.Answer(func(rig.Delivery, http.Header) int { return hold() })
	replica.Visitor(rig.Windows).Get("/" + c.link.Key)
	<-arrived
	replica.Kill()
	close(release)
	c.server.Start()
	c.expectAllVisits(2*each + 1)
}

func TestWebhooksReachNoPrivateAddress(t *testing.T) {
	t.Parallel()
	const setting = "SIGNPOST_OUTBOUND_ALLOW"
	c := newHookCase(t, rig.Start(t), "ada")
	c.subscribe(rig.JSON{})
	c.server.Stop()
	c.server.Settings = append(c.server.Settings, setting+"=")
	c.server.Start()

	for _, refused := range []rig.Response{
		c.member.Post("/api/v1/webhooks", rig.JSON{"url": c.receiver.URL + "2"}),
		c.member.Patch(c.path, rig.JSON{"url": c.receiver.URL + "2"}),
		c.member.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/", "webhookUrl": c.receiver.URL}),
	} {
		assert.Contains(t, refused.Expect(http.StatusUnprocessableEntity).Body, setting)
	}
	c.click(1)
	assert.Contains(t, c.waitAttempts("", 1)[0].Error, setting)
	assert.Empty(t, c.receiver.Deliveries())
}
