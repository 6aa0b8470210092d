package account

import (
	"slices"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
)

// MaxAllowedHosts bounds a token's list of hosts.
const MaxAllowedHosts = 50

// AllowedHosts bounds where a token's links may lead. *.shop.example stands for every host below shop.example.
// The empty list allows all.
type AllowedHosts []string

// Allow reports whether a canonical host, or another list's entry, is within the list.
func (hosts AllowedHosts) Allow(host string) bool {
	return len(hosts) == 0 || slices.ContainsFunc(hosts, func(allowed string) bool {
		return host == allowed || strings.HasPrefix(allowed, "*.") && strings.HasSuffix(host, allowed[1:])
	})
}

// settleHosts makes a token no wider than the one that asks for it.
func (r *TokenRequest) settleHosts(asker Credential) error {
	if len(r.AllowedHosts) > MaxAllowedHosts {
		return fault.Field("allowedHosts", "holds more than %d hosts", MaxAllowedHosts)
	}
	if len(r.AllowedHosts) == 0 {
		r.AllowedHosts = asker.AllowedHosts
		return nil
	}
	for i, typed := range r.AllowedHosts {
		name, wildcard := strings.CutPrefix(strings.ToLower(strings.TrimSpace(typed)), "*.")
		host, err := weburl.ASCIIHost(name)
		if err != nil {
			return fault.Field("allowedHosts", "holds %.60q, which is not a host like shop.example or *.shop.example", typed)
		}
		if host = weburl.Canonical(strings.TrimSuffix(host, ".")); wildcard {
			host = "*." + host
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

// MaySetWebhook refuses a token with allowed hosts, which is the kind that ships inside an app.
func (a Actor) MaySetWebhook() error {
	if len(a.Credential.AllowedHosts) > 0 {
		return fault.New(fault.Forbidden, "a token with allowedHosts cannot send the workspace's data elsewhere")
	}
	return a.May(Write)
}
