package useragent

import (
	"regexp"
	"strconv"
	"strings"

	"signpost/domain/click/agent"
)

// sureBotTokens mark a bot wherever they stand, also in what claims to be a phone's app.
var sureBotTokens = []string{
	"bot/", "bot-", "crawl", "spider", "http://", "https://", "mailto:", "headless", "-google", "google-", "-user/",
	"externalhit", "externalagent", "externalfetcher", "synthetic",
	// Monitoring, testing and compliance services that drive a real browser, and add only their name.
	"phantomjs", "selenium", "puppeteer", "playwright", "cypress", "lighthouse", "ptst/", "gtmetrix", "pingdom",
	"statuscake", "site24x7", "catchpoint", "thousandeyes", "appinsights", "datadog", "newrelic", "dynatrace", "checkly",
	"dejaclick", "dmbrowser", "dareboost", "ghost inspector", "ghostinspector", "browserstack", "onetrust", "cookiebot",
	"cookieyes", "hotjar", "silktide", "siteimprove", "openvas", "nessus", "detectify",
}

// botTokens are what automated clients say that they do. An app can have any of them in its name.
var botTokens = []string{
	"bot", "scrap", "fetch", "check", "monitor", "preview", "index", "archiv", "probe", "survey", "research", "validat",
	"verif", "inspect", "audit", "analy", "finder", "uptime", "render", "screenshot", "thumbnail", "proxy", "observ",
	"-agent", " agent", "httpagent", "security", "measure", "favicon", "transcoder", "unfurl", "www.", "contact",
	"nutch", "curl/", "wget/", "python", "; google",
}

// readerTokens are botTokens too, but not on a phone, where people open links from QR scanners and feed readers.
var readerTokens = []string{"scan", "feed", "rss"}

var (
	mailPattern = regexp.MustCompile(`@[a-z][a-z0-9-]*\.[a-z]`)
	// A mail address or a site's name. An app's id, such as com.shop.app, is neither.
	contactPattern = regexp.MustCompile(`@[a-z][a-z0-9-]*\.[a-z]|[ (;+][a-z0-9.-]+\.(com|net|org|io|ai|co)([ );/]|$)`)
	// Apple's system services, such as the one that checks universal links, are daemons with no version of their own.
	appleServicePattern = regexp.MustCompile(`^(networkingextension|[a-z]+d \(unknown version\)|com\.apple\.webkit\.networking/)`)
	// platformItem is what a current desktop browser can have between the semicolons of its first comment.
	platformItem = regexp.MustCompile(`^$|^.$|^..(-..)?$|win|wow|x64|x86|i[36]86|arm|aarch|mac|x11|wayland|linux|bsd|cros|rv:|` +
		`ubuntu|fedora|debian|touch|webview|browser|xbox|steam|\d\.\d`)
)

// looksAutomated judges a header that does name a system. inApp is set for the built-in browser of an app.
func looksAutomated(lower string, platform agent.Platform, inApp bool) bool {
	if containsAny(lower, sureBotTokens) && containsAny(withoutFalseBotTokens(lower, inApp), sureBotTokens) {
		return true
	}
	// Apps append their own name, and those of devices and carriers, which can hold any word.
	if inApp {
		return strings.Contains(lower, "(compatible; ") || strings.Contains(lower, "like gecko; ") || mailPattern.MatchString(lower)
	}
	if !strings.HasPrefix(lower, "mozilla/") && !strings.HasPrefix(lower, "opera/") {
		if appleServicePattern.MatchString(lower) {
			return true
		}
		if strings.Contains(lower, appleStackToken) {
			return false
		}
		// Phone apps put their own name first, but on a desktop that is the mark of a script.
		if platform == agent.Desktop && !containsAny(lower, []string{"textmode", "browser"}) {
			return true
		}
	}
	if _, claim, found := strings.Cut(lower, "compatible"); found && !containsAny(claim, compatibleBrowsers) {
		return true
	}
	words := withoutModel(lower)
	onPhone := platform == agent.IOS || platform == agent.Android
	return containsAny(lower, extendedEngineComments) && !strings.Contains(lower, "gecko, safari") || containsAny(words, botTokens) ||
		!onPhone && containsAny(words, readerTokens) || contactPattern.MatchString(words) || platform == agent.Desktop && namesService(lower)
}

// withoutFalseBotTokens cuts out the phone maker CUBOT, and the name of an app such as Scanbot/9.1 at the end of its
// WebView's header. A name that speaks of a search engine or a monitor stays.
func withoutFalseBotTokens(lower string, inApp bool) string {
	start := strings.LastIndexByte(lower, ' ') + 1
	if name, _, found := strings.Cut(lower[start:], "bot/"); inApp && found {
		for _, token := range readerTokens {
			name = strings.ReplaceAll(name, token, "")
		}
		if !containsAny(name+"bot", destinationTokens) {
			lower = lower[:start] + strings.Replace(lower[start:], "bot/", "/", 1)
		}
	}
	return strings.ReplaceAll(lower, "cubot", "")
}

// Every engine's comment ends at "like Gecko"; bots add their name after it.
var extendedEngineComments = []string{"like gecko; ", "like gecko, "}

// Of browsers, only these ever called themselves compatible.
var compatibleBrowsers = []string{";msie ", "; msie ", "konqueror", "browse ", "webpositive"}

// withoutModel cuts out the name of an Android device, which can be anything, such as CUBOT.
func withoutModel(lower string) string {
	before, rest, found := strings.Cut(lower, "android")
	if comment, after, _ := strings.Cut(rest, ")"); found && strings.Contains(comment, ";") {
		lower = before + after
	}
	return strings.ReplaceAll(lower, "cubot", "")
}

// namesService reports whether a service has put its name into the header of a current Chrome or Firefox. Browsers built
// on those add a product with a version, as in Vivaldi/7.0, and leave the rest as it is. Older ones did all sorts.
func namesService(lower string) bool {
	const currentSince = 60
	_, rest, found := strings.Cut(lower, " chrome/")
	if !found {
		_, rest, _ = strings.Cut(lower, " firefox/")
	}
	major, _, _ := strings.Cut(rest, ".")
	if version, _ := strconv.Atoi(major); version < currentSince || containsAny(lower, []string{"browser", "electron/", "android"}) {
		return false
	}
	rest = strings.TrimSpace(rest)
	last := strings.Trim(rest[strings.LastIndexByte(rest, ' ')+1:], "()")
	if !strings.ContainsAny(last, "/0123456789") && !strings.Contains(rest, "(edition") && firstName(" "+last, browsers) == "" {
		return true
	}
	_, comment, _ := strings.Cut(lower, "(")
	comment, _, _ = strings.Cut(comment, ")")
	// Linux distributions put their own name into Firefox's comment.
	if !found && strings.Contains(comment, "x11") {
		return false
	}
	for item := range strings.SplitSeq(comment, ";") {
		if !platformItem.MatchString(strings.TrimSpace(item)) {
			return true
		}
	}
	return false
}
