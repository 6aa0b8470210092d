// Package provider runs OpenID Connect providers on loopback: a certified one, and one that says whatever a test wants.
package provider

import (
	"crypto/rand"
	"crypto/rsa"
	_ "embed"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
)

//go:embed real.mjs
var realScript []byte

// Settings make a server use either provider.
func Settings(issuer string) []string {
	return []string{"SIGNPOST_OIDC_ISSUER=" + issuer, "SIGNPOST_OIDC_CLIENT_ID=signpost", "SIGNPOST_OIDC_CLIENT_SECRET=secret"}
}

// RealFolder returns where npm's oidc-provider is installed, or skips the test.
func RealFolder(t testing.TB) string {
	t.Helper()
	folder := os.Getenv("SIGNPOST_TEST_OIDC_PROVIDER")
	if folder == "" {
		require.Empty(t, os.Getenv("CI"), "CI needs SIGNPOST_TEST_OIDC_PROVIDER")
		t.Skip("SIGNPOST_TEST_OIDC_PROVIDER does not name the folder of npm's oidc-provider")
	}
	return folder
}

// StartReal runs oidc-provider as the issuer for a server, until stop is called or the test ends.
func StartReal(t testing.TB, issuer string, server *rig.Server) (stop func()) {
	t.Helper()
	script := filepath.Join(t.TempDir(), "real.mjs")
	require.NoError(t, os.WriteFile(script, realScript, 0o600))
	node := exec.Command("node", script, RealFolder(t), issuer, server.URL+"/-/sso/callback")
	node.Stdout, node.Stderr = t.Output(), t.Output()
	require.NoError(t, node.Start())
	stop = sync.OnceFunc(func() {
		assert.NoError(t, node.Process.Kill())
		_ = node.Wait() // it reports the signal
	})
	t.Cleanup(stop)
	rig.Eventually(t, "the provider answers", func() bool {
		_, err := oidc.NewProvider(t.Context(), issuer)
		return err == nil
	})
	return stop
}

// Claims are those of an ID token, or of the UserInfo endpoint.
type Claims = jwt.MapClaims

// Scripted signs in whoever comes, with the claims that it was last given. It takes any code any number of times.
type Scripted struct {
	Issuer string
	t      testing.TB
	key    *rsa.PrivateKey

	mutex             sync.Mutex
	inToken, userInfo Claims
}

// StartScripted returns a provider that stops when the test ends.
func StartScripted(t testing.TB) *Scripted {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	p := &Scripted{Issuer: server.URL, t: t, key: key}
	routes.Handle("/keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "1", Algorithm: oidc.RS256}}})
	routes.HandleFunc("/authorize", p.authorize)
	p.answer(routes, "/token", p.token)
	p.answer(routes, "/userinfo", func(*http.Request) Claims { return p.userInfo })
	p.answer(routes, "/.well-known/openid-configuration", func(*http.Request) Claims {
		return Claims{
			"issuer": p.Issuer, "authorization_endpoint": p.Issuer + "/authorize", "token_endpoint": p.Issuer + "/token",
			"userinfo_endpoint": p.Issuer + "/userinfo", "jwks_uri": p.Issuer + "/keys",
		}
	})
	return p
}

// Say sets the claims of the next sign-in. Those in the token replace the valid ones that it would have.
func (p *Scripted) Say(inToken, userInfo Claims) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.inToken, p.userInfo = inToken, Claims{"sub": inToken["sub"]}
	maps.Copy(p.userInfo, userInfo)
}

func (p *Scripted) answer(routes *http.ServeMux, path string, body func(*http.Request) Claims) {
	routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(p.t, json.NewEncoder(w).Encode(body(r)))
	})
}

// authorize hands out the nonce as the code, and so has nothing to remember.
func (p *Scripted) authorize(w http.ResponseWriter, r *http.Request) {
	back := url.Values{"state": {r.FormValue("state")}, "code": {r.FormValue("nonce")}}
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (p *Scripted) token(r *http.Request) Claims {
	claims := Claims{"iss": p.Issuer, "aud": "signpost", "nonce": r.FormValue("code"), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, p.inToken)
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(p.key)
	assert.NoError(p.t, err)
	return Claims{"access_token": "access", "token_type": "Bearer", "id_token": signed}
}
