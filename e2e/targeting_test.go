package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signpost/domain/analytics/stats"
	"signpost/domain/link"
	"signpost/e2e/rig"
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
		{rig.JSON{"url": "https://e.example/ad"}, "?gclid=G1&x=1&utm_source=ads", "https://e.example/ad?gclid=G1&utm_source=ads"},
		{rig.JSON{"url": "https://e.example/ad", "forwardQuery": false}, "?gclid=G1&utm_source=ads", "https://e.example/ad"},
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
		{rig.Windows, "", "en;q=0.2, fr;q=0.4, pt-BR;q=0.5", "", "es"},
		{rig.Windows, "", "de-DE,de;q=0.9,en;q=0.7", "", "desktop"},
		{rig.Windows, "", "pt-PT, es;q=0", "", "desktop"},
		{rig.Windows, "", "zz-nonsense-123456789, es;q=0.5", "", "es"},
	} {
		visitor := server.Visitor(c.agent).With("X-Country", c.country).With("Accept-Language", c.languages)
		assert.Equal(t, to+c.want, visitor.Get(made.ShortURL+c.query).Location(), "%v", c)
	}
}

func TestASplitsResultsStayWithTheirURL(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const red, blue, green = "https://shop.example/red", "https://shop.example/blue", "https://shop.example/green"
	made := member.CreateLink(rig.JSON{"url": red, "split": []link.Variant{{URL: red}, {URL: blue, Weight: 1}}})
	click := func(times int, want string) {
		for range times {
			assert.Equal(t, want, server.Visitor(rig.Windows).Get(made.ShortURL).Location())
		}
	}
	edit := func(split ...link.Variant) link.Link {
		return rig.Decode[link.Link](member.Patch("/api/v1/links/"+made.ID.String(), rig.JSON{"split": split}).Expect(http.StatusOK))
	}
	click(3, blue)
	edit(link.Variant{URL: blue}, link.Variant{URL: green, Weight: 1})
	click(2, green)
	edit()
	edited := edit(link.Variant{URL: green}, link.Variant{URL: red, Weight: 1})
	click(1, red)

	assert.Equal(t, []link.VariantLabel{{Variant: "A", URL: red}, {Variant: "B", URL: blue}, {Variant: "C", URL: green}}, edited.Variants)
	member.WaitVisits(6)
	assert.Equal(t, []clickedValue{{"B", 3}, {"C", 2}, {"A", 1}},
		clickedValues(rig.Decode[stats.Report](member.Get("/api/v1/stats?by=variant")).Breakdown))
}

func TestASplitFollowsItsWeightsAndKeepsEachVisitor(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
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
	assert.Equal(t, []clickedValue{{"A", counts["https://shop.example/a"]}, {"C", counts["https://shop.example/c"]}},
		clickedValues(rig.Decode[stats.Report](member.Get("/api/v1/stats?by=variant")).Breakdown))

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
