package outbound

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const setting = "SIGNPOST_OUTBOUND_ALLOW"

func allowing(network string) *Guard {
	return NewGuard([]netip.Prefix{netip.MustParsePrefix(network)})
}

// Check opens no connection, so none of these addresses is ever dialled.
func TestCheck(t *testing.T) {
	for name, c := range map[string]struct {
		guard           *Guard
		passed, refused []string
	}{
		"nothing allowed": {
			guard:  NewGuard(nil),
			passed: []string{"hooks.example:8443", "8.8.8.8", "0x8.0x80808", "[2606:4700::1]", "localhost.example", "10.0.0.1.example", "1.2.3.4.5", "notlocal"},
			refused: []string{
				"127.0.0.1:8080", "10.1.2.3", "172.16.0.1", "192.168.1.1.", "169.254.1.1", "100.64.0.1", "0.0.0.0", "0",
				"2130706433", "0X7F000001", "0177.0.0.1", "127.1", "10.1.258", "[::1]", "[::]", "[::ffff:127.0.0.1]", "[fd00::1]", "[fe80::1]",
				"localhost", "LocalHost.", "app.localhost", "db.internal", "printer.local", "hooks.example@127.0.0.1",
			},
		},
		"loopback allowed": {
			guard:   allowing("127.0.0.0/8"),
			passed:  []string{"127.0.0.1:9", "localhost", "[::ffff:127.0.0.1]"},
			refused: []string{"10.0.0.1", "[::1]", "db.internal"},
		},
		"a private network allowed": {
			guard:   allowing("10.1.0.0/16"),
			passed:  []string{"10.1.2.3", "db.internal"},
			refused: []string{"10.2.0.1", "localhost"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, host := range c.passed {
				require.NoError(t, c.guard.Check("https://"+host+"/hook"), host)
			}
			for _, host := range c.refused {
				assert.ErrorContains(t, c.guard.Check("https://"+host+"/hook"), setting, host)
			}
		})
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTransportChecksWhatANameResolvesTo(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request got through") })
	for _, target := range []string{url, strings.Replace(url, "127.0.0.1", "localhost", 1)} {
		_, err := NewPageFetcher(NewGuard(nil)).FetchHead(t.Context(), target)
		assert.ErrorContains(t, err, setting)
	}
}

func TestTransportUsesNoProxy(t *testing.T) {
	assert.Nil(t, NewGuard(nil).Transport().Proxy)
}

func TestTransportBoundsResponseHeaders(t *testing.T) {
	_, err := fetch(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Padding", strings.Repeat("a", 2*maxResponseHeaderBytes))
	})
	assert.ErrorContains(t, err, "headers exceeded")
}
