package outbound

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/link/health"
)

func TestAProbeTellsADeadPageFromOneThatRefusesRobots(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(status)
	})
	site, selfSigned, gone := httptest.NewServer(handler), httptest.NewTLSServer(handler), httptest.NewServer(handler)
	t.Cleanup(site.Close)
	t.Cleanup(selfSigned.Close)
	gone.Close()
	prober := NewProber(NewGuard([]netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}))
	for url, outcome := range map[string]health.Outcome{
		site.URL + "/200":                  health.Alive,
		site.URL + "/302?to=/204":          health.Alive,
		site.URL + "/302?to=/404":          health.Dead,
		site.URL + "/410":                  health.Dead,
		selfSigned.URL + "/200":            health.Dead,
		gone.URL + "/200":                  health.Dead,
		site.URL + "/401":                  health.Unclear,
		site.URL + "/403":                  health.Unclear,
		site.URL + "/429":                  health.Unclear,
		site.URL + "/503":                  health.Unclear,
		site.URL + "/999":                  health.Unclear,
		site.URL + "/302?to=%23again":      health.Unclear,
		site.URL + "/302?to=shop://opened": health.Unclear,
	} {
		assert.Equal(t, outcome, prober.Probe(t.Context(), url).Outcome, url)
	}
	assert.Equal(t, health.Unclear, NewProber(NewGuard(nil)).Probe(t.Context(), site.URL+"/404").Outcome, "the guard refuses loopback")
	assert.Equal(t, health.Dead, answerOfError(&net.DNSError{IsNotFound: true}).Outcome)
	assert.Equal(t, health.Unclear, answerOfError(&net.DNSError{IsTimeout: true}).Outcome)
}
