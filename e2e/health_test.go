package e2e

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

// statusSite answers /STATUS/anything with that status, and notes when each path was checked.
type statusSite struct {
	URL     string
	mutex   sync.Mutex
	checked map[string][]time.Time
}

func newStatusSite(t *testing.T) *statusSite {
	site := &statusSite{checked: map[string][]time.Time{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.UserAgent(), "Link-Check") {
			site.mutex.Lock()
			defer site.mutex.Unlock()
			site.checked[r.URL.Path] = append(site.checked[r.URL.Path], time.Now())
		}
		status, err := strconv.Atoi(r.URL.Path[1:4])
		assert.NoError(t, err)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	site.URL = server.URL
	return site
}

func (s *statusSite) checks(path string) []time.Time {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.checked[path]
}

func TestADeadDestinationIsReportedOnceAndRecovers(t *testing.T) {
	t.Parallel()
	inbox, site, receiver := mailtest.Start(t), newStatusSite(t), rig.NewReceiver(t)
	server := rig.Start(t, "SIGNPOST_FETCH_PREVIEWS=true", "SIGNPOST_SMTP_URL="+inbox.URL())
	member := server.Member("owner@example.com")
	endpoint := member.CreateEndpoint(rig.JSON{"url": receiver.URL, "events": []string{"link.broken", "link.recovered"}})
	check := func(l link.Link) link.Health {
		return rig.Decode[link.Link](member.Post("/api/v1/links/"+l.ID.String()+"/check", nil).Expect(http.StatusOK)).Health
	}

	for _, guard := range []rig.JSON{{"maxClicks": 1}, {"password": "secret"}} {
		guard["url"] = site.URL + "/404/guarded"
		assert.Equal(t, link.HealthUnknown, check(member.CreateLink(guard)).State)
	}
	assert.Empty(t, site.checks("/404/guarded"))

	dead := member.CreateLink(rig.JSON{"key": "dead", "url": site.URL + "/404/"})
	deadOnPhones := member.CreateLink(rig.JSON{"key": "phones", "url": "shop://sale", "ios": rig.JSON{"fallbackUrl": site.URL + "/410/"}})
	for _, expected := range []link.HealthState{link.HealthUnknown, link.HealthUnknown, link.Broken} {
		assert.Equal(t, expected, check(dead).State)
		assert.Equal(t, expected, check(deadOnPhones).State)
	}
	assert.Equal(t, "answers 404 Not Found", check(dead).Reason)
	assert.Equal(t, []string{"phones", "dead"}, listedKeys(member, "health=broken"))

	require.NoError(t, openStores(t, server).Writer(t.Context()).
		Exec("UPDATE link_health SET broken_at = broken_at - 60000 WHERE broken_at > 0").Error)
	digest := inbox.Wait(t, "owner@example.com")
	assert.Contains(t, digest.Text, dead.ShortURL)
	assert.Contains(t, digest.Text, deadOnPhones.ShortURL)

	member.Patch("/api/v1/links/"+dead.ID.String(), rig.JSON{"url": site.URL + "/200/"}).Expect(http.StatusOK)
	assert.Equal(t, []string{"phones"}, listedKeys(member, "health=broken"))
	assert.Equal(t, link.Healthy, check(dead).State)
	assert.Equal(t, []string{"dead"}, listedKeys(member, "health=ok"))
	assert.Len(t, inbox.Messages(), 1)
	member.Patch("/api/v1/links/"+deadOnPhones.ID.String(), rig.JSON{"url": site.URL + "/404/too"}).Expect(http.StatusOK)
	assert.Equal(t, link.Broken, check(deadOnPhones).State, "an edit that does not mend a link raises the alarm again")
	var types []webhook.EventType
	for _, event := range receiver.WaitEvents(endpoint.Secret, 4) {
		types = append(types, event.Type)
	}
	assert.ElementsMatch(t, []webhook.EventType{webhook.LinkBroken, webhook.LinkBroken, webhook.LinkRecovered, webhook.LinkBroken}, types)
}

func TestLinksInUseAreCheckedPolitelyAndOnce(t *testing.T) {
	t.Parallel()
	site := newStatusSite(t)
	server := rig.Start(t)
	member := server.Member("owner@example.com")
	first := member.CreateLink(rig.JSON{"url": site.URL + "/200/shared"})
	member.Post("/api/v1/links/"+first.ID.String()+"/check", nil).Expect(http.StatusConflict)
	member.CreateLink(rig.JSON{"url": site.URL + "/200/shared", "reuse": false})
	member.CreateLink(rig.JSON{"url": site.URL + "/200/other"})
	for _, unused := range []rig.JSON{{"archived": true}, {"paused": true}, {"maxClicks": 5}, {"expiresAt": "2020-01-01T00:00:00Z"}} {
		unused["url"] = site.URL + "/200/unused"
		member.CreateLink(unused)
	}
	server.Stop()
	require.NoError(t, openStores(t, server).Links.ScheduleNewLinks(t.Context(), time.Now()))

	server.Settings = append(server.Settings, "SIGNPOST_FETCH_PREVIEWS=true")
	if server.StoreOptions().DatabaseURL != "" {
		server.Replica().Launch()
	}
	server.Start()
	rig.Eventually(t, "the links are checked", func() bool { return len(listedKeys(member, "health=ok")) == 3 })
	shared, other := site.checks("/200/shared"), site.checks("/200/other")
	require.Len(t, shared, 1)
	require.Len(t, other, 1)
	assert.GreaterOrEqual(t, shared[0].Sub(other[0]).Abs(), 500*time.Millisecond)
	assert.Empty(t, site.checks("/200/unused"))
}
