package dynamiclink_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
	"signpost/domain/dynamiclink"
	"signpost/domain/link"
	"signpost/domain/link/preview"
)

const (
	payload        = "link=https%3A%2F%2Fshop.example%2Fsale%3Fa%3D1"
	everyParameter = payload + "&apn=example.shop&afl=https://shop.example/android&amv=42" +
		"&ibi=example.shop&ius=shop&isi=123&imv=2.1&ipfl=https://shop.example/ipad&ipbi=example.shop.hd&efr=1" +
		"&ofl=https://shop.example/wide&st=Spring+sale&sd=Half;off&si=https://shop.example/sale.png" +
		"&utm_source=s&utm_medium=m&utm_campaign=c&utm_term=t&utm_content=o&gclid=g&at=a&ct=c+1&mt=8&pt=77"
)

func translate(query string) (link.Request, []dynamiclink.Warning, error) {
	values, err := dynamiclink.ParseQuery(query)
	if err != nil {
		return link.Request{}, nil, err
	}
	return dynamiclink.Translate(values)
}

func TestEveryParameterHasItsPlace(t *testing.T) {
	request, warnings, err := translate(everyParameter)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	const deepLink, wide = "https://shop.example/sale?a=1&gclid=g", "https://shop.example/wide"
	assert.Equal(t, link.Spec{
		URL: deepLink, DesktopURL: wide, Rules: []link.Rule{{Platforms: []agent.Platform{agent.Other}, URL: wide}},
		IOS: link.IOS{
			DeepLink: deepLink, FallbackURL: "https://apps.apple.com/app/id123?pt=77&at=a&ct=c%201&mt=8", IPadFallbackURL: "https://shop.example/ipad",
			BundleID: "example.shop", IPadBundleID: "example.shop.hd", Scheme: "shop", MinVersion: "2.1", SkipPage: true,
		},
		Android: link.Android{DeepLink: deepLink, Package: "example.shop", FallbackURL: "https://shop.example/android", MinVersion: "42"},
		Preview: preview.Preview{Title: "Spring sale", Description: "Half;off", Image: "https://shop.example/sale.png"},
		UTM:     link.UTM{Source: "s", Medium: "m", Campaign: "c", Term: "t", Content: "o"},
	}, request.Spec)
}

func TestMissingParametersHaveFirebasesDefaults(t *testing.T) {
	request, _, err := translate(payload + "&apn=example.shop&ibi=example.shop&isi=123&ifl=https://shop.example/ios&gclid=g")
	require.NoError(t, err)
	assert.Equal(t, "https://play.google.com/store/apps/details?id=example.shop&referrer=gclid%3Dg", request.Android.FallbackURL)
	assert.Equal(t, "https://shop.example/ios", request.IOS.FallbackURL)
	assert.Equal(t, "example.shop", request.IOS.Scheme)
}

func TestAParameterWithNoEffectGetsAWarning(t *testing.T) {
	request, warnings, err := translate(payload + "&afl=https://shop.example/android&isi=123&colour=red")
	require.NoError(t, err)
	assert.Equal(t, link.Spec{URL: "https://shop.example/sale?a=1"}, request.Spec)
	require.Len(t, warnings, 3)
	assert.Contains(t, warnings[0].Message, "isi has no effect without ibi")
	assert.Contains(t, warnings[1].Message, "afl has no effect without apn")
	assert.Equal(t, "UNRECOGNIZED_PARAM", warnings[2].Code)
}

func TestAFaultNamesItsParameter(t *testing.T) {
	for query, want := range map[string]string{
		"apn=example.shop":                          "link: is required",
		"link=shop://sale":                          "link: must be an http or https URL",
		"link=%zz":                                  "query cannot be read",
		payload + "&apn=shop%3Bend":                 "apn: is not a package name",
		payload + "&ofl=javascript:alert(1)":        "ofl: must not use",
		payload + "&ibi=example.shop&ius=data":      "ius: is not an app's own URL scheme",
		payload + "&ibi=example.shop&isi=1/../../x": "isi: is not a number",
	} {
		_, _, err := translate(query)
		assert.ErrorContains(t, err, want, query)
	}
}

// FuzzALongLink holds what a stranger's query can become: a fault for the user, or URLs that are safe in a page.
func FuzzALongLink(f *testing.F) {
	for _, seed := range []string{everyParameter, payload + "&ibi=javascript", payload + "&apn=a.b&gclid=%0D%0A%23", "link=a.b&link=%00;&&="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		request, _, err := translate(query)
		if err == nil {
			err = request.Clean()
		}
		if err != nil {
			require.True(t, fault.Is(err, fault.Invalid), "%v", err)
			return
		}
		require.True(t, weburl.IsWeb(request.URL))
		for _, field := range request.URLs() {
			require.Regexp(t, `^[a-z][a-z0-9+.-]*:[!#-;=?-~]+$`, *field.Value, field.Name)
			require.NotRegexp(t, `^(javascript|data|file):`, *field.Value, field.Name)
		}
		require.NotRegexp(t, `(?i)^(javascript|data|file|https?)$`, request.IOS.Scheme)
	})
}
