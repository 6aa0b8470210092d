package weburl

import "strings"

// ReferrerHost returns the site that a Referer header names, without "www.", or "" if it names none.
// An Android app sends android-app://PACKAGE, which gives its package.
func ReferrerHost(referrer string) string {
	_, rest, ok := strings.Cut(referrer, "://")
	if !ok {
		return ""
	}
	host := strings.TrimPrefix(hostOf(rest), "www.")
	if len(host) > maxHostBytes {
		return ""
	}
	return host
}
