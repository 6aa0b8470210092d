package route_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/click/route"
	"signpost/domain/domains/appstore"
	"signpost/domain/link"
	"signpost/e2e/seeded"
)

// parseIntent reads an intent: URL as Android does: it splits at the last #, ends each value
// at a semicolon, and percent-decodes it once, with + left as it is.
func parseIntent(t *rapid.T, intent string) (data string, extras map[string]string) {
	split := strings.LastIndexByte(intent, '#')
	fields := strings.Split(intent[split+1:], ";")
	require.Equal(t, []string{"Intent", "end"}, []string{fields[0], fields[len(fields)-1]})
	extras = map[string]string{}
	for _, field := range fields[1 : len(fields)-1] {
		name, value, _ := strings.Cut(field, "=")
		decoded, err := url.PathUnescape(value)
		require.NoError(t, err)
		require.NotContains(t, extras, name)
		extras[name] = decoded
	}
	require.Regexp(t, `^intent:[!-~]+$`, intent)
	return extras["scheme"] + strings.TrimPrefix(intent[:split], "intent"), extras
}

var awkward = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{";", "#", "%", " ", "+", "&", "=", "?", "/", "%3B", "%25", "é", "a", ";end", "#Intent;", ";package=other.app;"}
	return "x" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "") + "x"
})

func TestAnIntentParsesBackToItsParts(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		l := linkOf(link.Spec{Android: link.Android{
			DeepLink: "shop://" + awkward.Draw(t, "deep link"), FallbackURL: get + awkward.Draw(t, "fallback"), Package: "example.shop",
		}})
		require.NoError(t, l.Clean())

		data, extras := parseIntent(t, route.Decide(l, &route.Visitor{Agent: chrome}, now).URL)
		require.Equal(t, l.Android.DeepLink, data)
		require.Equal(t, map[string]string{"scheme": "shop", "package": "example.shop", "S.browser_fallback_url": l.Android.FallbackURL}, extras)
	})
}

func TestPlaysReferrerSurvivesAnIntent(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		l := linkOf(link.Spec{Android: deepOnly.Android, ForwardQuery: new(true), UTM: link.UTM{Campaign: awkward.Draw(t, "campaign")}})
		visitor := route.Visitor{Agent: chrome, Apps: shop, Query: awkward.Draw(t, "the visitor's query")}

		decision := route.Decide(l, &visitor, now)
		decision.CarryInstall("T")
		_, extras := parseIntent(t, decision.URL)
		require.Equal(t, "example.shop", extras["package"])
		require.Equal(t, "example.shop", appstore.PlayPackage(extras["S.browser_fallback_url"]))
		page, err := url.Parse(extras["S.browser_fallback_url"])
		require.NoError(t, err)
		referrer, err := url.ParseQuery(page.Query().Get("referrer"))
		require.NoError(t, err)
		require.Equal(t, url.Values{"utm_campaign": {l.UTM.Campaign}, "sp_install": {"T"}}, referrer)
	})
}
