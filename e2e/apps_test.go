package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/money"
	"signpost/domain/click"
	"signpost/domain/click/agent"
	"signpost/domain/click/route"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/domain/webhook"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

const (
	instagramOnIPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 Instagram 387.0.0.28.75"
	instagramOnPixel  = "Mozilla/5.0 (Linux; Android 15; Pixel 9 Build/AP3A; wv) AppleWebKit/537.36 (KHTML, like Gecko) Version/4.0 " +
		"Chrome/131.0.0.0 Mobile Safari/537.36 Instagram 360.0 Android (35/15; Google/google; Pixel 9)"
)

// deepLinked returns the request for a link that opens shop://sale on both platforms.
func deepLinked(more rig.JSON) rig.JSON {
	request := rig.JSON{"url": "https://shop.example/sale", "ios": rig.JSON{"deepLink": "shop://sale"}, "android": rig.JSON{"deepLink": "shop://sale"}}
	for name, value := range more {
		request[name] = value
	}
	return request
}

// attributeOf returns an attribute of the page's first element that has the given id, name or property.
func attributeOf(t *testing.T, page rig.Response, element, name string) string {
	t.Helper()
	document, err := html.Parse(strings.NewReader(page.Expect(http.StatusOK).Body))
	require.NoError(t, err)
	for node := range document.Descendants() {
		if htmlAttribute(node, "id") == element || htmlAttribute(node, "name") == element || htmlAttribute(node, "property") == element {
			return htmlAttribute(node, name)
		}
	}
	require.FailNow(t, "no element "+element, page.Body)
	return ""
}

func kindsOf(visits []visit.Visit) (kinds []visit.Kind) {
	for _, each := range visits {
		kinds = append(kinds, each.Kind)
	}
	return kinds
}

func TestAnAppResolvesALinkWithinItsGuards(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, app := server.Member("ada@example.com"), server.Visitor("okhttp/4.12.0")
	resolve := func(shortURL, password string) rig.Response {
		return app.Post("/api/v1/resolve", rig.JSON{"url": shortURL, "platform": "android", "password": password})
	}

	made := member.CreateLink(deepLinked(rig.JSON{
		"android": rig.JSON{"deepLink": "shop://sale", "minVersion": "42"}, "forwardQuery": true,
		"data": rig.JSON{"coupon": "SPRING"}, "utm": rig.JSON{"source": "poster"},
	}))
	assert.Equal(t, click.Opening{
		ShortURL: made.ShortURL, DeepLink: "shop://sale?x=1", URL: "https://shop.example/sale?utm_source=poster&x=1",
		Data: link.Data{"coupon": "SPRING"}, UTM: link.UTM{Source: "poster"}, MinVersion: "42",
		Params: key.Values{}, Query: map[string]string{"x": "1"},
	}, rig.Decode[click.Opening](resolve(made.ShortURL+"?x=1", "").Expect(http.StatusOK)))

	locked := member.CreateLink(deepLinked(rig.JSON{"password": "open sesame", "maxClicks": 1}))
	resolve(locked.ShortURL, "").Expect(http.StatusUnauthorized)
	resolve(locked.ShortURL+"?sp_seen=AAAAAAAAAAAAAAAAAAAAAA", "").Expect(http.StatusUnauthorized)
	resolve(locked.ShortURL, "wrong").Expect(http.StatusForbidden)
	resolve(locked.ShortURL, "open sesame").Expect(http.StatusOK)
	resolve(locked.ShortURL, "open sesame").Expect(http.StatusGone)

	member.Patch("/api/v1/links/"+made.ID.String(), rig.JSON{"expiresAt": time.Now().Add(-time.Minute)}).Expect(http.StatusOK)
	resolve(made.ShortURL, "").Expect(http.StatusGone)
	resolve(server.URL+"/missing", "").Expect(http.StatusNotFound)
	resolve("shop://sale", "").Expect(http.StatusUnprocessableEntity)
	assert.Contains(t, app.Post("/api/v1/resolve", rig.JSON{"url": made.ShortURL}).Expect(http.StatusUnprocessableEntity).Body, "platform")

	visits := member.WaitVisits(2)
	assert.Equal(t, []visit.Kind{visit.Open, visit.Open}, kindsOf(visits))
	assert.Equal(t, agent.Android, visits[0].Platform)
	assert.False(t, visits[0].Bot)
}

func TestALinkIsCarriedThroughAnInstallOnce(t *testing.T) {
	t.Parallel()
	server, receiver := rig.Start(t), rig.NewReceiver(t)
	member, app := server.Member("ada@example.com"), server.Visitor("Shop/1.0")
	member.RegisterShop()
	made := member.CreateLink(deepLinked(rig.JSON{"utm": rig.JSON{"campaign": "spring"}, "maxClicks": 3}))
	endpoint := member.CreateEndpoint(rig.JSON{"url": receiver.URL, "events": []string{"link.opened", "link.installed"}})
	redeem := func(token, platform string) rig.Response {
		return app.Post("/api/v1/installs", rig.JSON{"token": token, "platform": platform})
	}

	play, err := url.Parse(attributeOf(t, server.Visitor(browser.SamsungInternet.UserAgent).Submit(made.ShortURL, ""), "fallback", "href"))
	require.NoError(t, err)
	referrer := play.Query().Get("referrer")
	assert.Regexp(t, `^utm_campaign=spring&sp_install=[\w-]{30,40}$`, referrer)
	copied := attributeOf(t, server.Visitor(rig.IPhone).Submit(made.ShortURL, ""), "carried", "data-link")
	app.Post("/api/v1/resolve", rig.JSON{"url": made.ShortURL, "platform": "ios"}).Expect(http.StatusOK)
	server.Visitor(rig.IPhone).Get(made.ShortURL).Expect(http.StatusGone)

	for _, none := range []string{"", "utm_source=google-play&utm_medium=organic", made.ShortURL, strings.Replace(referrer, "install=", "install=AAAA", 1)} {
		redeem(none, "android").Expect(http.StatusNotFound)
	}
	for platform, token := range map[string]string{"android": referrer, "ios": copied} {
		assert.Equal(t, "shop://sale", rig.Decode[click.Opening](redeem(token, platform).Expect(http.StatusOK)).DeepLink)
		redeem(token, platform).Expect(http.StatusGone)
	}

	var types []webhook.EventType
	for _, event := range receiver.WaitEvents(endpoint.Secret, 3) {
		types = append(types, event.Type)
	}
	assert.ElementsMatch(t, []webhook.EventType{webhook.LinkOpened, webhook.LinkInstalled, webhook.LinkInstalled}, types)
	report := rig.Decode[stats.Report](member.Get("/api/v1/stats?linkId=" + made.ID.String()).Expect(http.StatusOK))
	assert.Equal(t, stats.Counts{Clicks: 2, Visitors: 2, Opens: 1, Installs: 2, Revenue: money.Sums{}}, report.Counts)

	locked := member.CreateLink(deepLinked(rig.JSON{"password": "open sesame"}))
	unlock := func() (token, resume string) {
		page := server.Visitor(instagramOnIPhone).With("Content-Type", "application/x-www-form-urlencoded").Post(locked.ShortURL, "password=open+sesame")
		return attributeOf(t, page, "carried", "data-link"), attributeOf(t, page, "resume", "value")
	}
	first, resume := unlock()
	second, _ := unlock()
	late, _ := unlock()
	redeem(attributeOf(t, server.Visitor(rig.IPhone).Get(resume), "carried", "data-link"), "ios").Expect(http.StatusOK)
	assert.Contains(t, redeem(first, "ios").Expect(http.StatusGone).Body, "redeemed", "a visit that resumes is still one install")
	member.Post(operatorAPI+"/hosts/block", "shop.example").Expect(http.StatusOK)
	redeem(second, "ios").Expect(http.StatusGone)
	member.Post(operatorAPI+"/hosts/unblock", "shop.example").Expect(http.StatusOK)
	redeem(second, "ios").Expect(http.StatusOK)
	member.Patch("/api/v1/links/"+locked.ID.String(), rig.JSON{"password": "another"}).Expect(http.StatusOK)
	assert.Contains(t, redeem(late, "ios").Expect(http.StatusGone).Body, "password has changed")
}

func TestAForwardedQueryReachesTheAppThroughAnInstall(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.RegisterShop()
	deepLinkOf := func(token, platform string) string {
		redeemed := server.Visitor("Shop/1.0").Post("/api/v1/installs", rig.JSON{"token": token, "platform": platform})
		return rig.Decode[click.Opening](redeemed.Expect(http.StatusOK)).DeepLink
	}
	for want, fields := range map[string]rig.JSON{
		"shop://sale?id=42&name=a%20b&gclid=G": {"forwardQuery": true},
		"shop://sale?gclid=G":                  nil,
		"shop://sale":                          {"forwardQuery": false},
	} {
		clicked := member.CreateLink(deepLinked(fields)).ShortURL + "?id=42&name=a%20b&gclid=G"
		play, err := url.Parse(attributeOf(t, server.Visitor(browser.SamsungInternet.UserAgent).Get(clicked), "fallback", "href"))
		require.NoError(t, err)
		assert.Equal(t, want, deepLinkOf(play.Query().Get("referrer"), "android"))
		assert.Equal(t, want, deepLinkOf(attributeOf(t, server.Visitor(rig.IPhone).Get(clicked), "carried", "data-link"), "ios"))
	}
}

func TestWhoeverIsSentAHandOffPagesAddressCounts(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, phone := server.Member("ada@example.com"), server.Visitor(rig.IPhone)
	address := attributeOf(t, phone.Get(member.CreateLink(deepLinked(nil)).ShortURL), "app", "data-address")
	phone.Get(address).Expect(http.StatusOK)
	phone.With("X-Forwarded-For", "2001:db8::1").Get(address).Expect(http.StatusOK)
	assert.Len(t, countedVisits(t, server, member), 2)
}

func TestReloadingAHandOffPageLetsNobodyElseIn(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	for _, guards := range []rig.JSON{{"maxClicks": 1}, {"password": "sesame"}, {"maxClicks": 1, "password": "sesame"}} {
		guarded := member.CreateLink(deepLinked(guards))
		isLetIn := func(page rig.Response) bool { return strings.Contains(page.Body, "shop://sale") }
		// reload returns the way out on a fresh copy of the page, for the browser that got it.
		reload := func(page rig.Response) string {
			var cookies []string
			for _, cookie := range page.Header.Values("Set-Cookie") {
				cookies = append(cookies, strings.Split(cookie, ";")[0])
			}
			again := server.Visitor(instagramOnIPhone).With("Cookie", strings.Join(cookies, "; ")).Get(guarded.ShortURL)
			return attributeOf(t, again, "resume", "value")
		}
		inApp := server.Visitor(instagramOnIPhone).Submit(guarded.ShortURL, "password=sesame")
		inSafari := server.Visitor(rig.IPhone).Get(reload(inApp))
		assert.True(t, isLetIn(inSafari), guards)
		assert.False(t, isLetIn(server.Visitor(rig.IPhone).Get(reload(inApp))), guards)
		assert.False(t, isLetIn(server.Visitor(rig.IPhone).Get(reload(inSafari))), guards)
	}
}

func TestAVisitThatGoesOnElsewhereCountsOnce(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.RegisterShop()
	server.VerifyDomain("ada@example.com", "open.shop.example")
	member.Patch(member.DomainPath("127.0.0.1"), rig.JSON{"secondHost": "open.shop.example"}).Expect(http.StatusOK)
	safari, chrome := server.Visitor(rig.IPhone), server.Visitor(rig.AndroidChrome)

	once := member.CreateLink(deepLinked(rig.JSON{"maxClicks": 1}))
	resume := attributeOf(t, server.Visitor(instagramOnPixel).Submit(once.ShortURL, ""), "resume", "value")
	assert.Contains(t, chrome.Get(resume).Location(), "intent://sale#Intent;scheme=shop;package=example.shop;S.browser_fallback_url=")
	chrome.Get(once.ShortURL).Expect(http.StatusGone)
	chrome.Get(resume).Expect(http.StatusGone)

	locked := member.CreateLink(deepLinked(rig.JSON{"maxClicks": 1, "password": "open sesame"}))
	chrome.Get(strings.Replace(resume, once.Key, locked.Key, 1)).Expect(http.StatusOK) // the password form: a marker is for one link
	unlocked := server.Visitor(instagramOnIPhone).With("Content-Type", "application/x-www-form-urlencoded").Post(locked.ShortURL, "password=open+sesame")
	safari = safari.WithCookies()
	inSafari := safari.Get(attributeOf(t, unlocked, "resume", "value"))
	button := attributeOf(t, inSafari, "app", "href")
	path, onSecondHost := strings.CutPrefix(button, "https://open.shop.example")
	require.True(t, onSecondHost, button)
	assert.Equal(t, rig.AppStore, server.Visitor(rig.IPhone).With("Host", "open.shop.example").Get(path).Location(), "without the app")
	button = attributeOf(t, safari.Get(attributeOf(t, inSafari, "app", "data-address")), "app", "href") // a reload
	server.Visitor("Shop/1.0").Post("/api/v1/resolve", rig.JSON{"url": button, "platform": "ios"}).Expect(http.StatusOK)

	visits := member.WaitVisits(3)
	require.Equal(t, []visit.Kind{visit.Web, visit.Web, visit.Open}, kindsOf(visits))
	assert.True(t, visits[0].IsClick() && visits[0].Platform == agent.Android, "Instagram on a Pixel is a person")
	assert.Equal(t, agent.Instagram, visits[0].InApp)
}

func TestTheTesterSaysWhatAClickDoesAndCountsNothing(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.RegisterShop()
	made := member.CreateLink(deepLinked(rig.JSON{
		"desktopUrl": "https://shop.example/wide", "preview": rig.JSON{"title": "Sale"},
		"rules": []rig.JSON{{"countries": []string{"DE"}, "url": "https://shop.example/de"}},
	}))
	test := func(trial rig.JSON) []click.Outcome {
		return rig.Decode[click.Verdict](member.Post("/api/v1/tester", trial).Expect(http.StatusOK)).Outcomes
	}

	outcomes, actions := test(rig.JSON{"url": made.ShortURL}), map[string]route.Action{}
	for _, outcome := range outcomes {
		actions[outcome.Device] = outcome.Action
	}
	assert.Equal(t, map[string]route.Action{
		"iPhone": route.HandOff, "iPad": route.HandOff, "Android, Chrome": route.Redirect, "Android, Samsung Internet": route.HandOff,
		"Instagram on iPhone": route.HandOff, "KakaoTalk on Android": route.HandOff,
		"Desktop": route.Redirect, "Chat crawler": route.Preview, "Search crawler": route.Redirect,
	}, actions)
	assert.Equal(t, "Shop", outcomes[0].App)
	assert.Equal(t, route.CheckDevice, outcomes[1].Before[0].Action)

	printed := server.MustRun("test", made.ShortURL)
	for _, outcome := range outcomes {
		assert.Contains(t, printed, outcome.Device)
		assert.Contains(t, printed, outcome.Reason)
		assert.Contains(t, printed, outcome.URL)
	}
	assert.Contains(t, server.MustRun("test", made.ShortURL, "--user-agent", rig.IPhone, "--country", "de"), "https://shop.example/de")
	_, stderr, err := server.Run("test", server.URL+"/missing")
	assert.Error(t, err)
	assert.Contains(t, stderr, "no such link")
	bob := server.Member("bob@example.com")
	bob.Post("/api/v1/tester", rig.JSON{"url": made.ShortURL}).Expect(http.StatusNotFound)

	// The operator's app has no part in another workspace's link, though a phone that has it opens it.
	theirs := bob.CreateLink(rig.JSON{"url": "https://bob.example/", "android": rig.JSON{"deepLink": "bob://sale"}})
	onAndroid := rig.Decode[click.Verdict](bob.Post("/api/v1/tester", rig.JSON{"url": theirs.ShortURL, "userAgent": rig.AndroidChrome})).Outcomes[0]
	assert.Equal(t, route.Intent("bob://sale", "", "https://bob.example/"), server.Visitor(rig.AndroidChrome).Get(theirs.ShortURL).Location())
	assert.Equal(t, "Shop", onAndroid.App)

	once := member.CreateLink(deepLinked(rig.JSON{"maxClicks": 1}))
	onDesktop := rig.JSON{"url": once.ShortURL, "userAgent": rig.Windows}
	assert.Equal(t, test(onDesktop)[0].URL, server.Visitor(rig.Windows).Submit(once.ShortURL, "").SeeOther())
	assert.Equal(t, route.Ended, test(onDesktop)[0].Action)
	assert.Len(t, member.WaitVisits(1), 1)
}

func TestAChatAppUnfurlsALink(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const title = `Spring <b id="injected">"sale"`
	image := qrUploadLogo(t, member).URL
	made := member.CreateLink(deepLinked(rig.JSON{"preview": rig.JSON{"title": title, "description": "Half off", "image": image}}))

	for _, crawler := range []string{
		rig.Slackbot, "facebookexternalhit/1.1", "Twitterbot/1.0", "WhatsApp/2.23.20.0 A", "TelegramBot (like TwitterBot)",
		"Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)", "facebookexternalhit/1.1; kakaotalk-scrap/1.0",
		rig.MacSafari + " facebookexternalhit/1.1 Facebot Twitterbot/1.0",
	} {
		page := server.Visitor(crawler).Get(made.ShortURL)
		for tag, want := range map[string]string{
			"og:title": title, "og:description": "Half off", "og:image": image, "og:url": made.ShortURL, "twitter:card": "summary_large_image",
		} {
			assert.Equal(t, want, attributeOf(t, page, tag, "content"), crawler)
		}
		assert.NotContains(t, page.Body, "noindex")
	}

	crawler := server.Visitor("Twitterbot/1.0")
	assert.Equal(t, "User-agent: *\nAllow: /-/images/\nDisallow: /-/\nDisallow: /api/\n", crawler.Get("/robots.txt").Body)
	assert.True(t, strings.HasPrefix(image, server.URL+"/-/images/"), image)
	assert.Contains(t, crawler.Get(image).Expect(http.StatusOK).Header.Get("Content-Type"), "image/")
	member.WaitVisits(8)
	assert.Zero(t, member.Link(made.ID).Clicks)
}
