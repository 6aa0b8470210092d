package config

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDefaults(t *testing.T) {
	c, err := Load([]string{"PATH=/bin", "SIGNPOST_BASE_URL="})
	require.NoError(t, err)
	assert.Equal(t, "http://127.0.0.1:8080", c.BaseURL.String())
	assert.Equal(t, "signpost@127.0.0.1", c.MailFrom)
	assert.True(t, c.FetchPreviews)
	assert.False(t, c.OpenSignup)
	assert.Empty(t, c.Warnings)
}

func TestSettingsAsPeopleWriteThem(t *testing.T) {
	c, err := Load([]string{
		"SIGNPOST_BASE_URL= HTTPS://Go.Bücher.example:443/ ", "SIGNPOST_TRUSTED_PROXIES=10.1.2.3/8, 192.0.2.1,::1",
		"SIGNPOST_VISIT_RETENTION=90d", "SIGNPOST_JOURNAL_MAX=1 MiB", "SIGNPOST_FETCH_PREVIEWS=0",
	})
	require.NoError(t, err)
	assert.Equal(t, "https://go.xn--bcher-kva.example", c.BaseURL.String())
	assert.Equal(t, []netip.Prefix{
		netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32"), netip.MustParsePrefix("::1/128"),
	}, c.TrustedProxies)
	assert.Equal(t, 90*24*time.Hour, c.VisitRetention)
	assert.EqualValues(t, 1<<20, c.JournalMaxBytes)
	assert.False(t, c.FetchPreviews)
}

func TestABadSettingIsNamedAndItsPasswordIsNot(t *testing.T) {
	for _, pair := range []string{
		"SIGNPOST_ADDR=8080", "SIGNPOST_ADDR=localhost:http", "SIGNPOST_BASE_URL=go.example", "SIGNPOST_BASE_URL=https://go.example/path",
		"SIGNPOST_BASE_URL=https://user:hunter2@go.example", "SIGNPOST_BASE_URL=ftp://go.example", "SIGNPOST_DATABASE_URL=mysql://u:hunter2@db/x",
		"SIGNPOST_DATABASE_URL=postgres://u:hunter2%@db/x", "SIGNPOST_SMTP_URL=http://u:hunter2@mail", "SIGNPOST_SIGNUP=closed",
		"SIGNPOST_MAIL_FROM=links", "SIGNPOST_FETCH_PREVIEWS=maybe", "SIGNPOST_OUTBOUND_ALLOW=10.0.0.0/33", "SIGNPOST_COUNTRY_HEADER=a b",
		"SIGNPOST_API_RATE=-1", "SIGNPOST_VISIT_RETENTION=90", "SIGNPOST_VISIT_RETENTION=-1d", "SIGNPOST_JOURNAL_MAX=4", "SIGNPOST_LOG_LEVEL=loud",
		"SIGNPOST_HTTPS_ADDR=443", "SIGNPOST_HTTPS_ADDR=:443", "SIGNPOST_ACME_URL=http://ca.example", "SIGNPOST_ACME_EMAIL=Ops <ops@example.com>",
		"SIGNPOST_CLICKHOUSE_URL=tcp://u:hunter2@db/x", "SIGNPOST_CLICKHOUSE_URL=http://u:hunter2@db", "SIGNPOST_CLICKHOUSE_URL=http://db/a'b",
	} {
		name, _, _ := strings.Cut(pair, "=")
		_, err := Load([]string{pair})
		require.ErrorContains(t, err, name+" ", pair)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestWarnings(t *testing.T) {
	for pair, want := range map[string]string{
		"SIGNPOST_ADDR=:9000":  "short links will start with http://localhost:9000",
		"SIGNPOST_SIGNUP=open": "SIGNPOST_SMTP_URL is not set",
		"SIGNPOST_COUNTRY_HEADER=CF-IPCountry SIGNPOST_TRUSTED_PROXIES=none": "SIGNPOST_TRUSTED_PROXIES",
		"SIGNPOST_BASEURL=https://go.example":                                "SIGNPOST_BASEURL is not a setting",
	} {
		c, err := Load(strings.Fields(pair))
		require.NoError(t, err)
		require.Len(t, c.Warnings, 1, pair)
		assert.Contains(t, c.Warnings[0], want)
	}
}
