package weburl_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/base/weburl"
	"signpost/e2e/seeded"
)

var tidied = map[string]string{
	"https://e.example/a%20b?k=x%2Fy%2Bz": "https://e.example/a%20b?k=x%2Fy%2Bz",
	"https://bücher.example/é":            "https://xn--bcher-kva.example/%C3%A9",
	"  shop.example/sale\r\n":             "https://shop.example/sale",
	"\ufeffhttps://e.example\u200b":       "https://e.example",
	"HTTPS://E.example/Path":              "https://E.example/Path",
	"//e.example/x":                       "https://e.example/x",
	"shop.example:8080/x":                 "https://shop.example:8080/x",
	"localhost:3000":                      "https://localhost:3000",
	"http://[2001:db8::1]:81/":            "http://[2001:db8::1]:81/",
	"https://my_host.r3--a.example./":     "https://my_host.r3--a.example./",
	"https://ann:pw@e.example/":           "https://ann:pw@e.example/",
	`https://e.example/a b?q="<x>"`:       "https://e.example/a%20b?q=%22%3Cx%3E%22",
	"https://e.example/100%?a[]=1|2#":     "https://e.example/100%?a[]=1|2#",
	"viber://chat?number=1":               "viber://chat?number=1",
	"mailto:ann@e.example":                "mailto:ann@e.example",
	"tel:+15550100":                       "tel:+15550100",
	"tel:112":                             "tel:112",
	"com.shop.app://item/1":               "com.shop.app://item/1",
}

var refused = map[string]string{
	" \n":                          "is empty",
	"javascript:alert(1)":          "javascript: scheme",
	" JaVaScRiPt:alert(1)":         "javascript: scheme",
	"java\tscript:alert(1)":        "control character",
	"data:text/html,x":             "data: scheme",
	"file:///notes.txt":            "file: scheme",
	"https://e.example/\r\nX: y":   "control character",
	"https://e.example/\xff":       "UTF-8",
	"htp://e.example":              "looks like a slip",
	"ttps://e.example":             "looks like a slip",
	"httpss://e.example":           "looks like a slip",
	`C:\report.pdf`:                "looks like a slip",
	"https://https://e.example":    "scheme twice",
	"https:e.example":              "needs //",
	"https:///path":                "no host",
	`https://a.example\@b.example`: "backslash",
	"https://e.example:0":          "port",
	"https://e.example:65536":      "port",
	"https://[1.2.3.4]/":           "IPv6",
	"https://[fe80::1%25eth0]/":    "IPv6",
	"https://a b.example":          "invalid host",
	"https://a..example":           "invalid host",
	"https://a.example／b.example/": "invalid host",
	"shop:":                        "nothing after",
	"https://192.168.1.256/x":      "no IPv4 address",
	"https://1.2.3.4.5/":           "no IPv4 address",
	"https://shop.123/":            "no IPv4 address",
	"https://1.2.3.09/":            "no IPv4 address",
	"https://1_0.0.0.1/":           "no IPv4 address",
	"https://xn--a.example/":       "invalid host name",
	"sale":                         "is not a URL",
	"/sale":                        "is not a URL",
	"ann@e.example":                "is not a URL",
}

func TestCleanChangesOnlyWhatItMust(t *testing.T) {
	for raw, want := range tidied {
		got, err := weburl.Clean(raw)
		require.NoError(t, err, raw)
		assert.Equal(t, want, got)
	}
}

func TestCleanNamesTheCause(t *testing.T) {
	for raw, cause := range refused {
		_, err := weburl.Clean(raw)
		assert.ErrorContains(t, err, cause, raw)
	}
}

func TestCleanLimitsTheEncodedLength(t *testing.T) {
	const start = "https://e.example/"
	longest := start + strings.Repeat("a", weburl.MaxBytes-len(start))
	_, err := weburl.Clean(longest)
	require.NoError(t, err)

	for _, raw := range []string{longest + "a", start + strings.Repeat("é", weburl.MaxBytes/4)} {
		_, err = weburl.Clean(raw)
		assert.ErrorContains(t, err, "longer than 8192 bytes")
	}
}

func TestCleanWebRefusesAppSchemes(t *testing.T) {
	_, err := weburl.CleanWeb("shop://item/1")
	require.ErrorContains(t, err, "http or https")

	got, err := weburl.CleanWeb("e.example")
	require.NoError(t, err)
	assert.Equal(t, "https://e.example", got)
}

func TestHost(t *testing.T) {
	for cleaned, want := range map[string]string{
		"https://E.Example.:8443/x":         "e.example",
		"https://a.example@b.example/":      "b.example",
		"https://a.example?next=@b.example": "a.example",
		"http://[2001:db8::1]:81":           "2001:db8::1",
		"shop://item":                       "",
	} {
		assert.Equal(t, want, weburl.Host(cleaned), cleaned)
	}
}

func validURLs() *rapid.Generator[string] {
	const char = `([A-Za-z0-9._~!$&'()*+,;=:@/-]|%[0-9A-Fa-f]{2})`
	return rapid.StringMatching(`https?://[a-z0-9]{1,9}(\.[a-z]{2,5}){1,2}(:[1-9][0-9]{0,3})?(/` + char + `*)?(\?` + char + `*)?(#` + char + `*)?`)
}

func TestValidURLsComeOutByteForByte(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		raw := validURLs().Draw(t, "url")
		got, err := weburl.Clean(raw)
		require.NoError(t, err)
		assert.Equal(t, raw, got)
	})
}

func FuzzClean(f *testing.F) {
	for _, table := range []map[string]string{tidied, refused} {
		for raw := range table {
			f.Add(raw)
		}
	}
	f.Fuzz(func(t *testing.T, raw string) {
		cleaned, err := weburl.Clean(raw)
		if err != nil {
			return
		}
		assert.False(t, strings.ContainsFunc(cleaned, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"<>`, r) }), cleaned)
		assert.False(t, strings.HasPrefix(strings.ToLower(cleaned), "javascript:"))

		again, err := weburl.Clean(cleaned)
		require.NoError(t, err)
		assert.Equal(t, cleaned, again)

		if parsed, err := url.Parse(cleaned); err == nil && weburl.IsWeb(cleaned) {
			assert.Equal(t, strings.TrimSuffix(strings.ToLower(parsed.Hostname()), "."), weburl.Host(cleaned))
		}
	})
}
