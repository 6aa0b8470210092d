package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/e2e/rig"
)

func TestNoCallIgnoresPartOfItsQuery(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	described := rig.Decode[struct {
		Paths map[string]map[string]struct{}
	}](member.Get("/api/v1/openapi.json"))
	require.Greater(t, len(described.Paths), 40)
	for path, methods := range described.Paths {
		for method := range methods {
			target := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "1") + "?tags=x"
			response := member.Do(strings.ToUpper(method), target, nil)
			assert.Equal(t, http.StatusUnprocessableEntity, response.Status, "%s %s", method, path)
			assert.Contains(t, response.Body, "tags", "%s %s", method, path)
		}
	}
	assert.Contains(t, member.Get("/api/v1/links?tag=a&tag=b").Expect(http.StatusUnprocessableEntity).Body, "query.tag")
	member.Get("/api/v1/links?tag=50%").Expect(http.StatusUnprocessableEntity)

	server.VerifyDomain("ada@example.com", "go.shop.example")
	short := member.Get("/api/v1/shorten?domain=go.shop.example&keyword=a&url=shop.example").Expect(http.StatusOK).Body
	assert.Equal(t, "https://go.shop.example/a", short)
	member.CreateLink(rig.JSON{"url": "https://shop.example/tagged", "tags": []string{"x"}, "archived": true})
	for query, want := range map[string]int{"": 2, "&tag=x": 1, "&domain=go.shop.example": 1, "&archived=false": 1, "&search=nothing": 0} {
		assert.Equal(t, want, strings.Count(member.Get("/api/v1/exports/links?format=jsonl"+query).Expect(http.StatusOK).Body, "\n"), query)
	}
	member.Get("/api/v1/exports/links?domain=unknown.example").Expect(http.StatusUnprocessableEntity)
}

func TestARepeatedFilterMeansAnyOfItsValues(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	for i, agent := range []string{rig.IPhone, rig.AndroidChrome, rig.Windows} {
		made := member.CreateLink(rig.JSON{"url": "https://shop.example/?utm_medium=pasted", "tags": []string{fmt.Sprint("a,", i)}})
		server.Visitor(agent).Get(made.ShortURL + "?utm_medium=mine&utm_source=ad").Location()
	}
	assert.Equal(t, link.UTM{Source: "ad", Medium: "pasted"}, member.WaitVisits(3)[0].UTM)
	for query, want := range map[string]int64{"linkId=1&linkId=2": 2, "tag=a,0&tag=a,2": 2, "tag=a,0&tag=a,2&linkId=1&linkId=2": 1, "linkId=": 3} {
		assert.Equal(t, want, rig.Decode[stats.Report](member.Get("/api/v1/stats?"+query).Expect(http.StatusOK)).Clicks, query)
	}
	for _, query := range []string{"linkId=1&linkId=3", "platform=ios&platform=android"} {
		assert.Len(t, rig.Decode[rig.Page[visit.Visit]](member.Get("/api/v1/visits?"+query).Expect(http.StatusOK)).Items, 2, query)
	}
	member.Get("/api/v1/visits?platform=ios&platform=windows").Expect(http.StatusUnprocessableEntity)
	member.Get("/api/v1/stats?by=colour").Expect(http.StatusUnprocessableEntity)
	member.Get("/api/v1/stats?linkId=1&linkId=99").Expect(http.StatusNotFound)
}

func TestAnEmptyTextLeavesAnyFieldUnset(t *testing.T) {
	t.Parallel()
	member := rig.Start(t).Member("ada@example.com")
	request := rig.JSON{
		"url": "https://shop.example/", "startsAt": "", "expiresAt": "", "keyScheme": "",
		"rules": []rig.JSON{{"countries": []string{"DE"}, "from": "", "until": "", "url": "https://shop.example/de"}},
	}
	made := member.CreateLink(request)
	assert.Contains(t, member.Post("/api/v1/links/bulk/create", rig.JSON{"links": []rig.JSON{request}}).Body, `"failed":0`)
	path := "/api/v1/links/" + made.ID.String()
	member.Patch(path, rig.JSON{"expiresAt": "2099-01-01T00:00:00Z"}).Expect(http.StatusOK)
	assert.Zero(t, rig.Decode[link.Link](member.Patch(path, rig.JSON{"expiresAt": ""}).Expect(http.StatusOK)).ExpiresAt)
	member.Post("/api/v1/tester", rig.JSON{"url": made.ShortURL, "at": ""}).Expect(http.StatusOK)
	member.Post("/api/v1/tokens", rig.JSON{"name": "ci", "expiresAt": ""}).Expect(http.StatusCreated)
}

func TestATokenThatCannotReadLearnsNothingThatItDidNotSend(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	request := rig.JSON{"url": "https://shop.example/secret", "keyScheme": "unguessable"}
	secret := member.CreateLink(request)

	inApp := server.Member("ada@example.com", "--scopes", "create")
	own := inApp.CreateLink(request)
	assert.NotEqual(t, secret.Key, own.Key)
	server.Visitor(rig.Windows).Get(own.ShortURL).Location()
	member.WaitVisits(1)
	assert.Equal(t, own, rig.Decode[link.Link](inApp.Post("/api/v1/links", request).Expect(http.StatusOK)), "with no clicks")

	writer, path, ids := server.Member("ada@example.com", "--scopes", "write"), "/api/v1/links/"+secret.ID.String(), []link.ID{secret.ID}
	for _, response := range []rig.Response{
		writer.Patch(path, rig.JSON{}),
		writer.Patch(path, rig.JSON{"title": "Edited"}),
		writer.Post(path+"/history/1/undo", nil),
		writer.Post("/api/v1/links/bulk/edit", rig.JSON{"links": []rig.JSON{{"id": secret.ID}}}),
		writer.Post("/api/v1/links/bulk/tag", rig.JSON{"ids": ids, "add": []string{"x"}}),
		writer.Post("/api/v1/links/bulk/archive", rig.JSON{"ids": ids}),
	} {
		assert.NotContains(t, response.Expect(http.StatusOK).Body, secret.Key)
		assert.NotContains(t, response.Body, "shop.example")
	}
	member.Post("/api/v1/webhooks", rig.JSON{"url": "http://127.0.0.1:9/theirs", "events": []string{}}).Expect(http.StatusCreated)
	for _, response := range []rig.Response{
		writer.Patch(path, rig.JSON{"webhookUrl": "http://127.0.0.1:9/"}),
		writer.Patch(path, rig.JSON{"key": "mine"}),
		writer.Post("/api/v1/webhooks", rig.JSON{"url": "http://127.0.0.1:9/"}),
		writer.Patch("/api/v1/webhooks/1", rig.JSON{}),
		writer.Post("/api/v1/webhooks/1/pause", nil),
		writer.Post("/api/v1/webhooks/1/test", nil),
		writer.Get("/api/v1/shares"),
		writer.Post("/api/v1/shares", rig.JSON{}),
	} {
		assert.Contains(t, response.Expect(http.StatusForbidden).Body, "read scope")
	}
	assert.NotContains(t, writer.Post("/api/v1/links/bulk/delete", rig.JSON{"ids": ids}).Expect(http.StatusOK).Body, secret.Key)
}

func TestTheRequestOfADisabledLinkIsRefused(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const to = "https://shop.example/"
	server.MustRun("disable", member.CreateLink(rig.JSON{"url": to}).ShortURL)
	assert.Contains(t, member.Post("/api/v1/links", rig.JSON{"url": to}).Expect(http.StatusConflict).Body, "operator has disabled")
	assert.Contains(t, member.Get("/api/v1/shorten?url="+url.QueryEscape(to)).Expect(http.StatusConflict).Body, "operator has disabled")
}

func TestLargeLinksEndAPageEarly(t *testing.T) {
	t.Parallel()
	member := rig.Start(t).Member("ada@example.com")
	withRules := func(count, serial int) rig.JSON {
		return rig.JSON{"url": fmt.Sprint("https://shop.example/", serial), "rules": numbered(count, func(int) rig.JSON {
			return rig.JSON{"platforms": []string{"ios"}, "url": "https://shop.example/" + strings.Repeat("x", 8000)}
		})}
	}
	assert.Contains(t, member.Post("/api/v1/links", withRules(17, 0)).Expect(http.StatusUnprocessableEntity).Body, "128 KiB as a whole")

	const links = 40
	member.Post("/api/v1/links/bulk/create", rig.JSON{"links": numbered(links, func(i int) rig.JSON { return withRules(16, i) })}).Expect(http.StatusOK)
	first := member.Get("/api/v1/links?limit=1000")
	assert.Less(t, len(first.Body), link.MaxPageBytes+100_000)
	page := rig.Decode[rig.Page[link.Link]](first)
	rest := rig.Decode[rig.Page[link.Link]](member.Get("/api/v1/links?limit=1000&after=" + page.Next))
	assert.Len(t, append(page.Items, rest.Items...), links)
	assert.Equal(t, links, strings.Count(member.Get("/api/v1/exports/links?format=jsonl").Body, "\n"))
}
