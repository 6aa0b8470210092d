package route_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signpost/domain/click/agent"
	"signpost/domain/click/route"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/preview"
)

const (
	web       = "https://shop.example/sale"
	wide      = "https://shop.example/wide"
	get       = "https://shop.example/get"
	deep      = "shop://sale"
	appStore  = "https://apps.apple.com/app/id123456789"
	playStore = "https://play.google.com/store/apps/details?id=example.shop"
)

var (
	now = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

	iPhone  = agent.Agent{Platform: agent.IOS}
	iPad    = agent.Agent{Platform: agent.IOS, IPad: true}
	chrome  = agent.Agent{Platform: agent.Android, FollowsIntents: true}
	samsung = agent.Agent{Platform: agent.Android}
	desktop = agent.Agent{Platform: agent.Desktop}
	mac     = agent.Agent{Platform: agent.Desktop, MacSafari: true}
	linux   = agent.Agent{Platform: agent.Desktop, OS: "Linux", Browser: "Chrome"}
	curl    = agent.Agent{Platform: agent.Other, Bot: true, Shell: true}
	crawler = agent.Agent{Platform: agent.Other, Bot: true, ChatCrawler: true}

	shop = domains.Apps{{AppSpec: domains.AppSpec{
		Name:    "Shop",
		IOS:     domains.IOSApp{BundleID: "example.shop", AppStoreID: "123456789", ProviderToken: "77"},
		Android: domains.AndroidApp{Package: "example.shop"},
	}}}

	plain     = link.Spec{}
	deepOnly  = link.Spec{IOS: link.IOS{DeepLink: deep}, Android: link.Android{DeepLink: deep}}
	webDeep   = link.Spec{IOS: link.IOS{DeepLink: wide}, Android: link.Android{DeepLink: wide}}
	fallbacks = link.Spec{IOS: link.IOS{FallbackURL: get, IPadFallbackURL: wide}, Android: link.Android{FallbackURL: get}}
	full      = link.Spec{
		DesktopURL: wide, Preview: preview.Preview{Title: "Sale"},
		IOS:     link.IOS{DeepLink: deep, FallbackURL: get},
		Android: link.Android{DeepLink: deep, FallbackURL: get, Package: "example.shop"},
	}
	campaign = link.Spec{IOS: deepOnly.IOS, Android: deepOnly.Android, ForwardQuery: new(true), UTM: link.UTM{Campaign: "spring sale"}}
)

func linkOf(spec link.Spec) *link.Link {
	spec.URL = web
	return &link.Link{Key: "sale", Spec: spec}
}

// outcome is the part of a decision that a visitor meets.
type outcome struct {
	action        route.Action
	url, deepLink string
}

func redirectTo(url string) outcome     { return outcome{action: route.Redirect, url: url} }
func handOffOr(fallback string) outcome { return outcome{route.HandOff, fallback, deep} }

func TestEachVisitorGetsTheirDestination(t *testing.T) {
	type visitor = route.Visitor
	const intent = "intent://sale#Intent;scheme=shop;package=example.shop;S.browser_fallback_url="
	for name, c := range map[string]struct {
		spec    link.Spec
		visitor visitor
		want    outcome
	}{
		"a plain link on a phone":        {plain, visitor{Agent: iPhone}, redirectTo(web)},
		"a plain link beside an app":     {plain, visitor{Agent: chrome, Apps: shop}, redirectTo(web)},
		"a desktop":                      {full, visitor{Agent: desktop}, redirectTo(wide)},
		"curl":                           {full, visitor{Agent: curl}, redirectTo(web)},
		"a crawler with a preview":       {full, visitor{Agent: crawler}, outcome{action: route.Preview, url: web}},
		"a crawler with none":            {deepOnly, visitor{Agent: crawler}, redirectTo(web)},
		"an iPhone's fallback alone":     {fallbacks, visitor{Agent: iPhone}, redirectTo(get)},
		"an iPad's own fallback":         {fallbacks, visitor{Agent: iPad}, redirectTo(wide)},
		"Android's fallback alone":       {fallbacks, visitor{Agent: chrome}, redirectTo(get)},
		"an iPhone":                      {full, visitor{Agent: iPhone}, handOffOr(get)},
		"Samsung Internet":               {full, visitor{Agent: samsung}, handOffOr(get)},
		"Chrome":                         {full, visitor{Agent: chrome}, outcome{route.Redirect, intent + "https%3A%2F%2Fshop.example%2Fget;end", deep}},
		"Chrome with an https deep link": {webDeep, visitor{Agent: chrome}, outcome{route.HandOff, web, wide}},
		"no fallback and no app":         {deepOnly, visitor{Agent: iPhone}, handOffOr(web)},
		"the App Store as fallback":      {deepOnly, visitor{Agent: iPhone, Apps: shop}, handOffOr(appStore)},
		"Google Play as fallback":        {deepOnly, visitor{Agent: samsung, Apps: shop}, handOffOr(playStore)},
		"a fallback beats the store":     {full, visitor{Agent: iPhone, Apps: shop}, handOffOr(get)},
		"another app than the registered": {
			link.Spec{Android: link.Android{DeepLink: deep, Package: "example.other"}}, visitor{Agent: samsung, Apps: shop}, handOffOr(web),
		},
		"a campaign on the App Store": {
			campaign, visitor{Agent: iPhone, Apps: shop, Query: "x=1"},
			outcome{route.HandOff, appStore + "?pt=77&ct=spring%20sale&mt=8", deep + "?x=1"},
		},
		"a campaign and an ad's click id on Google Play": {
			campaign, visitor{Agent: samsung, Apps: shop, Query: "x=1&gclid=G&utm_campaign=mine"},
			outcome{
				route.HandOff, playStore + "&referrer=utm_campaign%3Dspring%2520sale%26gclid%3DG",
				deep + "?x=1&gclid=G&utm_campaign=mine",
			},
		},
		"Linux that may be an Android tablet": {deepOnly, visitor{Agent: linux}, outcome{action: route.CheckDevice}},
		"Linux where it is all one":           {link.Spec{IOS: full.IOS}, visitor{Agent: linux}, redirectTo(web)},
		"a link that skips the page":          {link.Spec{IOS: link.IOS{DeepLink: deep, SkipPage: true}}, visitor{Agent: iPhone, Apps: shop}, redirectTo(appStore)},
		"the second host":                     {deepOnly, visitor{Agent: iPhone, Apps: shop, OnSecondHost: true}, redirectTo(appStore)},
		"the app itself":                      {full, visitor{Agent: iPhone, Apps: shop, IsApp: true}, outcome{route.Open, web, deep}},
		"the app with no deep link":           {fallbacks, visitor{Agent: samsung, IsApp: true}, outcome{route.Open, web, web}},
		"a rule beats the deep link": {
			link.Spec{IOS: full.IOS, Rules: []link.Rule{{Countries: []string{"DE"}, URL: wide}}}, visitor{Agent: iPhone, Country: "DE"}, redirectTo(wide),
		},
		"a Mac that may be an iPad":   {deepOnly, visitor{Agent: mac}, outcome{action: route.CheckDevice}},
		"a Mac where it is all one":   {link.Spec{Android: full.Android}, visitor{Agent: mac}, redirectTo(web)},
		"a Mac that has been checked": {full, visitor{Agent: mac, DeviceChecked: true}, redirectTo(wide)},
		"a Mac's HEAD":                {full, visitor{Agent: mac, Probe: true}, redirectTo(wide)},
		"before the start":            {link.Spec{StartsAt: now.Add(time.Second)}, visitor{Agent: iPhone}, outcome{action: route.NotStarted}},
		"at the start":                {link.Spec{StartsAt: now}, visitor{Agent: iPhone}, redirectTo(web)},
		"at the expiry":               {link.Spec{ExpiresAt: now, EndedURL: get}, visitor{Agent: iPhone}, outcome{action: route.Ended, url: get}},
		"past the cap, the app too":   {link.Spec{MaxClicks: 1}, visitor{Agent: iPhone, IsApp: true, CapReached: true}, outcome{action: route.Ended}},
		"a crawler on a capped link":  {link.Spec{MaxClicks: 1}, visitor{Agent: crawler}, outcome{action: route.Withhold}},
		"a HEAD of a capped link":     {link.Spec{MaxClicks: 1}, visitor{Agent: iPhone, Probe: true}, outcome{action: route.Withhold}},
		"curl on a large cap":         {link.Spec{MaxClicks: 1000}, visitor{Agent: curl}, outcome{action: route.Confirm}},
		"a browser on a small cap":    {link.Spec{MaxClicks: 10}, visitor{Agent: desktop}, outcome{action: route.Confirm}},
		"a browser on a large cap":    {link.Spec{MaxClicks: 11}, visitor{Agent: desktop}, redirectTo(web)},
		"a press of Continue":         {link.Spec{MaxClicks: 1}, visitor{Agent: desktop, Confirmed: true}, redirectTo(web)},
		"a browser that was let in":   {link.Spec{MaxClicks: 1}, visitor{Agent: desktop, Admitted: true}, redirectTo(web)},
		"an ad's click on an ended link": {
			link.Spec{ExpiresAt: now, EndedURL: get}, visitor{Agent: desktop, Query: "gclid=G"}, outcome{action: route.Ended, url: get + "?gclid=G"},
		},
	} {
		decision := route.Decide(linkOf(c.spec), &c.visitor, now)
		assert.Equal(t, c.want, outcome{decision.Action, decision.URL, decision.DeepLink}, name)
		assert.NotEmpty(t, decision.Reason, name)
	}
}

func TestAnInstallTokenGoesIntoPlaysReferrer(t *testing.T) {
	const withToken = playStore + "&referrer=sp_install%3DT"
	for client, want := range map[agent.Agent]string{samsung: withToken, chrome: route.Intent(deep, "example.shop", withToken), iPhone: appStore} {
		decision := route.Decide(linkOf(deepOnly), &route.Visitor{Agent: client, Apps: shop}, now)
		decision.CarryInstall("T")
		assert.Equal(t, want, decision.URL)
	}
}

func TestWhatIsForwardedOfAVisitorsQuery(t *testing.T) {
	const query, tracking = "id=42&gclid=G1&UTM_source=ads&ScCid=S", "gclid=G1&UTM_source=ads&ScCid=S"
	const presigned = "https://bucket.example/a.pdf?X-Amz-Expires=60&X-Amz-Signature=ab12"
	for _, c := range []struct {
		url     string
		forward *bool
		added   string
	}{
		{web, nil, "?" + tracking},
		{web, new(true), "?" + query},
		{web, new(false), ""},
		{web + "?design=1&s=shoes", nil, "&" + tracking},
		{web + "?gclid=mine&UTM_source=mine", nil, "&ScCid=S"},
		{deep, nil, "?" + tracking},
		{"tel:+15551234", nil, ""},
		{"mailto:shop@example.com", nil, ""},
		{presigned, nil, ""},
		{presigned, new(true), "&" + query},
		{web + "?sv=2024&sig=ab12", nil, ""},
		{web + "?Expires=1&Signature=ab12&Key-Pair-Id=K", nil, ""},
		{web + "?w=400&s=0123456789abcdef0123456789abcdef", nil, ""},
	} {
		l := &link.Link{Spec: link.Spec{URL: c.url, ForwardQuery: c.forward}}
		assert.Equal(t, c.url+c.added, route.Decide(l, &route.Visitor{Agent: desktop, Query: query}, now).URL)
	}
}

func TestARuleMatchesTheVisitorsFirstLanguage(t *testing.T) {
	for _, c := range []struct {
		rule, header string
		matches      bool
	}{
		{"en", "de-DE,de;q=0.9,en;q=0.7", false},
		{"en", "de;q=0.5,en-GB;q=0.7", true},
		{"en", "", false},
		{"en", "*", false},
		{"pt", "pt-BR", true},
		{"pt-BR", "pt", false},
		{"pt-BR", "pt-PT", false},
		{"zh-Hant", "zh-TW", true},
		{"zh-Hant", "zh-HK", true},
		{"zh-Hant", "zh-CN", false},
		{"zh-Hans", "zh", true},
		{"zh-CN", "zh-Hans", true},
		{"zh-TW", "zh-Hant-TW", true},
		{"no", "nb-NO", true},
		{"no", "nn", true},
		{"nb", "no", true},
		{"nb", "nn", false},
		{"no", "da", false},
		{"es-419", "es-MX", true},
		{"es-419", "es-419", true},
		{"es-419", "es-ES", false},
		{"he", "iw-IL", true},
		{"fil", "tl-PH", true},
		{"sr-Latn", "sr-RS", false},
	} {
		l := linkOf(link.Spec{Rules: []link.Rule{{Languages: []string{c.rule}, URL: wide}}})
		got := route.Decide(l, &route.Visitor{Agent: desktop, AcceptLanguage: c.header}, now).URL
		assert.Equal(t, c.matches, got == wide, "%+v", c)
	}
}

func TestAPasswordComesBeforeAnyDestination(t *testing.T) {
	locked := linkOf(full)
	locked.PasswordHash = "hash"
	for _, visitor := range []route.Visitor{{Agent: iPhone}, {Agent: chrome}, {Agent: mac}, {Agent: curl}, {Agent: iPhone, IsApp: true}} {
		decision := route.Decide(locked, &visitor, now)
		assert.Equal(t, outcome{action: route.AskPassword}, outcome{decision.Action, decision.URL, decision.DeepLink})

		visitor.Unlocked, visitor.DeviceChecked = true, true
		decision = route.Decide(locked, &visitor, now)
		assert.True(t, decision.Admits())
	}
}

func TestAnAndroidAppClaimsNoLinkWithoutAFingerprint(t *testing.T) {
	assert.Nil(t, route.ClaimingApp(linkOf(plain), &route.Visitor{Agent: chrome, Apps: shop}))
	signed := *shop[0]
	signed.Android.Fingerprints = []string{"14:6D"}
	assert.Same(t, &signed, route.ClaimingApp(linkOf(plain), &route.Visitor{Agent: chrome, Apps: domains.Apps{&signed}}))
}

func planFor(spec link.Spec, visitor route.Visitor, resume route.Resume) route.Page {
	decision := route.Decide(linkOf(spec), &visitor, now)
	return route.Plan(linkOf(spec), &visitor, &decision, resume)
}

func TestWhatTheHandOffPageDoes(t *testing.T) {
	one := route.Resume{URL: "https://go.example/sale?s", InstallURL: "https://go.example/sale?i"}
	two := one
	two.SecondURL = "https://open.example/sale?s"
	elsewhere := domains.Apps{{AppSpec: domains.AppSpec{IOS: shop[0].IOS, KeyPrefixes: []string{"app/"}}}}
	for name, c := range map[string]struct {
		page              route.Page
		button, clipboard string
		triesApp          bool
	}{
		"an app that is not registered is tried": {planFor(deepOnly, route.Visitor{Agent: iPhone}, two), deep, "", true},
		"a registered one is not, on iOS":        {planFor(deepOnly, route.Visitor{Agent: iPhone, Apps: shop}, one), deep, one.InstallURL, false},
		"but is on Android":                      {planFor(deepOnly, route.Visitor{Agent: samsung, Apps: shop}, two), deep, "", true},
		"the button takes the second host":       {planFor(deepOnly, route.Visitor{Agent: iPhone, Apps: shop}, two), two.SecondURL, one.InstallURL, false},
		"unless the app does not claim the key":  {planFor(deepOnly, route.Visitor{Agent: iPhone, Apps: elsewhere}, two), deep, one.InstallURL, false},
		"nothing is copied for a web fallback":   {planFor(full, route.Visitor{Agent: iPhone, Apps: shop}, one), deep, "", false},
		"an https deep link waits for a tap":     {planFor(webDeep, route.Visitor{Agent: iPhone}, one), wide, "", false},
		"an https deep link with a scheme": {
			planFor(link.Spec{IOS: link.IOS{DeepLink: wide, Scheme: "shop"}}, route.Visitor{Agent: iPhone}, one),
			"shop://link?url=https%3A%2F%2Fgo.example%2Fsale%3Fs", "", false,
		},
		"an https deep link with a package": {
			planFor(webDeep, route.Visitor{Agent: chrome, Apps: shop}, one), route.Intent(wide, "example.shop", playStore), "", false,
		},
	} {
		assert.Equal(t, c.button, c.page.Button, name)
		assert.Equal(t, c.clipboard, c.page.Clipboard, name)
		assert.Equal(t, c.triesApp, c.page.TriesApp, name)
	}
}

func TestEachInAppBrowserGetsItsWayOut(t *testing.T) {
	const (
		resume, encoded = "https://go.example/sale?s=1", "https%3A%2F%2Fgo.example%2Fsale%3Fs%3D1"
		safari, intent  = "x-safari-" + resume, "intent://go.example/sale?s=1#Intent;scheme=https;end"
		kakao, line     = "kakaotalk://web/openExternal?url=" + encoded, resume + "&openExternalBrowser=1"
	)
	for inApp, want := range map[string][2]string{
		agent.Instagram: {"instagram://extbrowser/?url=" + encoded, intent},
		agent.Facebook:  {safari, intent},
		agent.TikTok:    {safari, ""},
		agent.LINE:      {line, line},
		agent.KakaoTalk: {kakao, kakao},
		agent.X:         {"", intent},
		agent.WeChat:    {"", ""},
		agent.WebView:   {"", ""},
	} {
		for i, platform := range []agent.Platform{agent.IOS, agent.Android} {
			page := planFor(deepOnly, route.Visitor{Agent: agent.Agent{Platform: platform, InApp: inApp}}, route.Resume{URL: resume})
			assert.Equal(t, want[i], page.WayOut, "%s on %s", inApp, platform)
			assert.False(t, page.TriesApp, "%s on %s", inApp, platform)
		}
	}
}
