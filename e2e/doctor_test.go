package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

func TestTheDoctorFindsWhatAProxyDoesToAssociationFiles(t *testing.T) {
	t.Parallel()
	server := rig.New(t, "SIGNPOST_SMTP_URL="+mailtest.Start(t).URL())
	behind, err := url.Parse(server.URL)
	require.NoError(t, err)
	var meddler atomic.Pointer[http.HandlerFunc]
	passOn := httputil.NewSingleHostReverseProxy(behind)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle := meddler.Load(); meddle != nil && r.URL.Path == domains.AppleAssociationPath {
			(*meddle)(w, r)
		} else {
			passOn.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	server.Settings = append(server.Settings, "SIGNPOST_BASE_URL="+proxy.URL)
	operator := server.Start().Member("ada@example.com")

	healthy := server.MustRun("doctor")
	for _, subject := range []string{"Database", "Mail", proxy.URL} {
		assert.Contains(t, healthy, "ok       "+subject)
	}

	operator.RegisterShop()
	findings := operator.DomainPath("127.0.0.1") + "/findings"
	onAppleFile := func() doctor.Finding {
		return rig.Decode[rig.Page[doctor.Finding]](operator.Get(findings).Expect(http.StatusOK)).Items[1]
	}
	assert.Equal(t, doctor.OK, onAppleFile().Level)
	answer := func(status int, contentType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for message, meddle := range map[string]http.HandlerFunc{
		"redirects to /www":  http.RedirectHandler("/www", http.StatusMovedPermanently).ServeHTTP,
		"status 403":         answer(http.StatusForbidden, "text/html", "Are you human?"),
		"not application/":   answer(http.StatusOK, "application/octet-stream", "{}"),
		"larger than 128 KB": answer(http.StatusOK, "application/json", strings.Repeat(" ", 200<<10)),
		"not the file":       answer(http.StatusOK, "application/json", `{"applinks": {"details": []}}`),
	} {
		meddler.Store(&meddle)
		finding := onAppleFile()
		assert.Equal(t, doctor.Problem, finding.Level)
		assert.Contains(t, finding.Message, message)
		assert.Contains(t, finding.Remedy, "/.well-known/")
	}
	stranger := server.Member("bob@example.com")
	stranger.Get(findings).Expect(http.StatusForbidden)
	stranger.Get("/api/v1/findings").Expect(http.StatusForbidden)

	server.Settings = append(server.Settings, "SIGNPOST_SMTP_URL=smtp://"+rig.FreeAddress(t))
	printed, _, err := server.Run("doctor")
	assert.Error(t, err)
	for _, line := range []string{
		"problem  Mail", "problem  " + proxy.URL + domains.AppleAssociationPath, "ok       " + proxy.URL + domains.AssetLinksPath,
		"only over HTTPS", "no second host",
	} {
		assert.Contains(t, printed, line)
	}

	server.Settings = append(server.Settings, "SIGNPOST_DATABASE_URL=postgres://signpost:hidden@"+rig.FreeAddress(t)+"/signpost")
	printed, _, err = server.Run("doctor")
	assert.Error(t, err)
	assert.Contains(t, printed, "problem  Database")
	assert.NotContains(t, printed, "hidden")
}
