package weburl

import "strings"

// Redacted keeps the scheme and host of a cleaned web URL, since any other part may be a credential.
func Redacted(cleaned string) string {
	host := Host(cleaned)
	if host == "" {
		return ""
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	scheme, _, _ := strings.Cut(cleaned, "://")
	return scheme + "://" + host
}
