package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/agent"
	"signpost/domain/visit"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

// heldTimers lets a test say when the page's timers are due, so that no machine is too slow or too fast for it.
const heldTimers = `{
	const held = new Map();
	window.setTimeout = (run) => { held.set(held.size + 1, run); return held.size };
	window.clearTimeout = (id) => held.set(id, null);
	window.pendingTimers = () => [...held.values()].filter(Boolean).length;
}`

func pendingTimers(page *browser.Page) (count int) {
	page.Eval("pendingTimers()", &count)
	return count
}

// countedVisits returns all the workspace's visits so far. A last one of its own shows that none is still on its way.
func countedVisits(t *testing.T, server *rig.Server, member *rig.Client) (visits []visit.Visit) {
	t.Helper()
	last := member.CreateLink(rig.JSON{"url": "https://shop.example/last"})
	server.Visitor(rig.Curl).Get(last.ShortURL).Location()
	rig.Eventually(t, "the last visit is stored", func() bool {
		visits = member.WaitVisits(1)
		return visits[len(visits)-1].LinkID == last.ID
	})
	return visits[:len(visits)-1]
}

func TestTheHandOffPageTriesTheAppAndThenTheFallback(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "The sale") }))
	t.Cleanup(shop.Close)
	fallback := shop.URL + "/sale"
	made := member.CreateLink(deepLinked(rig.JSON{"url": fallback}))

	t.Run("the app is missing", func(t *testing.T) {
		page := browser.Open(t, browser.SamsungInternet)
		page.Go(made.ShortURL)
		page.WaitURL(fallback)
		assert.Contains(t, page.Navigations(), "shop://sale")
	})
	t.Run("the app opens", func(t *testing.T) {
		page := browser.Open(t, browser.Phone)
		page.BeforeLoad(heldTimers)
		page.Go(made.ShortURL)
		page.WaitNavigation("shop://sale")
		require.Equal(t, 1, pendingTimers(page))
		page.Hide()
		assert.Zero(t, pendingTimers(page))

		page.Go(fallback)
		page.Eval("history.back()", nil)
		page.WaitURL(made.ShortURL + "?sp_seen=")
		page.WaitFor("#app")
		assert.Zero(t, pendingTimers(page), "going back must not lead forward again")
	})
	t.Run("scripts are off", func(t *testing.T) {
		page := browser.Open(t, browser.Phone)
		page.DisableScripts()
		page.Go(made.ShortURL)
		assert.Equal(t, "shop://sale", page.Attr("#app", "href"))
		page.Click("#fallback")
		page.WaitURL(fallback)
	})
	assert.Len(t, countedVisits(t, server, member), 3)
}

func TestAnIPadIsToldFromAMac(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const to = "https://shop.example/"
	made := member.CreateLink(rig.JSON{
		"url": to, "desktopUrl": to + "mac", "forwardQuery": true, "maxClicks": 3,
		"ios": rig.JSON{"fallbackUrl": to + "iphone", "ipadFallbackUrl": to + "ipad"},
	})

	iPad := browser.Open(t, browser.IPad)
	iPad.Go(made.ShortURL + "?x=1&y=%2F#top")
	assert.Equal(t, to+"ipad?x=1&y=%2F#top", iPad.WaitNavigation(to))

	mac := browser.Open(t, browser.MacSafari)
	mac.Go(made.ShortURL)
	mac.WaitURL(to + "mac")
	mac.DisableScripts()
	mac.Go(made.ShortURL + "?scripts=off")
	mac.WaitURL(to + "mac?scripts=off")

	visits := countedVisits(t, server, member)
	require.Len(t, visits, 3)
	assert.Equal(t, []agent.Platform{agent.IOS, agent.Desktop}, []agent.Platform{visits[0].Platform, visits[1].Platform})
	assert.Empty(t, visits[0].Referrer, "the check's own page is no referrer")
}

func TestARegisteredAppWaitsForATapOnIOS(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.RegisterShop()
	made := member.CreateLink(deepLinked(rig.JSON{"maxClicks": 1, "forwardQuery": true}))

	inApp := browser.Open(t, browser.Phone.WithUserAgent(instagramOnIPhone))
	inApp.Go(made.ShortURL + "?x=1,app-id=9")
	assert.Contains(t, inApp.Attr("#out", "href"), "instagram://extbrowser/?url=http")
	inApp.Click("#copy")
	assert.Equal(t, "Copied", inApp.Text("#copy"))
	assert.Equal(t, inApp.Value("#resume"), inApp.URL(), "the app's menu opens the page's address")

	safari := browser.Open(t, browser.Phone)
	safari.BeforeLoad(heldTimers + `if (navigator.clipboard) navigator.clipboard.writeText = async (text) => { localStorage.copied = text }`)
	safari.Go(inApp.URL())
	assert.Equal(t, "Open in Shop", safari.Text("h1"))
	assert.Regexp(t, `^app-id=123456789, app-argument=[^,]+$`, safari.Attr(`meta[name="apple-itunes-app"]`, "content"))
	assert.Zero(t, pendingTimers(safari))
	assert.Equal(t, []string{inApp.URL()}, safari.Navigations(), "no scheme is tried")
	safari.Click("#fallback")
	safari.WaitURL(rig.AppStore)

	var copied string
	safari.Go(server.URL + "/robots.txt")
	safari.Eval("localStorage.copied", &copied)
	server.Visitor("Shop/1.0").Post("/api/v1/installs", rig.JSON{"token": copied, "platform": "ios"}).Expect(http.StatusOK)
	assert.Equal(t, []visit.Kind{visit.Web, visit.Install}, kindsOf(countedVisits(t, server, member)))
}

func TestEveryVisitorsPageIsAccessible(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	image := qrUploadLogo(t, member).URL
	member.Patch(member.RegisterShop(), rig.JSON{"iconUrl": image}).Expect(http.StatusOK)
	card := rig.JSON{"title": `Spring sale <b id="injected">`, "description": "Half off all that blooms, until Sunday.", "image": image}
	bare, previewed := member.CreateLink(deepLinked(nil)).ShortURL, member.CreateLink(deepLinked(rig.JSON{"preview": card})).ShortURL
	locked := member.CreateLink(deepLinked(rig.JSON{"password": "open sesame"})).ShortURL
	pages := []struct{ name, userAgent, url string }{
		{"handoff", rig.IPhone, bare},
		{"handoff-in-app", instagramOnIPhone, previewed},
		{"preview", rig.Slackbot, previewed},
		{"withheld", rig.Slackbot, locked},
		{"missing", rig.IPhone, server.URL + "/missing"},
		{"refused", rig.IPhone, server.URL + "/?link=https://shop.example/"},
		{"early", rig.IPhone, member.CreateLink(deepLinked(rig.JSON{"startsAt": time.Now().Add(time.Hour)})).ShortURL},
		{"password", rig.IPhone, locked},
	}
	page := browser.Open(t, browser.Phone)
	tour := func(look string, device browser.Device) {
		for _, each := range pages {
			page.PoseAs(device.WithUserAgent(each.userAgent))
			page.Go(each.url)
			review(page, "visitor/"+look+"-"+each.name)
		}
		page.Fill("#password", "wrong")
		page.Press(browser.Enter)
		page.WaitFor("#refusal")
		review(page, "visitor/"+look+"-wrong-password")
	}
	tour("phone", browser.Phone)
	page.Dark()
	tour("dark-desktop", browser.Desktop)
}

func TestTheHandOffPageIsSmallInEachLanguage(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.Patch(member.RegisterShop(), rig.JSON{"iconUrl": "https://shop.example/icon.png"}).Expect(http.StatusOK)
	made := member.CreateLink(deepLinked(rig.JSON{"preview": rig.JSON{
		"title": strings.Repeat("봄", 300), "description": strings.Repeat("봄", 1000), "image": "https://shop.example/sale.png",
	}}))
	for header, want := range map[string]struct{ language, button string }{
		"":                   {"en", "Open the app"},
		"pt-BR":              {"en", "Open the app"},
		"ko-KR,ko;q=0.9":     {"ko", "앱 열기"},
		"ja":                 {"ja", "アプリを開く"},
		"es-419":             {"es", "Abrir la app"},
		"pl, de-CH;q=0.5":    {"de", "App öffnen"},
		"en;q=0.1, fr;q=0.8": {"fr", "Ouvrir l’application"},
	} {
		page := server.Visitor(instagramOnIPhone).With("Accept-Language", header).Get(made.ShortURL).Expect(http.StatusOK)
		assert.Less(t, len(page.Body), 15_000, header)
		assert.Contains(t, page.Body, `<html lang="`+want.language+`">`, header)
		assert.Contains(t, page.Body, ">"+want.button+"<", header)
	}
}
