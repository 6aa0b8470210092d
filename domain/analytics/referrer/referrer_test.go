package referrer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/analytics/referrer"
)

func TestReferrersAreGroupedBySite(t *testing.T) {
	for header, site := range map[string]string{
		"https://l.facebook.com/l.php?u=x":      "Facebook",
		"https://m.facebook.com/":               "Facebook",
		"android-app://com.facebook.katana/":    "Facebook",
		"android-app://m.facebook.com":          "Facebook",
		"android-app://com.Slack":               "Slack",
		"https://t.co/abc":                      "X",
		"https://www.google.co.uk/":             "Google",
		"https://mail.google.com/":              "Gmail",
		"https://docs.google.com/":              "docs.google.com",
		"https://mail.yahoo.com/":               "Yahoo Mail",
		"https://notfacebook.com/":              "notfacebook.com",
		"https://facebook.com.elsewhere.test/":  "facebook.com.elsewhere.test",
		"https://www.Blog.example/post?id=1#at": "blog.example",
		"https://intranet.line/":                "intranet.line",
		"junk":                                  "",
	} {
		assert.Equal(t, site, referrer.Site(header), header)
		assert.Equal(t, site, referrer.SiteOfHost(site), "a line's value is its own filter")
	}
}
