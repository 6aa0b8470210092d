package useragent

import (
	"regexp"
	"strings"
)

// Chats and social networks are too many to name, so a bot gets a link's preview unless it is
// of a kind that wants the destination itself.

// disguisedPreviewTokens mark the preview agents that would otherwise pass for a browser or an app.
var disguisedPreviewTokens = []string{
	"facebookexternalhit", "facebot", "twitterbot", "slackbot", "slack-imgproxy", "discordbot", "telegrambot",
	"linkedinbot", "kakaotalk-scrap", "line-poker", "bluesky cardyb", "skypeuripreview", "microsoftpreview",
	"pinterestbot", "redditbot", "snap url preview", "iframely", "embedly", "viberurldownloader", "vkshare",
	"googlemessages",
}

// previewTokens say that a bot builds previews, whichever library it also names.
var previewTokens = []string{
	"preview", "unfurl", "embed", "opengraph", "onebox", "richlink", "metatag", "chat", "social", "share", "pagerenderer",
	"snippet", "messenger", "messag", "mastodon", "externalhit", "externalfetcher",
}

var (
	shellPattern = regexp.MustCompile(`^(curl/|wget2?/|httpie/|xh/|mozilla/.*powershell/)`)

	// libraryTokens are in the default headers of HTTP libraries, runtimes and command-line tools.
	libraryTokens = []string{
		"http", "client", "request", "curl", "wget", "lwp", "libwww", "urllib", "fetch/", "-fetch", "restsharp", "resty", "sdk", "python",
		"java", "ruby", "php", "perl", "node", "deno", "bun/", "dart", "golang", "rust", ".net", "axios", "undici", "got ",
		"faraday", "reqwest", "ureq", "hyper", "hackney", "mint/", "finch", "req/", "ktor", "netty", "jetty", "jersey",
		"alamofire", "guzzle", "typhoeus", "excon", "mechanize", "superagent", "needle", "scrapy", "colly", "postman",
		"insomnia", "bruno", "aria2", "axel", "download", "bench", "jmeter", "k6/", "wrk", "hey/", "siege", "lua", "grpc",
		"ffmpeg", "lavf", "vlc", "git/", "office", "cfnetwork", "networkingextension", "apps-script", "zapier", "n8n",
		"ahc/", "httrack", "newspaper", "cloudfront", "salesforce", "lynx", "w3m", "links (", "elinks",
	}

	// destinationTokens mark the bots that index, check, archive or read the page that a link leads to.
	destinationTokens = []string{
		"search", "crawl", "spider", "index", "seo", "google", "bingbot", "msnbot", "yandex", "baidu", "duckduck", "slurp",
		"applebot", "yeti/", "seznam", "qwant", "ahrefs", "semrush", "mj12", "gptbot", "claude", "perplexity", "ccbot",
		"-user", "adsbot", "monitor", "uptime", "ping", "status", "health", "check", "valid", "verif", "probe", "scan",
		"secur", "audit", "inspect", "test", "synthetic", "lighthouse", "headless", "nagios", "zabbix", "prometheus",
		"blackbox", "site24x7", "catchpoint", "datadog", "newrelic", "cypress", "lychee", "archiv", "feed", "rss", "podcast",
	}
)

// isDisguisedPreview leaves WhatsApp's own built-in browser to be taken for a person.
func isDisguisedPreview(lower string) bool {
	return strings.HasPrefix(lower, "whatsapp") || containsAny(lower, disguisedPreviewTokens)
}

// buildsPreviews judges the header of a bot.
func buildsPreviews(lower string) bool {
	// A bot's address is judged apart, since it holds "http".
	name, address, hasAddress := strings.Cut(strings.ReplaceAll(lower, "https://", "http://"), "http://")
	if containsAny(name, previewTokens) && !containsAny(name, []string{"-user", "search", "check", "monitor"}) {
		return true
	}
	switch {
	case containsAny(name, destinationTokens), containsAny(name, libraryTokens) && !strings.Contains(name, "bot"):
		return false
	case containsAny(address, []string{"search", "spider", "seo", "monitor"}):
		return false
	case hasAddress, strings.Contains(name, "bot"):
		return true
	}
	// What is left either has a name of its own, or is a script that poses as a browser or sends no name.
	return strings.TrimSpace(name) != "" && (!strings.HasPrefix(name, "mozilla") || strings.Contains(name, "compatible; "))
}
