package config

import (
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"

	"signpost/domain/account/sso"
)

// OIDC holds the settings of single sign-on, which is off without an Issuer.
type OIDC struct {
	Issuer, ClientID, ClientSecret string
	Required                       bool
	Join                           []sso.Rule
	GroupsClaim                    string
	Scopes                         []string
}

func (o *OIDC) settings() []Setting {
	return []Setting{
		{"SIGNPOST_OIDC_ISSUER", "", "An OpenID Connect provider's issuer URL, which turns single sign-on on.", into(&o.Issuer, issuerURL)},
		{"SIGNPOST_OIDC_CLIENT_ID", "", "The client that is registered there, with the redirect URI BASE_URL/-/sso/callback.", into(&o.ClientID, anyText)},
		{"SIGNPOST_OIDC_CLIENT_SECRET", "", "That client's secret.", into(&o.ClientSecret, anyText)},
		{"SIGNPOST_OIDC_REQUIRED", "false", "true ends sign-in by mail.", into(&o.Required, boolean)},
		{"SIGNPOST_OIDC_JOIN", "", "Who may join uninvited, such as domain:example.com=viewer;group:Marketing=editor.", into(&o.Join, sso.ParseRules)},
		{"SIGNPOST_OIDC_GROUPS_CLAIM", "groups", "The claim that lists a user's groups.", into(&o.GroupsClaim, anyText)},
		{"SIGNPOST_OIDC_SCOPES", "", "The scopes to ask for. Unset: openid email profile, and groups where a rule needs them and the provider has that scope.", into(&o.Scopes, scopes)},
	}
}

func (o *OIDC) check() error {
	switch {
	case o.Issuer != "" && o.ClientID == "":
		return errors.New("SIGNPOST_OIDC_ISSUER needs a SIGNPOST_OIDC_CLIENT_ID")
	case o.Issuer == "" && (o.ClientID != "" || o.Required || len(o.Join) > 0):
		return errors.New("SIGNPOST_OIDC_ISSUER is needed for the other SIGNPOST_OIDC_ settings")
	}
	return nil
}

// issuerURL keeps the text as it is, since a token's issuer must equal it exactly.
func issuerURL(text string) (string, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.RawQuery != "" || strings.Contains(text, "/.well-known/") {
		return "", errors.New("must be a URL such as https://accounts.google.com, without /.well-known/openid-configuration")
	}
	host := parsed.Hostname()
	onLoopback := host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
	if parsed.Scheme != "https" && (parsed.Scheme != "http" || !onLoopback) {
		return "", errors.New("must start with https://, unless the provider is on this machine")
	}
	return text, nil
}

func scopes(text string) ([]string, error) {
	names := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if !slices.Contains(names, "openid") {
		return nil, errors.New("must include openid")
	}
	return names, nil
}
