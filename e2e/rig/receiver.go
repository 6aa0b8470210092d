package rig

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/visit"
	"signpost/domain/webhook"
)

// Event is a webhook's body, or an item of a batch.
type Event = webhook.Event[json.RawMessage]

// Delivery is a request that a receiver got.
type Delivery struct {
	At     time.Time
	Header http.Header
	Body   []byte
	// Events are the items of a batch, or the one event.
	Events []Event
	Status int
}

// SignedBy reports whether the Standard Webhooks library accepts the request for a secret.
func (d Delivery) SignedBy(secret string) bool {
	verifier, err := standardwebhooks.NewWebhook(secret)
	return err == nil && verifier.Verify(d.Body, d.Header) == nil
}

// Receiver takes webhooks on loopback. It answers 200 until Answer says otherwise.
type Receiver struct {
	t   testing.TB
	URL string

	mutex      sync.Mutex
	answer     func(Delivery, http.Header) int
	deliveries []Delivery
}

// NewReceiver returns a receiver that stops when the test ends.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{t: t}
	r.AnswerWith(http.StatusOK)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL + "/hook"
	return r
}

// Answer sets the function that picks each status, and may set headers. It is called for one request at a time.
func (r *Receiver) Answer(answer func(delivery Delivery, header http.Header) int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.answer = answer
}

// AnswerWith gives every request the same status.
func (r *Receiver) AnswerWith(status int) {
	r.Answer(func(Delivery, http.Header) int { return status })
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // the sender was killed
	}
	var event Event
	assert.NoError(r.t, json.Unmarshal(body, &event))
	assert.Equal(r.t, event.ID, request.Header.Get("Webhook-Id"))
	delivery := Delivery{At: time.Now(), Header: request.Header, Body: body, Events: []Event{event}}
	if event.Type == webhook.Batch {
		delivery.Events = nil
		assert.NoError(r.t, json.Unmarshal(event.Data, &delivery.Events))
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delivery.Status = r.answer(delivery, w.Header())
	r.deliveries = append(r.deliveries, delivery)
	w.WriteHeader(delivery.Status)
	_, _ = io.WriteString(w, http.StatusText(delivery.Status))
}

// Deliveries returns every request so far, whatever its answer.
func (r *Receiver) Deliveries() []Delivery {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.deliveries)
}

// WaitDeliveries waits until there have been at least count requests.
func (r *Receiver) WaitDeliveries(count int) []Delivery {
	r.t.Helper()
	Eventually(r.t, "the requests arrive", func() bool { return len(r.Deliveries()) >= count })
	return r.Deliveries()
}

// WaitEvents waits until at least count different events have been accepted, and returns each once.
// Every request must be signed by the secret.
func (r *Receiver) WaitEvents(secret string, count int) (events []Event) {
	r.t.Helper()
	checked, seen := 0, map[string]bool{}
	Eventually(r.t, "the events arrive", func() bool {
		for _, delivery := range r.Deliveries()[checked:] {
			checked++
			require.True(r.t, delivery.SignedBy(secret), "a signature does not verify")
			for _, event := range delivery.Events {
				if delivery.Status < http.StatusMultipleChoices && !seen[event.ID] {
					events, seen[event.ID] = append(events, event), true
				}
			}
		}
		return len(events) >= count
	})
	return events
}

// WaitVisits is WaitEvents for an endpoint that gets nothing but visits. It returns them oldest first.
func (r *Receiver) WaitVisits(secret string, count int) []visit.Visit {
	r.t.Helper()
	events := r.WaitEvents(secret, count)
	visits := make([]visit.Visit, len(events))
	for i, event := range events {
		require.NoError(r.t, json.Unmarshal(event.Data, &visits[i]))
	}
	slices.SortFunc(visits, func(a, b visit.Visit) int { return int(a.ID - b.ID) })
	return visits
}

// CreateEndpoint expects a 201.
func (c *Client) CreateEndpoint(settings JSON) webhook.Endpoint {
	c.t.Helper()
	return Decode[webhook.Endpoint](c.Post("/api/v1/webhooks", settings).Expect(http.StatusCreated))
}

// EndpointAt returns the workspace's endpoint for a URL, with its secret.
func (c *Client) EndpointAt(url string) webhook.Endpoint {
	c.t.Helper()
	endpoints := Decode[Page[webhook.Endpoint]](c.Get("/api/v1/webhooks?limit=1000").Expect(http.StatusOK)).Items
	found := slices.IndexFunc(endpoints, func(e webhook.Endpoint) bool { return e.URL == url })
	require.GreaterOrEqual(c.t, found, 0, "no endpoint has the URL %s", url)
	return endpoints[found]
}
