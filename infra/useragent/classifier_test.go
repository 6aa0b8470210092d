package useragent

import (
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"signpost/domain/click/agent"
)

const (
	webKit        = " AppleWebKit/605.1.15 (KHTML, like Gecko)"
	blink         = " AppleWebKit/537.36 (KHTML, like Gecko)"
	iPhoneView    = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X)" + webKit + " Mobile/15E148"
	iPhoneSafari  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X)" + webKit + " Version/18.1 Mobile/15E148 Safari/604.1"
	mac           = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)"
	macSafari     = mac + webKit + " Version/18.1 Safari/605.1.15"
	androidChrome = "Mozilla/5.0 (Linux; Android 10; K)" + blink + " Chrome/131.0.0.0 Mobile Safari/537.36"
	androidView   = "Mozilla/5.0 (Linux; Android 15; Pixel 9 Build/AP3A; wv)" + blink + " Version/4.0 Chrome/131.0.0.0 Mobile Safari/537.36"
	windowsChrome = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + blink + " Chrome/131.0.0.0 Safari/537.36"
)

func TestPeople(t *testing.T) {
	chromeOnAndroid := agent.Agent{Platform: agent.Android, OS: "Android", Browser: "Chrome", FollowsIntents: true}
	for _, c := range []struct {
		header string
		want   agent.Agent
	}{
		{iPhoneSafari, agent.Agent{Platform: agent.IOS, OS: "iOS", Browser: "Safari"}},
		{strings.ReplaceAll(iPhoneSafari, "(iPhone", "(iPad"), agent.Agent{Platform: agent.IOS, OS: "iOS", Browser: "Safari", IPad: true}},
		{mac + webKit + " CriOS/131 Version/11.1.1 Safari/605.1.15", agent.Agent{Platform: agent.IOS, OS: "iOS", Browser: "Chrome"}},
		{macSafari, agent.Agent{Platform: agent.Desktop, OS: "macOS", Browser: "Safari", MacSafari: true}},
		{mac + blink + " Chrome/131.0.0.0 Safari/537.36", agent.Agent{Platform: agent.Desktop, OS: "macOS", Browser: "Chrome"}},
		{androidChrome, chromeOnAndroid},
		{strings.Replace(androidChrome, "; K", "; CUBOT Robot Scan", 1), chromeOnAndroid},
		{androidChrome + " EdgA/131.0", agent.Agent{Platform: agent.Android, OS: "Android", Browser: "Edge"}},
		{strings.Replace(androidChrome, "Chrome", "SamsungBrowser/27.0 Chrome", 1), agent.Agent{Platform: agent.Android, OS: "Android", Browser: "Samsung Internet"}},
		{"Mozilla/5.0 (Android 15; Mobile; rv:133.0) Gecko/133.0 Firefox/133.0", agent.Agent{Platform: agent.Android, OS: "Android", Browser: "Firefox"}},
		{windowsChrome, agent.Agent{Platform: agent.Desktop, OS: "Windows", Browser: "Chrome"}},
		{"Mozilla/5.0 (Windows NT 10.0; Trident/7.0; rv:11.0) like Gecko", agent.Agent{Platform: agent.Desktop, OS: "Windows", Browser: "Internet Explorer"}},
		{"Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0", agent.Agent{Platform: agent.Desktop, OS: "Linux", Browser: "Firefox"}},
		{"Mozilla/5.0 (X11; CrOS x86_64 14541.0.0)" + blink + " Chrome/131.0.0.0 Safari/537.36", agent.Agent{Platform: agent.Desktop, OS: "ChromeOS", Browser: "Chrome"}},
		{"Mozilla/5.0 (SMART-TV; Linux; Tizen 7.0)" + blink + " Chrome/94.0 TV Safari/537.36", agent.Agent{Platform: agent.Other, OS: "Tizen", Browser: "Chrome"}},
		{"FeedScanner/12 CFNetwork/1568.200.51 Darwin/24.1.0", agent.Agent{Platform: agent.IOS, OS: "iOS", NotBrowser: true}},
		{"Shop/12 CFNetwork/1128 Darwin/19.6.0 (x86_64)", agent.Agent{Platform: agent.Desktop, OS: "macOS", NotBrowser: true}},
		{"Dalvik/2.1.0 (Linux; U; Android 15; Pixel 9 Build/AP3A)", agent.Agent{Platform: agent.Android, OS: "Android", NotBrowser: true}},
	} {
		assert.Equal(t, c.want, classify(c.header), c.header)
	}
}

func TestAppsBrowsers(t *testing.T) {
	for suffix, app := range map[string]string{
		" Instagram 360.0 Android (35/15; Google/google; Pixel 9)": agent.Instagram,
		" Barcelona 360.0":                      agent.Threads,
		" [FB_IAB/FB4A;FBAV/490.0;]":            agent.Facebook,
		" [FBAN/MessengerForiOS;FBAV/490.0]":    agent.Messenger,
		" musical_ly_37.0 BytedanceWebview/d8a": agent.TikTok,
		" Safari Line/14.20.0":                  agent.LINE,
		" KAKAOTALK 11.2.0":                     agent.KakaoTalk,
		" NAVER(inapp; search; 2000; 12.8.0)":   agent.Naver,
		" MicroMessenger/8.0.50":                agent.WeChat,
		" Twitter for iPhone/10.60":             agent.X,
		" [LinkedInApp]/9.30":                   agent.LinkedIn,
		" GSA/345.0 Safari/604.1":               agent.Google,
		" Snapchat/13.20 (like Safari/8619)":    agent.Snapchat,
		" MetaIAB Facebook":                     agent.Facebook,
		" CamScanner/4.8.5":                     agent.WebView,
		" QRScanner/3.2":                        agent.WebView,
		" Scanbot/9.1":                          agent.WebView,
		" Tweetbot/7.3":                         agent.WebView,
		" Feedly/90":                            agent.WebView,
		" PriceChecker/2 (www.app.example)":     agent.WebView,
		" WhatsApp/2.25":                        agent.WebView,
		" [Pinterest/Android]":                  agent.WebView,
		"":                                      agent.WebView,
	} {
		assert.Equal(t, agent.Agent{Platform: agent.IOS, OS: "iOS", Browser: app, InApp: app}, classify(iPhoneView+suffix), suffix)
		assert.Equal(t, agent.Agent{Platform: agent.Android, OS: "Android", Browser: app, InApp: app}, classify(androidView+suffix), suffix)
	}
}

func TestBotsHaveNoPlatform(t *testing.T) {
	for _, header := range []string{
		"", "Go-http-client/2.0", "python-requests/2.32", "okhttp/4.12.0", "Mozilla/5.0",
		"NetworkingExtension/8620.2.3 Network/4277.80.14.0.2 iOS/18.3", "swcd (unknown version) CFNetwork/1568 Darwin/24.0.0",
		"com.apple.WebKit.Networking/8619 CFNetwork/1568 Darwin/24.0.0", iPhoneView + " Googlebot/2.1",
		windowsChrome + "; Manus-User/1.0", windowsChrome + " StatusCake", androidChrome + " site24x7", windowsChrome + " OneTrust",
		windowsChrome + " Cypress/13.1", strings.Replace(androidChrome, "; K", "; K; Storebot-Google/1.0", 1),
		strings.Replace(androidChrome, "; K", "; K; Catchpoint", 1),
		windowsChrome + " Unheardof", strings.Replace(windowsChrome, "x64", "x64; Unheardof", 1),
		androidChrome + " (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
		androidChrome + " (compatible; TikTokSpider)",
		iPhoneSafari + " (ops@watch.example)",
		strings.Replace(windowsChrome, "Chrome", "HeadlessChrome", 1),
	} {
		assert.Equal(t, agent.Agent{Platform: agent.Other, Bot: true, NotBrowser: true}, classify(header), header)
	}
}

func TestShells(t *testing.T) {
	for _, header := range []string{"curl/8.11.0", "Wget/1.25.0", "HTTPie/3.2.4", "Mozilla/5.0 (Windows NT 10.0; en-US) WindowsPowerShell/5.1"} {
		assert.Equal(t, agent.Agent{Platform: agent.Other, Bot: true, NotBrowser: true, Shell: true}, classify(header), header)
	}
	assert.False(t, classify("PycURL/7.45 libcurl/8.11.0").Shell)
}

func TestClientsThatAreNoBrowser(t *testing.T) {
	for _, header := range []string{
		"", "okhttp/4.12.0", "Microsoft Office/16.0 (Windows NT 10.0; Microsoft Outlook 16.0.17928; Pro)",
		"Mozilla/4.0 (compatible; ms-office; MSOffice 16)",
		"Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Trident/7.0; Microsoft Outlook 16.0.5; ms-office; MSOffice 16)",
		"Mozilla/5.0 (Macintosh; Intel Mac OS X) Word/14.20.0", "Shop/3.1 (iPhone; iOS 18.1; Scale/3.00)",
		"Shop/3.1 (Linux; U; Android 15; en_GB; Pixel 9; Cronet/131.0)",
	} {
		assert.True(t, classify(header).NotBrowser, header)
	}
}

func TestChatCrawlers(t *testing.T) {
	for _, header := range []string{
		"WhatsApp/2.24.1 A", "Slackbot-LinkExpanding 1.0", "TelegramBot (like TwitterBot)", "kakaotalk-scrap/1.0",
		"SnapURLPreview/1.0", "Viber", "Pinterest/0.2", "GroupMeBot/1.0", "Discourse Forum Onebox", "Meta-ExternalHit",
		"YandexMessenger/1.0", "DingTalkBot", "BlueskyPreviewBot", "Notion/1.0", "Google-PageRenderer", windowsChrome + " Google-PageRenderer",
		"http.rb/5.1 (Mastodon/4.3; +https://social.example/)", "Unheardof/1.0 (+https://chat.example)",
		macSafari + " facebookexternalhit/1.1 Facebot Twitterbot/1.0",
	} {
		assert.Equal(t, agent.Agent{Platform: agent.Other, Bot: true, NotBrowser: true, ChatCrawler: true}, classify(header), header)
	}
}

func TestProgramsThatWantTheDestinationGetNoPreview(t *testing.T) {
	for _, header := range []string{
		"axios/1.7", "node", "undici", "Java/21", "Dart/3.5 (dart:io)", "GuzzleHttp/7", "PostmanRuntime/7.43", "Ruby",
		"got (https://github.com/sindresorhus/got)", "Deno/2.1", "python-httpx/0.28", "Microsoft Office Word 2014",
		"Mozilla/5.0 (compatible; bingbot/2.0)", "Mozilla/5.0+(compatible; UptimeRobot/2.0)", "W3C-checklink/5",
	} {
		got := classify(header)
		assert.True(t, got.Bot && !got.ChatCrawler, header)
	}
}

func TestBrowsersBuiltOnChromeArePeople(t *testing.T) {
	for _, header := range []string{
		windowsChrome + " Vivaldi/7.0", windowsChrome + " OPR/115.0 (Edition Yx GX)", windowsChrome + " Brave",
		strings.Replace(windowsChrome, "Windows NT 10.0; Win64; x64", "X11; Fedora; Linux x86_64", 1),
		"Mozilla/5.0 (X11; Manjaro; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0", iPhoneSafari + " QRScanner/3.2",
	} {
		assert.False(t, classify(header).NotBrowser, header)
	}
}

func TestOnlyTheStartOfAHeaderCounts(t *testing.T) {
	assert.False(t, NewClassifier().Classify(windowsChrome+strings.Repeat(" ", maxHeaderBytes)+"bot").Bot)
}

func TestTheCacheOutlivesTheCallersBuffer(t *testing.T) {
	classifier, buffer := NewClassifier(), []byte(iPhoneSafari)
	want := classifier.Classify(unsafe.String(&buffer[0], len(buffer)))
	clear(buffer)

	got, cached := classifier.known.GetIfPresent(iPhoneSafari)
	assert.True(t, cached)
	assert.Equal(t, want, got)
}

func TestAHitDoesNotAllocate(t *testing.T) {
	classifier := NewClassifier()
	assert.Zero(t, testing.AllocsPerRun(1000, func() { classifier.Classify(iPhoneSafari) }))
}

func TestConcurrentUse(t *testing.T) {
	classifier := NewClassifier()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for i := range 100 {
				assert.Equal(t, agent.IOS, classifier.Classify(iPhoneSafari+strings.Repeat("1", i)).Platform)
			}
		})
	}
	group.Wait()
}

func FuzzClassify(f *testing.F) {
	for _, header := range []string{"", "(", "\xff/ (;", "Opera/9 (", "Dalvik/2 (Linux)", iPhoneSafari, macSafari, androidView, windowsChrome} {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		got := classify(header)
		assert.Contains(t, agent.Platforms, got.Platform)
		if got.Bot {
			assert.Equal(t, agent.Other, got.Platform)
		}
	})
}

func BenchmarkClassify(b *testing.B) {
	b.Run("hit", func(b *testing.B) {
		classifier := NewClassifier()
		for b.Loop() {
			classifier.Classify(androidChrome)
		}
	})
	b.Run("miss", func(b *testing.B) {
		for b.Loop() {
			classify(androidChrome)
		}
	})
}
