package weburl

import (
	"net/url"
	"regexp"
)

var namedHostPattern = regexp.MustCompile(`://(?:[^/\\?#]*@)?([^/\\?#;&]+)`)

// HostsIn returns the canonical hosts that a cleaned URL can take a visitor to. For an app's scheme these are all
// that it names, since intent://, googlechrome:// and microsoft-edge:https:// each open a web page.
func HostsIn(cleaned string) (hosts []string) {
	if IsWeb(cleaned) {
		return []string{Canonical(Host(cleaned))}
	}
	for _, named := range namedHostPattern.FindAllStringSubmatch(cleaned+"#"+unescapeLoosely(cleaned), -1) {
		host := hostOf(named[1])
		if ascii, err := ASCIIHost(host); err == nil {
			host = hostOf(ascii)
		}
		hosts = append(hosts, Canonical(host))
	}
	return hosts
}

var escapePattern = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// unescapeLoosely passes over a stray percent sign, as a browser does.
func unescapeLoosely(text string) string {
	return escapePattern.ReplaceAllStringFunc(text, func(escaped string) string {
		plain, _ := url.PathUnescape(escaped) // the pattern matches only valid escapes
		return plain
	})
}
