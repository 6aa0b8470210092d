package useragent

import (
	"regexp"
	"strings"

	"signpost/domain/agent"
)

var chatCrawlerTokens = []string{
	"facebookexternalhit", "facebot", "meta-externalfetcher", "twitterbot", "whatsapp/", "slackbot", "slack-imgproxy",
	"discordbot", "telegrambot", "linkedinbot", "kakaotalk-scrap", "line-poker", "mastodon/", "bluesky cardyb",
	"skypeuripreview", "microsoftpreview", "pinterestbot", "redditbot", "snap url preview", "iframely", "embedly",
	"viberurldownloader", "vkshare", "mattermost-bot", "synapse (bot", "pleroma ", "misskey/", "googlemessages",
}

var botTokens = []string{
	// What automated clients say that they do.
	"bot", "crawl", "spider", "scrap", "fetch", "scan", "check", "monitor", "preview", "index", "archiv", "probe",
	"survey", "research", "validat", "verif", "inspect", "audit", "analy", "finder", "uptime", "synthetic", "feed",
	"render", "screenshot", "thumbnail", "proxy", "observ", "-agent", "security",
	// How they ask to be contacted.
	"http://", "https://", "www.", "mailto:",
	// Tools that drive or imitate a browser.
	"headless", "phantomjs", "selenium", "puppeteer", "playwright", "lighthouse", "ptst/", "gtmetrix", "pingdom",
	"nutch", "curl/", "wget/", "python", "google-", "-google", "; google",
}

var (
	shellPattern = regexp.MustCompile(`^(curl/|wget2?/|httpie/|xh/|mozilla/.*powershell/)`)
	// A model can be called anything, such as CUBOT.
	androidModelPattern = regexp.MustCompile(`android[^;)]*;[^)]*|cubot`)
	// A mail address or a site's name. An app's id, such as com.shop.app, is neither.
	contactPattern = regexp.MustCompile(`@[a-z][a-z0-9-]*\.[a-z]|[ (;+][a-z0-9-]+\.(com|net|org|io|ai)([ );/]|$)`)
	// Of browsers, only these ever called themselves compatible.
	compatibleBrowserPattern = regexp.MustCompile(`compatible; ?(msie|konqueror)`)
)

// looksAutomated judges a header that does name a system.
func looksAutomated(lower string, platform agent.Platform) bool {
	// Phone apps put their own name first, but on a desktop that is the mark of a script.
	browserLike := strings.HasPrefix(lower, "mozilla/") || strings.HasPrefix(lower, "opera/")
	native := strings.Contains(lower, appleStackToken)
	if platform == agent.Desktop && !browserLike && !native {
		return true
	}
	if strings.Contains(lower, "compatible") && !compatibleBrowserPattern.MatchString(lower) {
		return true
	}
	words := androidModelPattern.ReplaceAllString(lower, "")
	if native {
		// The app's name could hold any word, such as "feed" or "scan".
		return containsAny(words, []string{"bot/", "crawl", "spider"})
	}
	// Every engine's comment ends here; bots use it as a place to sign.
	return strings.Contains(lower, "like gecko; ") || containsAny(words, botTokens) || contactPattern.MatchString(words)
}
