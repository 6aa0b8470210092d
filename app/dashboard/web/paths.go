package web

import (
	"maps"
	"net/url"
	"strings"
)

// The screens that others lead to.
const (
	LinksPath   = "/-/links"
	ShortenPath = "/-/shorten"
	SignInPath  = "/-/signin"
)

// Address joins a path and parameters, of which the later win and the empty are left out.
func Address(path string, parameters ...url.Values) string {
	all := url.Values{}
	for _, some := range parameters {
		maps.Copy(all, some)
	}
	maps.DeleteFunc(all, func(name string, _ []string) bool { return all.Get(name) == "" })
	return strings.TrimSuffix(path+"?"+all.Encode(), "?")
}
