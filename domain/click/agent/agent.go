// Package agent describes what a User-Agent header says about a visitor.
package agent

// Platform is the family of device that a link can route on.
type Platform string

// The platforms, as the API spells them.
const (
	IOS     Platform = "ios"
	Android Platform = "android"
	Desktop Platform = "desktop"
	Other   Platform = "other"
)

// Platforms lists every platform.
var Platforms = []Platform{IOS, Android, Desktop, Other}

// Agent is a classified User-Agent header.
type Agent struct {
	Platform Platform
	// OS and Browser are family names with no version, such as "macOS" and "Samsung Internet", or empty.
	OS      string
	Browser string
	// InApp names the app whose built-in browser this is, such as "Instagram", or "WebView" for an unknown one.
	InApp string
	// IPad is set when the header itself says so.
	IPad bool
	// MacSafari may be an iPad, which sends the same header; only a script can tell.
	MacSafari bool
	// FollowsIntents is set for Chrome on Android, the one browser known to follow a 302 to intent://.
	FollowsIntents bool
	Bot            bool
	// ChatCrawler is a bot that builds link previews.
	ChatCrawler bool
	// Shell is a bot that a person runs by hand, such as curl.
	Shell bool
	// NotBrowser is set for every client that is not a person's browser or an app's WebView: all bots,
	// and also what requests a link on a person's behalf, such as Microsoft Office or an app's HTTP library.
	NotBrowser bool
}
