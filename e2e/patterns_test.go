package e2e

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/click"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

func TestLinkPatterns(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	ada, bob, visitor := server.Member("ada@example.com"), server.Member("bob@example.com"), server.Visitor(rig.Windows)
	create := func(by *rig.Client, key, url string) rig.Response {
		return by.Post("/api/v1/links", rig.JSON{"key": key, "url": url})
	}
	ada.RegisterShop()
	product := ada.CreateLink(rig.JSON{
		"key": "p/{id}", "url": "https://shop.example/p/{id}?q={id}", "android": rig.JSON{"deepLink": "shop://product/{id}"},
		"data": rig.JSON{"product": "{id}", "other": "{other}"}, "preview": rig.JSON{"title": "Product {id}"},
	})
	create(ada, "p/{rest...}", "https://shop.example/rest/{rest}").Expect(http.StatusCreated)
	create(ada, "p/new", "https://shop.example/new?k={keyword}").Expect(http.StatusCreated)
	assert.Equal(t, server.URL+"/p/{id}", product.ShortURL)

	t.Run("an exact key wins, and then the most specific pattern", func(t *testing.T) {
		for path, want := range map[string]string{
			"/p/42": "p/42?q=42", "/P/a%20b%26c=%3F": "p/a%20b%26c%3D%3F?q=a%20b%26c%3D%3F", "/p/%252e%252e": "p/%252e%252e?q=%252e%252e",
			"/p/NEW": "new?k={keyword}", "/p/a/b": "rest/a/b", "/p": "rest/", "/p/a/c++": "rest/a/c%2B%2B",
		} {
			assert.Equal(t, "https://shop.example/"+want, visitor.In(t).Get(path).Location(), path)
		}
		exact := rig.Decode[link.Link](create(ada.In(t), "p/42", "https://shop.example/the-answer").Expect(http.StatusCreated))
		assert.Equal(t, exact.URL, visitor.Get("/p/42").Location())
		ada.Delete("/api/v1/links/" + exact.ID.String()).Expect(http.StatusNoContent)
		assert.Equal(t, "https://shop.example/p/42?q=42", visitor.Get("/p/42").Location())
	})

	t.Run("nobody takes a pattern's visitors", func(t *testing.T) {
		ada, bob, inApp := ada.In(t), bob.In(t), server.Member("ada@example.com", "--scopes", "create").In(t)
		assert.Contains(t, create(ada, "p/{sku}", "https://shop.example/").Expect(http.StatusConflict).Body, "p/{id}")
		create(ada, "{any}/x", "https://shop.example/").Expect(http.StatusConflict)
		create(ada, "loop/{id}", server.URL+"/loop/x{id}").Expect(http.StatusUnprocessableEntity)
		create(inApp, "p/7", "https://shop.example/").Expect(http.StatusConflict)
		create(inApp, "q/{id}", "https://shop.example/").Expect(http.StatusForbidden)
		create(bob, "p/7", "https://bob.example/").Expect(http.StatusConflict)
		create(bob, "{all...}", "https://bob.example/").Expect(http.StatusUnprocessableEntity)
		create(bob, "b/7", "https://bob.example/").Expect(http.StatusCreated)
		create(ada, "b/{id}", "https://shop.example/").Expect(http.StatusConflict)
	})

	t.Run("new values cost no read", func(t *testing.T) {
		misses := func() string {
			return regexp.MustCompile(`(?m)^signpost_cache_misses_total \d+`).FindString(ada.In(t).Get("/-/metrics").Body)
		}
		before := misses()
		require.NotEmpty(t, before)
		for i := range 100 {
			visitor.In(t).Get("/p/x" + strconv.Itoa(i)).Location()
		}
		assert.Equal(t, before, misses())
	})

	t.Run("the values reach the app, the preview, a code and reports", func(t *testing.T) {
		ada, app := ada.In(t), server.Visitor("Shop/1.0").In(t)
		resolved := app.Post("/api/v1/resolve", rig.JSON{"url": server.URL + "/p/77?ref=a%20b", "platform": "android"})
		installed := app.Post("/api/v1/installs", rig.JSON{"token": playReferrer(t, server, "/p/77?ref=a%20b"), "platform": "android"})
		for _, answer := range []rig.Response{resolved, installed} {
			assert.Equal(t, click.Opening{
				ShortURL: server.URL + "/p/77", DeepLink: "shop://product/77", URL: "https://shop.example/p/77?q=77",
				Data: link.Data{"product": "77", "other": "{other}"}, Params: key.Values{"id": "77"}, Query: map[string]string{"ref": "a b"},
			}, rig.Decode[click.Opening](answer.Expect(http.StatusOK)))
		}
		assert.Equal(t, "Product <b>", attributeOf(t, server.Visitor(rig.Slackbot).Get("/p/%3Cb%3E"), "og:title", "content"))
		code := "/api/v1/links/" + product.ID.String() + "/qr"
		ada.Get(code).Expect(http.StatusUnprocessableEntity)
		scanned, _ := qrScan(t, ada.Get(code+"?path=p/77").Expect(http.StatusOK).Body)
		assert.Equal(t, server.URL+"/p/77?sp_qr", scanned)
		assert.Contains(t, ada.Post("/api/v1/tester", rig.JSON{"url": server.URL + "/p/77"}).Body, "shop://product/77")
		rig.Eventually(t, "the report lists the value", func() bool { return strings.Contains(ada.Get("/api/v1/stats?by=params").Body, `"id=77"`) })
	})

	t.Run("it can be edited, renamed and deleted", func(t *testing.T) {
		ada, visitor, path := ada.In(t), visitor.In(t), "/api/v1/links/"+product.ID.String()
		ada.Patch(path, rig.JSON{"key": "item/{sku}"}).Expect(http.StatusUnprocessableEntity)
		ada.Patch(path, rig.JSON{"url": "https://shop.example/{typo}"}).Expect(http.StatusUnprocessableEntity)
		ada.Patch(path, rig.JSON{"key": "item/{id}", "url": "https://shop.example/item/{id}"}).Expect(http.StatusOK)
		server.Stop()
		server.Start()
		assert.Equal(t, "https://shop.example/item/1", visitor.Get("/item/1").Location())
		assert.Equal(t, "https://shop.example/item/1", visitor.Get("/p/1").Location())
		assert.Contains(t, visitor.Get("/p/new").Location(), "/new?")
		ada.Delete(path).Expect(http.StatusNoContent)
		visitor.Get("/item/1").Expect(http.StatusNotFound)
		assert.Equal(t, "https://shop.example/rest/1", visitor.Get("/p/1").Location())
		create(ada, "item/{sku}", "https://shop.example/sku/{sku}").Expect(http.StatusCreated)
		assert.Equal(t, "https://shop.example/sku/1", visitor.Get("/item/1").Location())
		assert.Contains(t, ada.Post(path+"/restore", nil).Expect(http.StatusConflict).Body, "ties with")
	})

	t.Run("a _redirects file brings its own", func(t *testing.T) {
		const file = "/blog/:year/:slug https://blog.example/:year/:slug 301\n/old/* https://new.example/:splat\n/* https://new.example/\n"
		assert.Equal(t, [3]int{3, 0, 0}, importCounts(importReport(ada.In(t), "", file)))
		assert.Equal(t, [3]int{0, 3, 0}, importCounts(importReport(ada.In(t), "", file)))
		later := bob.In(t).CreateLink(rig.JSON{"url": "https://bob.example/later"})
		for path, want := range map[string]string{
			"/blog/2026/hi": "https://blog.example/2026/hi", "/old/a/b": "https://new.example/a/b", "/anything": "https://new.example/",
			"/b/7": "https://bob.example/", later.ShortURL: later.URL,
		} {
			assert.Equal(t, want, visitor.In(t).Get(path).Location())
		}
	})
}

func TestAReplicaHearsOfPatternsAndOfTheKeysBeforeThem(t *testing.T) {
	t.Parallel()
	storetest.NeedPostgres(t)
	server := rig.Start(t)
	member, visitor := server.Member("ada@example.com"), server.Replica().Start().Visitor(rig.Windows)
	for _, request := range []rig.JSON{{"key": "p/{id}", "url": "https://shop.example/any"}, {"key": "p/1", "url": "https://shop.example/one"}} {
		made := member.CreateLink(request)
		rig.Eventually(t, "the replica leads to "+made.URL, func() bool { return visitor.Get("/p/1").Header.Get("Location") == made.URL })
	}
}

func TestAPatternIsMadeInTheEditor(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	page := browser.Open(t, browser.Desktop)
	page.Go(printedURL(t, server.Log, "/-/setup/"))
	page.Fill(named("email"), "ada@example.com")
	page.Press(browser.Enter)
	openSections(page)
	page.Fill(named("key"), "p/{id}")
	page.Fill(named("url"), "https://shop.example/p/{sku}")
	waitForText(t, page, "#draft", "has {sku}, which the key does not")
	page.Fill(named("url"), "https://shop.example/p/{id}")
	waitForText(t, page, "#draft", "https://shop.example/p/{id}")
	page.Press(browser.Enter)
	assert.Equal(t, "https://shop.example/p/42", server.Visitor(rig.Windows).Get("/p/42").Location())

	page.Go(server.URL + "/-/links/1")
	assert.Equal(t, "p/1", page.Value(named("path")))
	openSections(page)
	review(page, "pattern")
	page.Click(`.tabs [href^="/-/tester"]`)
	assert.Contains(t, page.Text("main"), "https://shop.example/p/1")
}

func TestAPatternsAddressesOutlastIt(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	ada, bob, visitor := server.Member("ada@example.com"), server.Member("bob@example.com"), server.Visitor(rig.Windows)
	inApp := server.Member("ada@example.com", "--scopes", "create")
	create := func(by *rig.Client, key string) rig.Response {
		return by.Post("/api/v1/links", rig.JSON{"key": key, "url": "https://shop.example/new"})
	}
	product := "/api/v1/links/" + ada.CreateLink(rig.JSON{"key": "p/{id}", "url": "https://shop.example/p/{id}", "externalId": "p"}).ID.String()
	ada.Delete(product).Expect(http.StatusNoContent)
	ada.Do(http.MethodPut, "/api/v1/external-links/p", rig.JSON{"url": "https://{id}.example/"}).Expect(http.StatusUnprocessableEntity)
	visitor.Get("/p/42").Expect(http.StatusNotFound)
	create(inApp, "p/42").Expect(http.StatusConflict)
	ada.Post(product+"/restore", nil).Expect(http.StatusOK)
	assert.Equal(t, "https://shop.example/p/42", visitor.Get("/p/42").Location())

	ada.Delete(product + "?permanent=true").Expect(http.StatusNoContent)
	create(bob, "p/42").Expect(http.StatusConflict)
	create(ada, "p/42").Expect(http.StatusCreated)
	assert.Equal(t, "https://shop.example/new", visitor.Get("/p/42").Location())

	scam := bob.CreateLink(rig.JSON{"key": "win/{id}", "url": "https://scam.example/{id}"})
	server.MustRun("disable", server.URL+"/win/1")
	bob.Delete("/api/v1/links/" + scam.ID.String() + "?permanent=true").Expect(http.StatusNoContent)
	for _, key := range []string{"win/{id}", "win/{other}", "win/{all...}", "win/1"} {
		assert.Contains(t, create(bob, key).Expect(http.StatusConflict).Body, "disabled", key)
	}
}
