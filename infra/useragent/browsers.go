package useragent

import (
	"regexp"
	"strings"

	mssola "github.com/mssola/useragent"

	"signpost/domain/click/agent"
)

const (
	chrome = "Chrome"
	safari = "Safari"
)

// Browsers built on Chrome add a token of their own somewhere in this.
var plainChromePattern = regexp.MustCompile(`^mozilla/5\.0 \(linux; android .*\(khtml, like gecko\) chrome/[\d.]+ (mobile )?safari/[\d.]+$`)

// Threads also says Instagram, and Messenger also says Facebook, so they come first.
var apps = []family{
	{agent.Threads, []string{"barcelona "}},
	{agent.Instagram, []string{"instagram"}},
	{agent.Messenger, []string{"fban/messenger", "fb_iab/messenger", "orca-android"}},
	{agent.Facebook, []string{"fban/", "fbav/", "fb_iab", "metaiab"}},
	{agent.TikTok, []string{"musical_ly", "trill_", "bytedancewebview"}},
	{agent.LINE, []string{" line/"}},
	{agent.KakaoTalk, []string{"kakaotalk"}},
	{agent.Naver, []string{"naver(inapp"}},
	{agent.WeChat, []string{"micromessenger/"}},
	{agent.X, []string{"twitter for iphone", "twitter for ipad", "twitterandroid"}},
	{agent.LinkedIn, []string{"linkedinapp"}},
	{agent.Google, []string{" gsa/"}},
	{agent.Snapchat, []string{"snapchat"}},
}

// These are the browsers that mssola/useragent takes for Safari, or for one another.
var browsers = []family{
	{"Samsung Internet", []string{"samsungbrowser/"}},
	{"Edge", []string{"edg/", "edge/", "edga/", "edgios/"}},
	{"Opera", []string{"opr/", " opt/", "opx/", "opios/", "opera mini"}},
	{"Yandex Browser", []string{"yabrowser/"}},
	{"DuckDuckGo", []string{"duckduckgo/", " ddg/"}},
	{"UC Browser", []string{"ucbrowser/"}},
	{"Mi Browser", []string{"miuibrowser/"}},
	{"Huawei Browser", []string{"huaweibrowser/"}},
	{"Whale", []string{"whale/"}},
	{"Vivaldi", []string{"vivaldi/"}},
	{"Brave", []string{" brave"}},
	{"Silk", []string{"silk/"}},
	{"Firefox", []string{"firefox/", "fxios/"}},
	{chrome, []string{"chrome/", "crios/"}},
}

// browserOf returns only names from a fixed set, so that a made-up header cannot add rows to the statistics.
func browserOf(lower string, parsed *mssola.UserAgent) string {
	if name := firstName(lower, browsers); name != "" {
		return name
	}
	switch name, _ := parsed.Browser(); name {
	case safari, "Opera", "Internet Explorer":
		return name
	case "Android":
		return "Android Browser"
	}
	return ""
}

var (
	// A browser names its engine. Those of old phones name themselves instead.
	engineTokens = []string{"webkit", "gecko", "khtml", "trident/", "msie ", "opera", "browser", "ucweb", "netfront", "midp"}
	// These name an engine or a browser too, but request a link before they hand it to one, if they ever do.
	clientTokens = []string{
		appleStackToken, "dalvik/", "okhttp", "cronet/", "ms-office", "msoffice", "microsoft office", "microsoft outlook",
	}
)

func isBrowser(lower string) bool {
	return containsAny(lower, engineTokens) && !containsAny(lower, clientTokens)
}

func isWebView(lower string, platform agent.Platform) bool {
	if platform == agent.IOS {
		return strings.Contains(lower, "applewebkit/") && !strings.Contains(lower, "safari/")
	}
	return platform == agent.Android && strings.Contains(lower, "; wv)")
}
