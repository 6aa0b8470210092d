package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/analytics/stats"
	"signpost/domain/click"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

func TestAnAppsTokenStaysWithinItsHosts(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.RegisterShop()
	issued := member.Post("/api/v1/tokens", rig.JSON{"name": "App", "allowedHosts": []string{"Shop.example", "*.cdn.example"}})
	app := server.Bearer(rig.Decode[account.NewToken](issued.Expect(http.StatusCreated)).Secret)
	const inside, outside = "https://shop.example/", "https://evil.example/"

	shared := app.CreateLink(deepLinked(rig.JSON{
		"sharedBy": "user-7", "desktopUrl": "https://eu.cdn.example/", "android": rig.JSON{"deepLink": "shop://sale", "fallbackUrl": rig.GooglePlay},
	}))
	installed := server.Visitor("Shop/1.0").Post("/api/v1/installs", rig.JSON{"token": playReferrer(t, server, shared.ShortURL), "platform": "android"})
	assert.Equal(t, "user-7", rig.Decode[click.Opening](installed.Expect(http.StatusOK)).SharedBy)
	rig.Eventually(t, "the sharer has an install", func() bool {
		lines := rig.Decode[stats.Report](member.Get("/api/v1/stats?by=sharedBy")).Breakdown
		return len(lines) == 1 && lines[0].Value == "user-7" && lines[0].Installs == 1
	})

	for _, url := range []string{
		outside, "https://shop.example.evil.example/", "https://evilshop.example/", "https://shop.example@evil.example/", "https://www.shop.example/",
		"https://play.google.com/store/apps/details?id=evil.app", "intent://x#Intent;scheme=https;end", "googlechrome://navigate?url=evil.example",
		"microsoft-edge:https://evil.example", "shop://open?url=https%3A%2F%2Fevil.example", "tel:0900123",
		"tg://resolve?domain=scam", "whatsapp://send?phone=1",
	} {
		assert.Contains(t, app.Post("/api/v1/links", rig.JSON{"url": url}).Expect(http.StatusUnprocessableEntity).Body, "allowedHosts", url)
	}
	for _, fields := range []rig.JSON{
		{"ios": rig.JSON{"deepLink": inside, "scheme": "tg"}},
		{"desktopUrl": outside}, {"endedUrl": outside}, {"ios": rig.JSON{"ipadFallbackUrl": outside}}, {"android": rig.JSON{"deepLink": outside}},
		{"rules": []rig.JSON{{"countries": []string{"DE"}, "url": outside}}}, {"split": []rig.JSON{{"url": outside, "weight": 1}}},
	} {
		app.Post("/api/v1/links", deepLinked(fields)).Expect(http.StatusUnprocessableEntity)
		app.Patch("/api/v1/links/"+shared.ID.String(), fields).Expect(http.StatusUnprocessableEntity)
	}
	assert.Contains(t, app.Get("/api/v1/shorten?url="+outside).Expect(http.StatusBadRequest).Body, "allowedHosts")
	app.Post("/v1/shortLinks", rig.JSON{"dynamicLinkInfo": rig.JSON{"link": outside}}).Expect(http.StatusBadRequest)
	app.Post("/v1/shortLinks", rig.JSON{"longDynamicLink": server.URL + "/?link=" + inside + "&apn=example.shop"}).Expect(http.StatusOK)
	assert.Equal(t, [3]int{1, 0, 1}, importCounts(importReport(app, "", "url\n"+inside+"a\n"+outside+"\n")))

	server.Member("ada@example.com", "--scopes", "create", "--allowed-hosts", "myapp://").CreateLink(rig.JSON{"url": "myapp://join"})
	app.Post("/api/v1/links", rig.JSON{"url": inside, "webhookUrl": inside}).Expect(http.StatusForbidden)
	app.Post("/api/v1/webhooks", rig.JSON{"url": inside}).Expect(http.StatusForbidden)
	app.Patch(member.DomainPath("127.0.0.1"), rig.JSON{"notFoundUrl": outside}).Expect(http.StatusForbidden)
	app.Post("/api/v1/tokens", rig.JSON{"name": "Wider", "allowedHosts": []string{"evil.example"}}).Expect(http.StatusUnprocessableEntity)
	child := rig.Decode[account.NewToken](app.Post("/api/v1/tokens", rig.JSON{"name": "Child"}).Expect(http.StatusCreated))
	assert.Equal(t, account.AllowedHosts{"shop.example", "*.cdn.example"}, child.AllowedHosts)
}

func TestAWebAppCallsFromAnotherOrigin(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	inApp := server.Member("ada@example.com", "--scopes", "create", "--allowed-hosts", "shop.example")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>") }))
	t.Cleanup(site.Close)
	page := browser.Open(t, browser.Phone)
	page.Tolerate("status of 40")
	page.Go(site.URL)
	post := func(call, token string, body rig.JSON) (answer rig.JSON) {
		encoded, err := json.Marshal(body)
		require.NoError(t, err)
		page.Eval(fmt.Sprintf(`fetch(%q, {method: "POST", body: %q, headers: {"Content-Type": "application/json", Authorization: %q}})
			.then(answer => answer.json())`, server.URL+"/api/v1/"+call, encoded, "Bearer "+token), &answer)
		return answer
	}

	shared := post("share-links", inApp.Token, deepLinked(rig.JSON{"sharedBy": "user-7"}))
	opened := post("resolve", "", rig.JSON{"url": shared["shortUrl"], "platform": "web"})
	assert.Equal(t, []any{"https://shop.example/sale", "user-7"}, []any{opened["deepLink"], opened["sharedBy"]})
	assert.EqualValues(t, http.StatusNotFound, post("installs", "", rig.JSON{"token": "none", "platform": "web"})["status"])
	assert.EqualValues(t, http.StatusForbidden, post("share-links", member.Token, deepLinked(nil))["status"])
}

func TestADesktopVisitorScansACode(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, phone := server.Member("ada@example.com"), server.Visitor(rig.IPhone)
	scan := func(source string) string {
		file, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(source, "data:image/png;base64,"))
		require.NoError(t, err)
		text, _ := qrScan(t, string(file))
		return text
	}
	member.CreateLink(rig.JSON{
		"key": "p/{id}", "url": "https://shop.example/p/{id}", "desktopQr": true, "preview": rig.JSON{"title": "Product {id}", "description": "Half off"},
	})
	page := browser.Open(t, browser.MacSafari)
	page.Go(server.URL + "/p/42?utm_source=mail&x=1")
	page.WaitFor("#code")
	review(page, "desktop-code")
	assert.Equal(t, "Product 42", page.Text("h1"))
	assert.Equal(t, "https://shop.example/p/42?utm_source=mail", page.Attr("#fallback", "href"))
	scanned := scan(page.Attr("#code", "src"))
	assert.Equal(t, server.URL+"/p/42?utm_source=mail&x=1&sp_qr", scanned)
	assert.Equal(t, "https://shop.example/p/42?utm_source=mail", phone.Get(scanned).Location())
	visits := countedVisits(t, server, member)
	require.Len(t, visits, 2)
	assert.True(t, visits[1].QR)

	once := member.CreateLink(rig.JSON{"url": "https://shop.example/", "desktopQr": true, "maxClicks": 1, "password": "sesame"})
	scanned = scan(attributeOf(t, server.Visitor(rig.Windows).Submit(once.ShortURL, "password=sesame"), "code", "src"))
	assert.Equal(t, once.URL, phone.Get(scanned).Location(), "the phone needs no second click or password")
	phone.Get(scanned).Expect(http.StatusGone)
}
