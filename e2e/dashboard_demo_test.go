package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

func TestTheDemoFillsEveryScreenAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	scratch, printed := t.TempDir(), filepath.Join(t.TempDir(), "output")
	operators := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the demo called the operator's ClickHouse or sign-on provider: %s %s", r.Method, r.URL.Path)
	}))
	defer operators.Close()
	server := rig.New(t, "TMPDIR="+scratch, "SIGNPOST_CLICKHOUSE_URL="+operators.URL+"/signpost",
		"SIGNPOST_OIDC_ISSUER="+operators.URL, "SIGNPOST_OIDC_CLIENT_ID=signpost", "SIGNPOST_OIDC_REQUIRED=true")
	output, err := os.Create(printed)
	require.NoError(t, err)
	defer output.Close()
	demo := server.Command("demo")
	demo.Stdout, demo.Stderr = output, output
	require.NoError(t, demo.Start())
	t.Cleanup(func() { _ = demo.Process.Kill() }) // it has exited, unless the test failed
	signIn := printedURL(t, func() string {
		text, err := os.ReadFile(printed)
		require.NoError(t, err)
		return string(text)
	}, "/-/signin/")
	server.WaitReady()

	page := browser.Open(t, browser.Desktop)
	page.Go(signIn)
	page.Click("main button")
	assert.Contains(t, page.Text(".workspaces summary"), "Sample data")
	assert.Contains(t, page.Text(".links"), "Sample: spring sale")
	review(page, "demo-links")

	page.Click(".links .link-title a")
	assert.Contains(t, page.Text(".chat-card"), "The spring sale is on")
	assert.Contains(t, page.Text(".routes"), "shop://sale")
	review(page, "demo-editor")

	page.Go(server.URL + "/-/analytics")
	assert.Contains(t, page.Text("#by-country"), "Germany")
	assert.Contains(t, page.Text("#funnel"), "Installs")
	assert.Contains(t, page.Text("#by-source"), "EUR")
	assert.Contains(t, page.Text("#suspects"), "mail scanner")
	assert.True(t, page.Exists(`#by-params [title="product=linen-shirt"]`))
	assert.True(t, page.Exists(`#by-sharedBy [title="user-17"]`))
	waitForText(t, page, "#live", "just now")
	page.Eval(`document.querySelector(".point[tabindex='0']").focus()`, nil)
	today := page.Attr(".point:focus", "aria-label")
	page.Eval(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowLeft", bubbles: true}))`, nil)
	assert.NotEqual(t, today, page.Attr(".point:focus", "aria-label"))
	page.WaitFor(".point:focus .reading")
	review(page, "demo-analytics")

	page.Click(`#by-link a[href*="linkId=4"]`)
	assert.Contains(t, page.Text("#variants"), "newsletter/story")
	review(page, "demo-link-analytics")
	page.Go(server.URL + "/-/links/4/split")
	assert.Contains(t, page.Text("#variant-B"), "Winner")

	page.Go("about:blank") // or the live list would poll a server that has stopped
	require.NoError(t, demo.Process.Signal(syscall.SIGTERM))
	require.NoError(t, demo.Wait())
	for _, folder := range []string{scratch, server.DataDir} {
		left, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}
