package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/visit"
	"signpost/domain/click/agent"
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
	browser.Need(t)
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
		"url": to, "desktopUrl": to + "mac", "forwardQuery": true, "maxClicks": 30,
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

func TestAnAndroidTabletIsToldFromLinux(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const to = "https://shop.example/"
	made := member.CreateLink(rig.JSON{"url": to, "desktopUrl": to + "linux", "android": rig.JSON{"fallbackUrl": to + "android"}})

	page := browser.Open(t, browser.AndroidTablet)
	page.Go(made.ShortURL)
	page.WaitURL(to + "android")
	page.PoseAs(browser.LinuxChrome)
	page.Go(made.ShortURL)
	page.WaitURL(to + "linux")

	visits := countedVisits(t, server, member)
	require.Len(t, visits, 2)
	assert.Equal(t, []agent.Platform{agent.Android, agent.Desktop}, []agent.Platform{visits[0].Platform, visits[1].Platform})
}

func TestAClickCountsThoughItsLinkWasPrefetched(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	// The links are reached through the shop's own origin, since Chromium speculates on no other without a proxy.
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	var speculations atomic.Int64
	pages := http.NewServeMux()
	pages.HandleFunc("/sale", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "The sale") })
	pages.HandleFunc("/from/{kind}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><script type="speculationrules">{"%[1]s": [{"urls": ["/%[1]s"]}]}</script><a href="/%[1]s">Sale</a>`,
			r.PathValue("kind"))
	})
	pages.HandleFunc("/{key}", func(w http.ResponseWriter, r *http.Request) {
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		if r.Header.Get("Sec-Purpose") != "" {
			speculations.Add(1)
		}
	})
	shop := httptest.NewServer(pages)
	t.Cleanup(shop.Close)

	page := browser.Open(t, browser.Desktop)
	page.Tolerate("favicon.ico")
	for _, kind := range []string{"prefetch", "prerender"} {
		member.CreateLink(rig.JSON{"url": shop.URL + "/sale", "key": kind})
		before := speculations.Load()
		page.Go(shop.URL + "/from/" + kind)
		rig.Eventually(t, "Chromium has asked ahead", func() bool { return speculations.Load() > before })
		page.Click("a")
		page.WaitURL(shop.URL + "/sale")
	}
	assert.Len(t, countedVisits(t, server, member), 2)
}

func TestADoubleClickOnContinueSpendsOneClick(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const to = "https://shop.example/prize"
	made := member.CreateLink(rig.JSON{"url": to, "maxClicks": 2})

	// The first press is answered, but the second has made the browser give up on it.
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	var presses atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method == http.MethodPost && presses.Add(1) == 1 {
			<-response.Request.Context().Done()
		}
		return nil
	}
	slow := httptest.NewServer(proxy)
	t.Cleanup(slow.Close)

	page := browser.Open(t, browser.Desktop)
	page.Go(slow.URL + "/" + made.Key)
	page.Eval(`{ const press = () => document.querySelector("button").click(); setTimeout(press, 50); setInterval(press, 700) }`, nil)
	page.WaitURL(to)
	assert.GreaterOrEqual(t, presses.Load(), int64(2))

	assert.Equal(t, to, server.Visitor(rig.Windows).Submit(made.ShortURL, "").SeeOther())
	server.Visitor(rig.Windows).Submit(made.ShortURL, "").Expect(http.StatusGone)
	page.Go(server.URL + "/robots.txt")
	page.Go(made.ShortURL)
	page.WaitURL(to)
}

func TestARegisteredAppWaitsForATapOnIOS(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.RegisterShop()
	made := member.CreateLink(deepLinked(rig.JSON{"maxClicks": 1, "forwardQuery": true}))

	inApp := browser.Open(t, browser.Phone.WithUserAgent(instagramOnIPhone))
	inApp.Go(made.ShortURL + "?x=1,app-id=9")
	inApp.Click("button")
	assert.Contains(t, inApp.Attr("#out", "href"), "instagram://extbrowser/?url=http")
	inApp.Click("#copy")
	assert.Equal(t, "Copied", inApp.Text("#copy"))
	server.Visitor(rig.IPhone).Get(inApp.URL()).Expect(http.StatusGone)
	wayOut := inApp.Value("#resume")

	safari := browser.Open(t, browser.Phone)
	safari.BeforeLoad(heldTimers + `if (navigator.clipboard) navigator.clipboard.writeText = async (text) => { localStorage.copied = text }`)
	safari.Go(wayOut)
	assert.Equal(t, "Open in Shop", safari.Text("h1"))
	assert.Regexp(t, `^app-id=123456789, app-argument=[^,]+$`, safari.Attr(`meta[name="apple-itunes-app"]`, "content"))
	assert.Zero(t, pendingTimers(safari))
	assert.Equal(t, []string{wayOut}, safari.Navigations(), "no scheme is tried")
	server.Visitor(rig.IPhone).Get(safari.URL()).Expect(http.StatusGone)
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
		{"continue", rig.IPhone, member.CreateLink(deepLinked(rig.JSON{"maxClicks": 1})).ShortURL},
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
		page.WaitFor("#error")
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
