package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/e2e/rig"
)

// hookCase is a workspace with one link and one receiver.
type hookCase struct {
	t        *testing.T
	server   *rig.Server
	email    string
	member   *rig.Client
	visitor  *rig.Client
	link     link.Link
	receiver *rig.Receiver
	endpoint webhook.Endpoint
	path     string
}

func newHookCase(t *testing.T, server *rig.Server, name string) *hookCase {
	c := &hookCase{t: t, server: server, email: name + "@example.com", receiver: rig.NewReceiver(t)}
	c.member, c.visitor = server.Member(c.email).In(t), server.Visitor(rig.Windows).In(t)
	c.link = c.member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	return c
}

// runHookCases runs cases at the same time, each in a workspace of its own. They mostly wait, so -parallel need not bound them.
func runHookCases(t *testing.T, server *rig.Server, cases map[string]func(*testing.T, *hookCase)) {
	done := make(chan struct{})
	for name, run := range cases {
		go func() {
			defer func() { done <- struct{}{} }()
			t.Run(name, func(t *testing.T) { run(t, newHookCase(t, server, strings.ReplaceAll(name, " ", "-"))) })
		}()
	}
	for range cases {
		<-done
	}
}

func (c *hookCase) subscribe(settings rig.JSON) {
	settings["url"] = c.receiver.URL
	c.endpoint = c.member.CreateEndpoint(settings)
	c.path = "/api/v1/webhooks/" + c.endpoint.ID.String()
}

func (c *hookCase) click(times int) {
	for range times {
		c.visitor.Get("/" + c.link.Key).Expect(http.StatusFound)
	}
}

func (c *hookCase) do(action string, body any) webhook.Endpoint {
	return rig.Decode[webhook.Endpoint](c.member.Post(c.path+"/"+action, body).Expect(http.StatusOK))
}

func (c *hookCase) waitUntil(what string, done func(webhook.Endpoint) bool) (endpoint webhook.Endpoint) {
	rig.Eventually(c.t, what, func() bool {
		endpoint = rig.Decode[webhook.Endpoint](c.member.Get(c.path).Expect(http.StatusOK))
		return done(endpoint)
	})
	return endpoint
}

func (c *hookCase) waitBacklog(events int64) webhook.Endpoint {
	return c.waitUntil(fmt.Sprint("the backlog is ", events), func(e webhook.Endpoint) bool { return e.Backlog == events })
}

func (c *hookCase) waitAttempts(query string, count int) (attempts []webhook.Attempt) {
	rig.Eventually(c.t, "the attempts are logged", func() bool {
		attempts = rig.Decode[rig.Page[webhook.Attempt]](c.member.Get(c.path + "/attempts" + query).Expect(http.StatusOK)).Items
		return len(attempts) >= count
	})
	return attempts
}

// expectAllVisits checks that the receiver has accepted the workspace's visits, and that nothing more is to come.
func (c *hookCase) expectAllVisits(count int) {
	assert.Equal(c.t, c.member.WaitVisits(count), c.receiver.WaitVisits(c.endpoint.Secret, count))
	c.waitBacklog(0)
}

func TestWebhookEndpoints(t *testing.T) {
	t.Parallel()
	runHookCases(t, rig.Start(t), map[string]func(*testing.T, *hookCase){
		"named by links": hookNamedByLinks, "link events": hookLinkEvents, "chosen links": hookChosenLinks, "batches": hookBatches,
		"pause and move": hookPauseAndMove, "rotation": hookRotation, "test event": hookTestEvent, "retry and replay": hookRetryAndReplay,
		"permissions": hookPermissions, "bad input": hookBadInput, "openapi": hookOpenAPI,
	})
}

func hookNamedByLinks(t *testing.T, c *hookCase) {
	first := c.member.CreateLink(rig.JSON{"url": "https://shop.example/1", "webhookUrl": c.receiver.URL})
	second := c.member.CreateLink(rig.JSON{"url": "https://shop.example/2", "webhookUrl": c.receiver.URL})
	made := c.member.EndpointAt(c.receiver.URL)
	assert.Empty(t, made.Events)
	c.click(1)
	c.visitor.With("User-Agent", rig.IPhone).Get(first.ShortURL)
	c.visitor.With("User-Agent", rig.Slackbot).Get(second.ShortURL)
	visits := c.receiver.WaitVisits(made.Secret, 2)
	require.Equal(t, c.member.WaitVisits(3)[1:], visits)
	assert.Equal(t, []string{rig.IPhone, first.ShortURL}, []string{visits[0].UserAgent, visits[0].ShortURL})
	assert.True(t, visits[1].Bot)

	c.subscribe(rig.JSON{})
	assert.Equal(t, []any{made.ID, made.Secret}, []any{c.endpoint.ID, c.endpoint.Secret})
	c.visitor.Get(first.ShortURL)
	c.receiver.WaitEvents(made.Secret, 3)
	c.waitBacklog(0)
	assert.Len(t, c.receiver.Deliveries(), 3, "a visit that the endpoint wants twice comes once")

	c.member.Delete(c.path).Expect(http.StatusConflict)
	c.member.Patch(c.path, rig.JSON{"url": c.receiver.URL + "2"}).Expect(http.StatusConflict)
	c.member.Patch("/api/v1/links/"+first.ID.String(), rig.JSON{"webhookUrl": nil}).Expect(http.StatusOK)
	c.member.Delete("/api/v1/links/" + second.ID.String()).Expect(http.StatusNoContent)
	c.member.Delete(c.path).Expect(http.StatusNoContent)
	c.member.Get(c.path).Expect(http.StatusNotFound)
}

func hookLinkEvents(t *testing.T, c *hookCase) {
	c.subscribe(rig.JSON{"events": []string{"link.created", "link.updated", "link.deleted"}, "headers": rig.JSON{"authorization": "Bearer mine"}})
	c.click(1)
	c.member.WaitVisits(1)
	made := c.member.CreateLink(rig.JSON{"url": "https://shop.example/vip", "password": "open sesame"})
	path := "/api/v1/links/" + made.ID.String()
	edited := rig.Decode[link.Link](c.member.Patch(path, rig.JSON{"title": "VIP"}).Expect(http.StatusOK))
	c.member.Delete(path).Expect(http.StatusNoContent)

	got := map[webhook.EventType]link.Link{}
	for _, event := range c.receiver.WaitEvents(c.endpoint.Secret, 3) {
		var about link.Link
		require.NoError(t, json.Unmarshal(event.Data, &about))
		got[event.Type] = about
	}
	trashed := edited
	trashed.DeletedAt = got[webhook.LinkDeleted].DeletedAt
	assert.WithinRange(t, trashed.DeletedAt, edited.UpdatedAt, time.Now())
	assert.Equal(t, map[webhook.EventType]link.Link{webhook.LinkCreated: made, webhook.LinkUpdated: edited, webhook.LinkDeleted: trashed}, got)
	for _, delivery := range c.receiver.Deliveries() {
		assert.Equal(t, "Bearer mine", delivery.Header.Get("Authorization"))
		assert.NotRegexp(t, `(?i)sesame|"password|hash|\$2a\$|\$argon`, string(delivery.Body))
	}
}

func hookChosenLinks(t *testing.T, c *hookCase) {
	other := c.member.CreateLink(rig.JSON{"url": "https://shop.example/other"})
	c.subscribe(rig.JSON{"linkIds": []link.ID{c.link.ID}, "bots": false})
	c.visitor.Get(other.ShortURL)
	c.visitor.With("User-Agent", rig.Slackbot).Get(c.link.ShortURL)
	c.click(1)
	wanted := c.member.WaitVisits(3)[2:]
	c.waitBacklog(0)
	assert.Equal(t, wanted, c.receiver.WaitVisits(c.endpoint.Secret, 1))
	assert.JSONEq(t, `{"queued": 1}`, c.member.Post(c.path+"/replay", rig.JSON{"from": c.link.CreatedAt}).Expect(http.StatusAccepted).Body)
}

func hookBatches(t *testing.T, c *hookCase) {
	c.subscribe(rig.JSON{"batchSize": 10})
	c.do("pause", nil)
	c.click(25)
	c.waitBacklog(25)
	c.do("resume", nil)
	c.expectAllVisits(25)
	var sizes []int
	for _, delivery := range c.receiver.Deliveries() {
		sizes = append(sizes, len(delivery.Events))
		assert.Contains(t, string(delivery.Body), `"type":"batch"`)
	}
	assert.ElementsMatch(t, []int{10, 10, 5}, sizes)
}

func hookPauseAndMove(t *testing.T, c *hookCase) {
	c.subscribe(rig.JSON{})
	assert.Equal(t, webhook.Paused, c.do("pause", nil).State)
	c.click(3)
	c.waitBacklog(3)
	former := c.receiver
	c.receiver = rig.NewReceiver(t)
	c.member.Patch(c.path, rig.JSON{"url": c.receiver.URL}).Expect(http.StatusOK)
	assert.Equal(t, webhook.Active, c.do("resume", nil).State)
	c.expectAllVisits(3)
	assert.Empty(t, former.Deliveries())

	c.member.CreateEndpoint(rig.JSON{"url": former.URL})
	c.member.Patch(c.path, rig.JSON{"url": former.URL}).Expect(http.StatusConflict)
}

func hookRotation(t *testing.T, c *hookCase) {
	c.subscribe(rig.JSON{})
	second := c.do("rotate", nil)
	require.NotEqual(t, c.endpoint.Secret, second.Secret)
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), second.FormerSecretUntil, time.Hour)
	c.click(1)
	during := c.receiver.WaitDeliveries(1)[0]
	assert.True(t, during.SignedBy(c.endpoint.Secret) && during.SignedBy(second.Secret))

	third := c.do("rotate", rig.JSON{"overlapSeconds": 0})
	c.click(1)
	after := c.receiver.WaitDeliveries(2)[1]
	assert.True(t, after.SignedBy(third.Secret))
	assert.False(t, after.SignedBy(second.Secret) || after.SignedBy(c.endpoint.Secret))
}

func hookTestEvent(t *testing.T, c *hookCase) {
	c.subscribe(rig.JSON{})
	c.receiver.AnswerWith(http.StatusTeapot)
	attempt := rig.Decode[webhook.Attempt](c.member.Post(c.path+"/test", nil).Expect(http.StatusOK))
	assert.Equal(t, []any{false, http.StatusTeapot, "I'm a teapot"}, []any{attempt.OK, attempt.Status, attempt.Response})
	assert.Equal(t, []webhook.Attempt{attempt}, c.waitAttempts("", 1))
	sent := c.receiver.Deliveries()[0]
	assert.True(t, sent.SignedBy(c.endpoint.Secret))
	assert.Equal(t, webhook.Test, sent.Events[0].Type)
	c.member.Post(c.path+"/attempts/"+attempt.ID.String()+"/retry", nil).Expect(http.StatusConflict)
}

func hookRetryAndReplay(t *testing.T, c *hookCase) {
	c.click(2)
	c.member.WaitVisits(2)
	c.subscribe(rig.JSON{"events": []string{"link.visited", "link.created"}})
	c.member.CreateLink(rig.JSON{"url": "https://shop.example/new"})
	logged := c.waitAttempts("", 1)[0]
	c.member.Post(c.path+"/attempts/"+logged.ID.String()+"/retry", nil).Expect(http.StatusAccepted)
	both := c.receiver.WaitDeliveries(2)
	assert.Equal(t, string(both[0].Body), string(both[1].Body))
	assert.Equal(t, logged.WebhookID, both[1].Header.Get("Webhook-Id"))
	c.waitBacklog(0)

	replay := func(from, to time.Time) string {
		return c.member.Post(c.path+"/replay", rig.JSON{"from": from, "to": to}).Expect(http.StatusAccepted).Body
	}
	start := c.link.CreatedAt
	assert.JSONEq(t, `{"queued": 0}`, replay(start.Add(-time.Hour), start))
	assert.JSONEq(t, `{"queued": 3}`, replay(start, start.Add(time.Hour)))
	c.receiver.WaitDeliveries(5)
	assert.Len(t, c.receiver.WaitEvents(c.endpoint.Secret, 3), 3, "a replayed event keeps its id")
}

func hookPermissions(t *testing.T, c *hookCase) {
	c.subscribe(rig.JSON{"headers": rig.JSON{"X-Key": "hidden"}})
	c.member.Post(c.path+"/test", nil).Expect(http.StatusOK)
	reader, stranger := c.server.Member(c.email, "--scopes", "read").In(t), c.server.Member("stranger@example.com").In(t)
	for _, path := range []string{"/api/v1/webhooks", c.path, c.path + "/attempts"} {
		assert.NotRegexp(t, `whsec_|hidden|"response"`, reader.Get(path).Expect(http.StatusOK).Body)
	}
	reader.Post("/api/v1/webhooks", rig.JSON{"url": c.receiver.URL}).Expect(http.StatusForbidden)
	assert.Empty(t, rig.Decode[rig.Page[webhook.Endpoint]](stranger.Get("/api/v1/webhooks")).Items)
	stranger.Get(c.path).Expect(http.StatusNotFound)
	stranger.Get(c.path + "/attempts").Expect(http.StatusNotFound)
	stranger.Post("/api/v1/webhooks", rig.JSON{"url": c.receiver.URL, "linkIds": []link.ID{c.link.ID}}).Expect(http.StatusUnprocessableEntity)
	assert.NotEqual(t, c.endpoint.Secret, stranger.CreateEndpoint(rig.JSON{"url": c.receiver.URL}).Secret)
	for client, status := range map[*rig.Client]int{reader: http.StatusForbidden, stranger: http.StatusNotFound} {
		for _, action := range []string{"pause", "resume", "rotate", "test", "attempts/1/retry"} {
			client.Post(c.path+"/"+action, nil).Expect(status)
		}
		client.Post(c.path+"/replay", rig.JSON{"from": c.link.CreatedAt}).Expect(status)
		client.Patch(c.path, rig.JSON{"bots": false}).Expect(status)
		client.Delete(c.path).Expect(status)
	}
}

func hookBadInput(t *testing.T, c *hookCase) {
	url := c.receiver.URL
	manyHeaders := rig.JSON{}
	for i := range webhook.MaxHeaders + 1 {
		manyHeaders[fmt.Sprint("X-", i)] = "1"
	}
	for field, requests := range map[string][]rig.JSON{
		"url":       {{}, {"url": "ftp://files.example/"}, {"url": "https://hooks.example/\x00"}},
		"events":    {{"url": url, "events": []string{"link.sold"}}},
		"batchSize": {{"url": url, "batchSize": 1001}, {"url": url, "batchSize": -1}},
		"linkIds":   {{"url": url, "linkIds": []string{"999999"}}, {"url": url, "linkIds": []string{"x"}}},
		"headers": {
			{"url": url, "headers": rig.JSON{"X-A": "1\r\nX-B: 2"}}, {"url": url, "headers": rig.JSON{"X A": "1"}},
			{"url": url, "headers": rig.JSON{"webhook-id": "1"}}, {"url": url, "headers": rig.JSON{"host": "a"}}, {"url": url, "headers": manyHeaders},
		},
	} {
		for _, request := range requests {
			assert.Contains(t, c.member.Post("/api/v1/webhooks", request).Expect(http.StatusUnprocessableEntity).Body, `"body.`+field, request)
		}
	}
	assert.Empty(t, rig.Decode[rig.Page[webhook.Endpoint]](c.member.Get("/api/v1/webhooks")).Items)

	c.subscribe(rig.JSON{})
	c.member.Post(c.path+"/replay", rig.JSON{"from": time.Now().Add(time.Hour)}).Expect(http.StatusUnprocessableEntity)
	c.member.Post(c.path+"/attempts/x/retry", nil).Expect(http.StatusNotFound)
	for i := range webhook.MaxSubscribed - 1 {
		c.member.CreateEndpoint(rig.JSON{"url": fmt.Sprint(url, i)})
	}
	c.member.Post("/api/v1/webhooks", rig.JSON{"url": url + "/more"}).Expect(http.StatusUnprocessableEntity)
}

func hookOpenAPI(t *testing.T, c *hookCase) {
	described := rig.Decode[struct {
		Webhooks map[webhook.EventType]json.RawMessage
	}](c.visitor.Get("/api/v1/openapi.json"))
	for _, event := range append([]webhook.EventType{webhook.Batch, webhook.Test}, webhook.EventTypes...) {
		assert.Regexp(t, `#/components/schemas/\w+Event`, string(described.Webhooks[event]), event)
	}
}
