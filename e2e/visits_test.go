package e2e

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/money"
	"signpost/domain/click/agent"
	"signpost/e2e/rig"
)

// sendRaw writes a request that Go's client would refuse to, and returns the answer's status.
func sendRaw(t *testing.T, server *rig.Server, request string) int {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(rig.Timeout)))
	_, err = conn.Write([]byte(request))
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestAnyBytesInAHeaderOrPath(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.CreateLink(rig.JSON{
		"url": "https://shop.example/", "key": "promo", "forwardQuery": true,
		"rules": []rig.JSON{{"languages": []string{"de"}, "url": "https://shop.example/de"}},
	})

	redirected := 0
	for b := range 256 {
		odd := "a" + string([]byte{byte(b)}) + "\xc3z"
		status := sendRaw(t, server, fmt.Sprintf(
			"GET /promo HTTP/1.1\r\nHost: x\r\nUser-Agent: %[1]s\r\nReferer: https://%[1]s/\r\nAccept-Language: %[1]s\r\n\r\n", odd))
		require.Contains(t, []int{http.StatusFound, http.StatusBadRequest}, status, "byte %d", b)
		if status == http.StatusFound {
			redirected++
		}
		require.Contains(t, []int{http.StatusNotFound, http.StatusBadRequest},
			sendRaw(t, server, fmt.Sprintf("GET /x%%%02Xy HTTP/1.1\r\nHost: x\r\n\r\n", b)), "byte %d", b)
	}
	assert.Greater(t, redirected, 220, "only control characters may be refused")

	long := strings.Repeat("é", 5000)
	server.Visitor(long).With("Referer", "https://"+long).Get("/promo").Expect(http.StatusFound)
	visits := member.WaitVisits(redirected + 1)
	require.Len(t, visits, redirected+1)
	assert.Equal(t, long[:visit.MaxUserAgentBytes], visits[redirected].UserAgent)
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge,
		sendRaw(t, server, "GET /promo HTTP/1.1\r\nHost: x\r\nCookie: "+strings.Repeat("c", 32<<10-34)+"\r\n\r\n"))
}

func TestProbesAreNoVisits(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, phone := server.Member("ada@example.com"), server.Visitor(rig.IPhone)
	member.CreateLink(rig.JSON{"url": "https://shop.example/", "key": "promo"})

	assert.Equal(t, "https://shop.example/", phone.Do(http.MethodHead, "/promo", nil).Location())
	for name, value := range map[string]string{"Sec-Purpose": "prefetch;prerender", "Purpose": "prefetch", "X-Purpose": "Preview", "X-Moz": "prefetch"} {
		phone.With(name, value).Get("/promo").Expect(http.StatusServiceUnavailable)
	}
	server.Visitor(rig.Windows).Get("/promo").Expect(http.StatusFound)

	visits := member.WaitVisits(1)
	require.Len(t, visits, 1)
	assert.Equal(t, agent.Desktop, visits[0].Platform)
}

func TestOnlyATrustedProxySpeaksForTheVisitor(t *testing.T) {
	t.Parallel()
	for trusted, want := range map[string]struct {
		visitors int64
		country  string
	}{"127.0.0.1,10.0.0.0/8": {2, "DE"}, "10.0.0.0/8": {1, ""}} {
		server := rig.Start(t, "SIGNPOST_TRUSTED_PROXIES="+trusted, "SIGNPOST_COUNTRY_HEADER=CF-IPCountry", "SIGNPOST_LOG_LEVEL=debug")
		member, proxied := server.Member("ada@example.com"), server.Visitor(rig.Windows).With("CF-IPCountry", "de")
		member.CreateLink(rig.JSON{"url": "https://shop.example/", "key": "promo"})
		for _, chain := range []string{"203.0.113.9, 10.0.0.2", "203.0.113.9:4711", "198.51.100.1, 203.0.113.9, 10.0.0.3", "203.0.113.10, 10.0.0.2"} {
			proxied.With("X-Forwarded-For", chain).Get("/promo").Expect(http.StatusFound)
		}
		assert.Equal(t, want.country, member.WaitVisits(4)[0].Country)
		assert.Equal(t, want.visitors, rig.Decode[stats.Report](member.Get("/api/v1/stats")).Visitors)

		server.Kill()
		assert.NotContains(t, server.Log(), "203.0.113")
		for _, path := range dataFiles(t, server.DataDir) {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			for _, form := range []string{"203.0.113", string(netip.MustParseAddr("203.0.113.9").AsSlice())} {
				assert.False(t, strings.Contains(string(content), form), "%s holds an address", path)
			}
		}
	}
}

func TestVisitsAreFilteredAndExported(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	first := member.CreateLink(rig.JSON{"url": "https://shop.example/1"})
	second := member.CreateLink(rig.JSON{"url": "https://shop.example/2"})
	server.Visitor(rig.IPhone).With("Accept-Language", "ko-KR,en;q=0.5").Get(first.ShortURL + "?sp_qr=1").Expect(http.StatusFound)
	server.Visitor(rig.Windows).With("Referer", "https://www.news.example/story").Get(second.ShortURL).Expect(http.StatusFound)
	server.Visitor("=cmd|' /C calc'!A0").Get(second.ShortURL).Expect(http.StatusFound)
	all := member.WaitVisits(3)
	assert.Equal(t, visit.Facts{
		At: all[0].At, LinkID: first.ID, Kind: visit.Web, UserAgent: rig.IPhone, Platform: agent.IOS, OS: "iOS", Browser: "Safari",
		Destination: "https://shop.example/1", Language: "ko", QR: true,
	}, all[0].Facts)

	for query, want := range map[string][]visit.Visit{
		"linkId=" + second.ID.String(): all[1:], "platform=ios": all[:1], "bot=true": all[2:], "bot=false&qr=false": all[1:2],
		"kind=open": {}, "country=DE": {}, "from=2020-01-01&limit=2": all[:2], "to=2020-01-01": {}, "after=" + all[2].ID.String(): {},
	} {
		page := rig.Decode[rig.Page[visit.Visit]](member.Get("/api/v1/visits?" + query).Expect(http.StatusOK))
		assert.Equal(t, want, page.Items, query)
		assert.NotEmpty(t, page.Next, query)
	}
	assert.Equal(t, []clickedValue{{"", 1}, {"news.example", 1}},
		clickedValues(rig.Decode[stats.Report](member.Get("/api/v1/stats?by=referrer")).Breakdown))

	sheet, err := csv.NewReader(strings.NewReader(member.Get("/api/v1/exports/visits").Expect(http.StatusOK).Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, sheet, 4)
	assert.Contains(t, sheet[3], "'=cmd|' /C calc'!A0")
	assert.Equal(t, all[0], rig.Decode[visit.Visit](member.Get("/api/v1/exports/visits?format=jsonl&platform=ios").Expect(http.StatusOK)))

	stranger := server.Member("eve@example.com")
	assert.Empty(t, stranger.WaitVisits(0))
	assert.Equal(t, stats.Counts{Revenue: money.Sums{}}, rig.Decode[stats.Report](stranger.Get("/api/v1/stats")).Counts)
	for _, path := range []string{"visits", "stats", "exports/visits"} {
		stranger.Get("/api/v1/" + path + "?linkId=" + first.ID.String()).Expect(http.StatusNotFound)
		member.Get("/api/v1/" + path + "?link=" + first.ID.String()).Expect(http.StatusUnprocessableEntity)
		member.Get("/api/v1/" + path + "?from=2020-02-01&to=2020-01-01").Expect(http.StatusUnprocessableEntity)
	}
}

func TestRawVisitsExpireAndTheirStatsStay(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_VISIT_RETENTION=1s")
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	server.Visitor(rig.IPhone).Get(made.ShortURL).Expect(http.StatusFound)
	rig.Eventually(t, "the click is counted and its visit gone", func() bool {
		return rig.Decode[stats.Report](member.Get("/api/v1/stats")).Clicks == 1 && len(member.WaitVisits(0)) == 0
	})
}

func TestMetricsAreForTheOperator(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_METRICS_TOKEN=scraper")
	made := server.Member("operator@example.com").CreateLink(rig.JSON{"url": "https://shop.example/"})
	for range 3 {
		server.Visitor(rig.IPhone).Get(made.ShortURL).Expect(http.StatusFound)
	}
	server.Visitor(rig.Curl).Get("/-/metrics").Expect(http.StatusUnauthorized)
	server.Member("member@example.com").Get("/-/metrics").Expect(http.StatusForbidden)
	scraper := server.Bearer("scraper")
	assert.InDelta(t, 3, metric(t, scraper, `signpost_requests_total{status="3xx"}`), 0)
	assert.InDelta(t, 2, metric(t, scraper, "signpost_cache_hits_total"), 0)
	assert.InDelta(t, 1, metric(t, scraper, "signpost_cache_misses_total"), 0)
	rig.Eventually(t, "the backlog is gone", func() bool { return metric(t, scraper, "signpost_journal_backlog_bytes") == 0 })
}

type clickedValue struct {
	value  string
	clicks int64
}

func clickedValues(lines []stats.Line) (values []clickedValue) {
	for _, line := range lines {
		values = append(values, clickedValue{line.Value, line.Clicks})
	}
	return values
}
