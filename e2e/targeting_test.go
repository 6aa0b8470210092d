package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"signpost/domain/stats"
	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

func TestUTMAndTheVisitorsQuery(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	utm := rig.JSON{"source": "news letter", "campaign": "a&b"}
	for _, c := range []struct {
		link        rig.JSON
		query, want string
	}{
		{rig.JSON{"url": "https://e.example/?abc#123", "forwardQuery": true}, "?x=1", "https://e.example/?abc&x=1#123"},
		{rig.JSON{"url": "https://e.example/?abc#123"}, "?x=1", "https://e.example/?abc#123"},
		{rig.JSON{"url": "https://e.example/a%2Fb?k=x%2By+z#top", "utm": utm}, "", "https://e.example/a%2Fb?k=x%2By+z&utm_source=news%20letter&utm_campaign=a%26b#top"},
		{rig.JSON{"url": "https://e.example/?utm_source=old&utm_term=kept", "utm": utm}, "", "https://e.example/?utm_term=kept&utm_source=news%20letter&utm_campaign=a%26b"},
		{rig.JSON{"url": "https://e.example/", "utm": utm, "forwardQuery": true}, "?utm_source=x&sp_qr=1&y=%2F", "https://e.example/?utm_source=news%20letter&utm_campaign=a%26b&y=%2F"},
		{rig.JSON{"url": "mailto:shop@example.com", "utm": utm}, "", "mailto:shop@example.com"},
	} {
		assert.Equal(t, c.want, server.Visitor(rig.Windows).Get(member.CreateLink(c.link).ShortURL+c.query).Location())
	}
}

func TestTheFirstMatchingRuleWins(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_TRUSTED_PROXIES=127.0.0.1", "SIGNPOST_COUNTRY_HEADER=X-Country")
	const to = "https://shop.example/"
	made := server.Member("ada@example.com").CreateLink(rig.JSON{"url": to + "rest", "desktopUrl": to + "desktop", "rules": []rig.JSON{
		{"until": time.Now().Add(-time.Hour), "url": to + "past"},
		{"from": time.Now().Add(time.Hour), "url": to + "future"},
		{"query": rig.JSON{"name": "src", "value": "tv ad"}, "from": time.Now().Add(-time.Hour), "url": to + "tv"},
		{"countries": []string{"uk", "ie"}, "platforms": []string{"ios"}, "url": to + "isles"},
		{"languages": []string{"en"}, "url": to + "en"},
		{"languages": []string{"es", "pt-br"}, "url": to + "es"},
	}})
	for _, c := range []struct{ agent, country, languages, query, want string }{
		{rig.Windows, "", "", "", "desktop"},
		{rig.IPhone, "DE", "de", "?src=radio", "rest"},
		{rig.IPhone, "GB", "en", "?src=tv+ad", "tv"},
		{rig.IPhone, "GB", "en", "", "isles"},
		{rig.Windows, "GB", "en-GB", "", "en"},
		{rig.Windows, "", "es-ES,es;q=0.9,en;q=0.7", "", "es"},
		{rig.Windows, "", "en;q=0.2, fr, pt-BR;q=0.5", "", "es"},
		{rig.Windows, "", "pt-PT, es;q=0", "", "desktop"},
		{rig.Windows, "", "zz-nonsense-123456789, es;q=0.5", "", "es"},
	} {
		visitor := server.Visitor(c.agent).With("X-Country", c.country).With("Accept-Language", c.languages)
		assert.Equal(t, to+c.want, visitor.Get(made.ShortURL+c.query).Location(), "%v", c)
	}
}

func TestASplitFollowsItsWeightsAndKeepsEachVisitor(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_TRUSTED_PROXIES=127.0.0.1")
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "split": []rig.JSON{
		{"url": "https://shop.example/a", "weight": 70}, {"url": "https://shop.example/off", "weight": 0}, {"url": "https://shop.example/c", "weight": 30},
	}})
	const people, returning = 600, 30
	visitor := server.Visitor(rig.Windows)
	visit := func(person int) string {
		response := visitor.With("X-Forwarded-For", fmt.Sprintf("2001:db8::%x", person)).Get(made.ShortURL)
		assert.Empty(t, response.Header.Get("Set-Cookie"))
		return response.Location()
	}
	got, counts := make([]string, people), map[string]int64{}
	for person := range people {
		got[person] = visit(person)
		counts[got[person]]++
	}
	assert.InDelta(t, 0.7*people, counts["https://shop.example/a"], 70, "six standard deviations")
	member.WaitVisits(people)
	assert.Equal(t, []stats.Share{{Value: "A", Clicks: counts["https://shop.example/a"]}, {Value: "C", Clicks: counts["https://shop.example/c"]}},
		rig.Decode[stats.Report](member.Get("/api/v1/stats?by=variant")).Breakdown)

	server.Stop()
	server.Start()
	for person := range returning {
		assert.Equal(t, got[person], visit(person))
	}
}

func TestALinkHasItsTime(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, visitor := server.Member("ada@example.com"), server.Visitor(rig.Windows)
	past, future := time.Now().Add(-time.Minute), time.Now().Add(time.Hour)
	visit := func(limits rig.JSON) rig.Response {
		limits["url"] = "https://shop.example/"
		return visitor.Get(member.CreateLink(limits).ShortURL)
	}
	visit(rig.JSON{"startsAt": future}).Expect(http.StatusNotFound)
	visit(rig.JSON{"startsAt": past, "expiresAt": future}).Expect(http.StatusFound)
	visit(rig.JSON{"expiresAt": past}).Expect(http.StatusGone)
	assert.Equal(t, "https://shop.example/over", visit(rig.JSON{"expiresAt": past, "endedUrl": "https://shop.example/over"}).Location())
}

func TestACapIsExactUnderARace(t *testing.T) {
	t.Parallel()
	servers := []*rig.Server{rig.Start(t)}
	if storetest.OnPostgres() {
		servers = append(servers, servers[0].Replica().Start())
	}
	member := servers[0].Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "maxClicks": 10})

	statuses := make([]int, 60)
	var racers sync.WaitGroup
	for i := range statuses {
		visitor := servers[i%len(servers)].Visitor(rig.Windows)
		racers.Go(func() {
			response, _ := visitor.Try(http.MethodGet, "/"+made.Key, nil)
			statuses[i] = response.Status
		})
	}
	racers.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	assert.Equal(t, map[int]int{http.StatusFound: 10, http.StatusGone: 50}, counts)
	member.WaitVisits(10)
	assert.EqualValues(t, 10, member.Link(made.ID).Clicks)

	member.Patch("/api/v1/links/"+made.ID.String(), rig.JSON{"maxClicks": 11}).Expect(http.StatusOK)
	servers[0].Visitor(rig.Curl).Get(made.ShortURL).Expect(http.StatusFound)
	servers[0].Visitor(rig.Windows).Get(made.ShortURL).Expect(http.StatusGone)
}

func TestCrawlersAndProbesLearnNoGuardedDestination(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	for _, guard := range []rig.JSON{{"maxClicks": 1}, {"password": "open sesame"}} {
		guard["url"], guard["preview"] = "https://hidden.example/", rig.JSON{"title": "For the first to come"}
		guard["ios"] = rig.JSON{"deepLink": "hidden://app"}
		made := member.CreateLink(guard)
		for _, response := range []rig.Response{
			server.Visitor(rig.Slackbot).Get(made.ShortURL),
			server.Visitor("Mozilla/5.0 (compatible; Googlebot/2.1)").Get(made.ShortURL),
			server.Visitor(rig.Windows).Do(http.MethodHead, made.ShortURL, nil),
			server.Visitor(rig.IPhone).With("Sec-Purpose", "prefetch").Get(made.ShortURL),
		} {
			assert.NotContains(t, fmt.Sprint(response.Expect(http.StatusOK).Header)+response.Body, "hidden.example")
			assert.NotContains(t, response.Body, "hidden://")
		}
		assert.Contains(t, server.Visitor(rig.Slackbot).Get(made.ShortURL).Body, "For the first to come")
		if made.MaxClicks > 0 {
			assert.Equal(t, "https://hidden.example/", server.Visitor(rig.Windows).Get(made.ShortURL).Location())
		}
	}
}

func TestAPasswordIsAskedForAndGuessingIsLimited(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://hidden.example/", "password": "open sesame"})
	visitor := server.Visitor(rig.Windows).With("Content-Type", "application/x-www-form-urlencoded")

	assert.Contains(t, visitor.Get(made.ShortURL).Expect(http.StatusOK).Body, `type="password"`)
	assert.Equal(t, "https://hidden.example/", visitor.Post(made.ShortURL, "password=open+sesame").Header.Get("Location"))
	// All at once, since a slow machine hashes no faster than the limit refills.
	guesses := make([]rig.Response, 15)
	var guessing errgroup.Group
	for i := range guesses {
		guessing.Go(func() (err error) {
			guesses[i], err = visitor.Try(http.MethodPost, made.ShortURL, "password=guess")
			return err
		})
	}
	require.NoError(t, guessing.Wait())
	refused := 0
	for _, guess := range guesses {
		assert.NotContains(t, fmt.Sprint(guess.Header)+guess.Body, "hidden.example")
		if guess.Status != http.StatusForbidden {
			assert.NotEmpty(t, guess.Expect(http.StatusTooManyRequests).Header.Get("Retry-After"))
			refused++
		}
	}
	assert.Positive(t, refused)
	assert.Len(t, member.WaitVisits(1), 1)
	listed := member.Get("/api/v1/links").Body
	assert.True(t, strings.Contains(listed, `"hasPassword":true`) && !strings.Contains(listed, "sesame") && !strings.Contains(listed, "$2a$"), listed)

	member.Patch("/api/v1/links/"+made.ID.String(), rig.JSON{"password": nil}).Expect(http.StatusOK)
	visitor.Get(made.ShortURL).Expect(http.StatusFound)
}
