package useragent

import (
	"strings"

	"signpost/domain/click/agent"
)

const (
	macOS           = "macOS"
	appleStackToken = "cfnetwork/"
)

type system struct {
	platform agent.Platform
	name     string
	tokens   []string
}

// The first match wins: many systems name another one too, to be served its pages.
var systems = []system{
	{agent.Other, "Windows Phone", []string{"windows phone", "iemobile"}},
	{agent.Other, "KaiOS", []string{"kaios"}},
	{agent.Other, "HarmonyOS", []string{"openharmony"}},
	{agent.Other, "Tizen", []string{"tizen"}},
	{agent.Desktop, "ChromeOS", []string{"; cros ", "chromebook"}},
	{agent.IOS, "iOS", []string{"(iphone", "(ipad", "(ipod"}},
	{agent.Android, "Android", []string{"android", "dalvik/", "; adr "}},
	// An iPad that asks for desktop pages says Macintosh, but only Safari hides it completely.
	{agent.IOS, "iOS", []string{"iphone", "ipad", " ios ", "(ios", " ios/", "crios/", "fxios/", "edgios/", "gecko) mobile/"}},
	{agent.Other, "", []string{
		"smart-tv", "smarttv", "hbbtv", "web0s", "webos", "appletv", "roku", "crkey", "playstation", "xbox", "nintendo",
		"blackberry", "bb10", "symbian", "midp", "opera mini", "kindle", "(mobile;",
	}},
	{agent.Desktop, "Windows", []string{"windows"}},
	{agent.Desktop, macOS, []string{"macintosh", "mac os x", "macos"}},
	{agent.Desktop, "Linux", []string{"linux", "ubuntu"}},
	{agent.Desktop, "", []string{"x11", "bsd", "cygwin", "haiku", "sunos", "amiga", "morphos", "os/2", "beos", "mac_powerpc", "win9", "winnt"}},
}

// systemOf reports false for a header that names no system, as no browser's does.
func systemOf(lower string) (system, bool) {
	for _, candidate := range systems {
		if containsAny(lower, candidate.tokens) {
			return candidate, true
		}
	}
	// Apple's own HTTP stack names only the kernel, and adds the processor on a Mac.
	if !strings.Contains(lower, appleStackToken) {
		return system{}, false
	}
	if containsAny(lower, []string{"(x86_64)", "(arm64)", "(i386)"}) {
		return system{platform: agent.Desktop, name: macOS}, true
	}
	return system{platform: agent.IOS, name: "iOS"}, true
}
