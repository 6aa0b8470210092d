package account

import (
	"regexp"
	"slices"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
)

// MaxAllowedHosts bounds a token's list of hosts.
const MaxAllowedHosts = 50

// SchemeSuffix marks an entry of AllowedHosts that is an app's scheme.
const SchemeSuffix = "://"

var appScheme = regexp.MustCompile(`^[a-z][a-z0-9+.-]{0,154}` + SchemeSuffix + `$`)

// AllowedHosts bounds where a token's links may lead. *.shop.example stands for every host below shop.example,
// and myapp:// for an app's links. The empty list allows all.
type AllowedHosts []string

// Allow reports whether a canonical host, or another list's entry, is within the list.
func (hosts AllowedHosts) Allow(host string) bool {
	return len(hosts) == 0 || slices.ContainsFunc(hosts, func(allowed string) bool {
		return host == allowed || strings.HasPrefix(allowed, "*.") && strings.HasSuffix(host, allowed[1:])
	})
}

// cleanHosts makes a token no wider than the one that asks for it.
func (r *TokenRequest) cleanHosts(asker Credential) error {
	if len(r.AllowedHosts) > MaxAllowedHosts {
		return fault.Field("allowedHosts", "holds more than %d hosts", MaxAllowedHosts)
	}
	if len(r.AllowedHosts) == 0 {
		r.AllowedHosts = asker.AllowedHosts
		return nil
	}
	for i, typed := range r.AllowedHosts {
		host, err := cleanAllowedHost(strings.ToLower(strings.TrimSpace(typed)))
		if err != nil {
			return fault.Field("allowedHosts", "holds %.60q, which is not like shop.example, *.shop.example or myapp://", typed)
		}
		if r.AllowedHosts[i] = host; !asker.AllowedHosts.Allow(host) {
			return fault.Field("allowedHosts", "holds %s, which the token that asks does not allow", host)
		}
	}
	if slices.Contains(r.Scopes, Manage) {
		return fault.Field("allowedHosts", "cannot go with the manage scope, which can send a domain's visitors anywhere")
	}
	return nil
}

func cleanAllowedHost(typed string) (string, error) {
	if appScheme.MatchString(typed) && !weburl.IsWeb(typed+"host") {
		return typed, nil
	}
	name, wildcard := strings.CutPrefix(typed, "*.")
	host, err := weburl.ASCIIHost(name)
	if host = weburl.Canonical(strings.TrimSuffix(host, ".")); wildcard {
		host = "*." + host
	}
	return host, err
}

// MaySetWebhook refuses a token with allowed hosts, which is the kind that ships inside an app.
func (a Actor) MaySetWebhook() error {
	if len(a.Credential.AllowedHosts) > 0 {
		return fault.New(fault.Forbidden, "a token with allowedHosts cannot send the workspace's data elsewhere")
	}
	return a.May(Write)
}
