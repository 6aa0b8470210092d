// Package referrer groups the pages and apps that visitors come from, as people think of them.
package referrer

import (
	"regexp"
	"strings"

	"signpost/domain/base/weburl"
)

// hostsBySite lists domains, which cover their subdomains, and the packages of Android apps.
var hostsBySite = map[string]string{
	"Baidu":       "baidu.com",
	"Bing":        "bing.com",
	"Bluesky":     "bsky.app xyz.blueskyweb.app",
	"ChatGPT":     "chatgpt.com chat.openai.com com.openai.chatgpt",
	"Discord":     "discord.com discordapp.com com.discord",
	"DuckDuckGo":  "duckduckgo.com",
	"Facebook":    "facebook.com fb.com fb.me com.facebook.katana com.facebook.lite",
	"Gmail":       "mail.google.com com.google.android.gm",
	"Google":      "com.google.android.googlequicksearchbox",
	"Hacker News": "news.ycombinator.com",
	"Instagram":   "instagram.com com.instagram.android",
	"KakaoTalk":   "com.kakao.talk",
	"LINE":        "line.me jp.naver.line.android",
	"LinkedIn":    "linkedin.com lnkd.in com.linkedin.android",
	"Messenger":   "messenger.com com.facebook.orca",
	"Naver":       "naver.com com.nhn.android.search",
	"Outlook":     "outlook.com outlook.live.com outlook.office.com outlook.office365.com com.microsoft.office.outlook",
	"Perplexity":  "perplexity.ai",
	"Pinterest":   "pinterest.com pin.it com.pinterest",
	"Reddit":      "reddit.com redd.it com.reddit.frontpage",
	"Slack":       "slack.com com.slack",
	"Snapchat":    "snapchat.com com.snapchat.android",
	"Teams":       "teams.microsoft.com teams.cdn.office.net com.microsoft.teams",
	"Telegram":    "t.me telegram.org org.telegram.messenger",
	"Threads":     "threads.net threads.com com.instagram.barcelona",
	"TikTok":      "tiktok.com com.zhiliaoapp.musically com.ss.android.ugc.trill",
	"WhatsApp":    "whatsapp.com wa.me l.wl.co com.whatsapp",
	"X":           "x.com twitter.com t.co com.twitter.android",
	"Yahoo":       "yahoo.com yahoo.co.jp",
	"Yahoo Mail":  "mail.yahoo.com mail.yahoo.co.jp com.yahoo.mobile.client.android.mail",
	"Yandex":      "yandex.ru yandex.com ya.ru",
	"YouTube":     "youtube.com youtu.be com.google.android.youtube",
}

// sites holds the site of each host, and of each site's own name in lower case.
var sites = func() map[string]string {
	sites := map[string]string{}
	for site, hosts := range hostsBySite {
		for _, host := range append(strings.Fields(hosts), strings.ToLower(site)) {
			sites[host] = site
		}
	}
	return sites
}()

// googleSearch has a domain in each country. Its subdomains, such as docs.google.com, are other products.
var googleSearch = regexp.MustCompile(`^google\.(com|[a-z]{2}|com?\.[a-z]{2})$`)

// Site returns the name of a well-known site, or else the host of a Referer header, or "" if it has none.
func Site(header string) string {
	return SiteOfHost(weburl.ReferrerHost(header))
}

// SiteOfHost is Site for a host, or for a site's name in any letter case.
func SiteOfHost(host string) string {
	for host = strings.ToLower(host); strings.HasPrefix(host, "www."); {
		host = host[len("www."):]
	}
	if site, known := sites[host]; known {
		return site
	}
	if strings.HasPrefix(host, "google.") && googleSearch.MatchString(host) {
		return "Google"
	}
	for _, parent, _ := strings.Cut(host, "."); strings.Contains(parent, "."); _, parent, _ = strings.Cut(parent, ".") {
		if site, known := sites[parent]; known {
			return site
		}
	}
	return host
}
