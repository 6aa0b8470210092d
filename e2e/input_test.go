package e2e

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
)

func TestBadInputNamesItsField(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_OUTBOUND_ALLOW=")
	member := server.Member("ada@example.com")
	const ok = `"url": "https://shop.example/"`
	for body, field := range map[string]string{
		`{"url": ""}`: "url", `{"url": 7}`: "url", `{"url": "javascript:alert(1)"}`: "url", `{"url": " data:text/html,x"}`: "url",
		`{"url": "file:///etc/passwd"}`: "url", `{"url": "https://a.example/\r\nSet-Cookie: x"}`: "url", `{"url": "https://a.example/\u0000"}`: "url",
		`{"url": "https://a.example/` + strings.Repeat("a", 8<<10) + `"}`:                "url",
		`{` + ok + `, "preview": {"headHtml": "` + strings.Repeat("a", 64<<10+1) + `"}}`: "preview.headHtml",
		`{` + ok + `, "key": "a?b=c"}`:                                                   "key", `{` + ok + `, "key": "."}`: "key", `{` + ok + `, "key": "api/x"}`: "key",
		`{` + ok + `, "keyScheme": "x"}`: "keyScheme", `{` + ok + `, "domain": "other.example"}`: "domain", `{` + ok + `, "colour": 1}`: "colour",
		`{` + ok + `, "title": "\u0000"}`: "title", `{` + ok + `, "tags": ["\u0000"]}`: "tags", `{` + ok + `, "utm": {"campaign": "\u0000"}}`: "utm.campaign",
		`{` + ok + `, "ios": {"deepLink": "JavaScript:x"}}`: "ios.deepLink", `{` + ok + `, "android": {"package": "a;end"}}`: "android.package",
		`{` + ok + `, "webhookUrl": "http://127.0.0.1/hook"}`: "webhookUrl", `{` + ok + `, "webhookUrl": "mailto:a@b.example"}`: "webhookUrl",
		`{` + ok + `, "maxClicks": -1}`: "maxClicks", `{` + ok + `, "expiresAt": "soon"}`: "expiresAt",
		`{` + ok + `, "password": "` + strings.Repeat("a", 73) + `"}`:                           "password",
		`{` + ok + `, "rules": [{` + ok + `}]}`:                                                 "rules[0]",
		`{` + ok + `, "rules": [{"countries": ["Germany"], ` + ok + `}]}`:                       "rules[0].countries",
		`{` + ok + `, "split": [{"weight": 0, ` + ok + `}]}`:                                    "split",
		`{` + ok + `, "startsAt": "2030-01-02T00:00:00Z", "expiresAt": "2030-01-01T00:00:00Z"}`: "expiresAt",
	} {
		response := member.Post("/api/v1/links", body).Expect(http.StatusUnprocessableEntity)
		assert.Equal(t, "application/problem+json", response.Header.Get("Content-Type"))
		problem := rig.Decode[huma.ErrorModel](response)
		require.NotEmpty(t, problem.Errors, "%.80s", body)
		assert.Equal(t, "body."+field, problem.Errors[0].Location, "%.80s", body)
	}
	assert.Contains(t, member.Post("/api/v1/links", `{`+ok+`, "webhookUrl": "http://localhost/"}`).Body, "SIGNPOST_OUTBOUND_ALLOW")

	for _, body := range []string{"", "{", "[]", "null", "{}", `{"url": null}`, strings.Repeat("[", 100_000)} {
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusUnprocessableEntity}, member.Post("/api/v1/links", body).Status, "%.20s", body)
	}
	for path, field := range map[string]string{
		"links?limit=1001": "limit", "links?after=%21": "after", "visits?after=-1": "after", "visits?from=soon": "from", "stats?tz=Mars/Base": "tz",
		"stats?by=mood": "by", "stats?tag=%00": "tag", "stats?from=2026-02-02&to=2026-01-01": "to", "stats?from=1990-01-01&interval=hour": "interval",
	} {
		problem := rig.Decode[huma.ErrorModel](member.Get("/api/v1/" + path).Expect(http.StatusUnprocessableEntity))
		assert.Equal(t, "query."+field, problem.Errors[0].Location, path)
	}
	for _, path := range []string{"links/nope", "links/99999999999999999999", "links/0", "nothing"} {
		member.Get("/api/v1/" + path).Expect(http.StatusNotFound)
	}

	huge := strings.Repeat(" ", 10<<20)
	member.Post("/api/v1/links", huge).Expect(http.StatusRequestEntityTooLarge)
	member.Post("/api/v1/links", io.MultiReader(strings.NewReader(huge))).Expect(http.StatusRequestEntityTooLarge)
	member.Post("/api/v1/links", io.MultiReader(strings.NewReader(`{`+ok+`}`))).Expect(http.StatusCreated)
	member.With("Content-Encoding", "gzip").Post("/api/v1/links", "x").Expect(http.StatusUnsupportedMediaType)
}

func TestDestinationsArriveAsTheyWereMeant(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, visitor := server.Member("ada@example.com"), server.Visitor(rig.Windows)
	longest := "https://e.example/" + strings.Repeat("a", 8<<10-18)
	for typed, want := range map[string]string{
		"https://e.example/a%20b?k=x%2Fy%2Bz": "https://e.example/a%20b?k=x%2Fy%2Bz",
		"https://bücher.example/é":            "https://xn--bcher-kva.example/%C3%A9",
		"  shop.example/sale\r\n":             "https://shop.example/sale",
		"viber://chat?number=1":               "viber://chat?number=1",
		"mailto:shop@example.com":             "mailto:shop@example.com",
		"tel:+15550100":                       "tel:+15550100",
		longest:                               longest,
	} {
		assert.Equal(t, want, visitor.Get(member.CreateLink(rig.JSON{"url": typed}).ShortURL).Location())
	}

	visitor.Get("/Promo").Expect(http.StatusNotFound)
	member.CreateLink(rig.JSON{"url": "https://shop.example/promo", "key": "promo"})
	for _, path := range []string{"/promo/", "/promo.", "/promo)", "/promo?x=1", "/Promo"} {
		assert.Equal(t, "https://shop.example/promo", visitor.Get(path).Location(), path)
	}
	member.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/other", "key": "PROMO"}).Expect(http.StatusConflict)
	for _, key := range []string{"app", "login", "help", "api", "v1", "-", "봄/세일"} {
		made := member.CreateLink(rig.JSON{"url": "https://shop.example/free", "key": key})
		assert.Equal(t, "https://shop.example/free", visitor.With("Host", "unknown.example").Get(made.ShortURL).Location(), key)
	}
}

func TestShortenFromAShell(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	basic := &http.Request{Header: http.Header{}}
	basic.SetBasicAuth("anyone", member.Token)
	shell := server.Visitor(rig.Curl).With("Authorization", basic.Header.Get("Authorization"))
	path := "/api/v1/shorten?url=" + url.QueryEscape("https://shop.example/?a=1&b=2")

	answer := shell.Get(path + "&keyword=sale").Expect(http.StatusOK)
	assert.Equal(t, server.URL+"/sale", answer.Body)
	assert.Contains(t, answer.Header.Get("Content-Type"), "text/plain")
	assert.Equal(t, "https://shop.example/?a=1&b=2", shell.Get("/sale").Location())
	assert.Equal(t, shell.Get(path).Body, member.Get(path).Expect(http.StatusOK).Body)

	assert.Equal(t, "Bad URL: is empty\n", shell.Get("/api/v1/shorten").Expect(http.StatusBadRequest).Body)
	assert.Regexp(t, `^Bad URL: .*"&b"`, shell.Get("/api/v1/shorten?url=https://shop.example/?a=1&b=2").Expect(http.StatusBadRequest).Body)
	assert.Regexp(t, "^Bad keyword: [^\n]*\n$", shell.Get(path+"&keyword=a%0Ab").Expect(http.StatusBadRequest).Body)
	assert.Equal(t, "Bad keyword: is taken\n", shell.Get(path+"x&keyword=sale").Expect(http.StatusConflict).Body)
	assert.Contains(t, server.Visitor(rig.Curl).Get(path).Expect(http.StatusUnauthorized).Header.Get("WWW-Authenticate"), "Basic")
	shell.With("Sec-Fetch-Site", "cross-site").Get(path).Expect(http.StatusForbidden)
}

func TestAnUnknownOperationIsAnsweredInJSON(t *testing.T) {
	t.Parallel()
	client := rig.Start(t).Visitor(rig.Curl)
	for _, path := range []string{"/api/links", "/api/v1/link", "/api/v1/links/1/a/b", "/v1/links", "/v1/a/b"} {
		for _, answer := range []rig.Response{client.Get(path), client.Post(path, rig.JSON{})} {
			assert.Contains(t, answer.Expect(http.StatusNotFound).Header.Get("Content-Type"), "json", path)
			assert.Contains(t, answer.Body, "no such operation", path)
		}
	}
}

func TestATokenHasARateLimit(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_API_RATE=1")
	hasty := server.Member("ada@example.com")
	rig.Eventually(t, "a call is refused", func() bool {
		response := hasty.Get("/api/v1/links")
		return response.Status == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "1"
	})
	server.Member("ada@example.com").Get("/api/v1/links").Expect(http.StatusOK)
}
