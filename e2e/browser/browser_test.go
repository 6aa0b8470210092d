package browser_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/browser"
)

const head = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Kit</title>`

// serve answers / with the body, and /echo with the form that it was sent.
func serve(t *testing.T, body string) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'nonce-n'")
		fmt.Fprint(w, head, body)
	})
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		var upload []byte
		if file, _, err := r.FormFile("file"); err == nil {
			upload, _ = io.ReadAll(file)
		}
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprint(w, head, "<p>", html.EscapeString(r.Form.Encode()+" "+string(upload)))
	})
	mux.Handle("/away", http.RedirectHandler("https://store.example/app#top", http.StatusFound))
	mux.Handle("/app", http.RedirectHandler("shop://item/2", http.StatusFound))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestFillsInAFormWithoutScripts(t *testing.T) {
	url := serve(t, `<form method="post" action="/echo" enctype="multipart/form-data">
		<input name="text" value="old"><input name="cleared" value="old"><input name="day" type="date">
		<select name="pick"><option>a<option>b</select>`+strings.Repeat("<br>", 99)+`
		<input name="box" type="checkbox"><input name="file" type="file"><button>Send</button></form>
		<script nonce="n">document.body.id = "scripted"</script>`)
	upload := filepath.Join(t.TempDir(), "links.csv")
	require.NoError(t, os.WriteFile(upload, []byte("uploaded"), 0o600))
	page := browser.Open(t, browser.Phone)
	page.DisableScripts()

	page.Go(url)
	assert.False(t, page.Exists("#scripted"))
	page.Fill("[name=text]", "né")
	page.Fill("[name=cleared]", "")
	page.Fill("[name=day]", "2030-01-02")
	page.Select("select", "b")
	page.Check("[name=box]")
	page.Check("[name=box]")
	page.Upload("[name=file]", upload)
	assert.Equal(t, "né", page.Value("[name=text]"))
	assert.Equal(t, "old", page.Attr("[name=text]", "value"))
	page.Click("button")
	assert.Equal(t, url+"/echo", page.URL())
	assert.Equal(t, "box=on&cleared=&day=2030-01-02&pick=b&text=n%C3%A9 uploaded", page.Text("p"))

	page.Go(url)
	page.Fill("[name=text]", "typed")
	page.Press(browser.Tab)
	assert.Equal(t, "cleared", page.Attr(":focus", "name"))
	page.Press(browser.Enter)
	assert.Contains(t, page.Text("body"), "text=typed")
}

func TestPosesAsADevice(t *testing.T) {
	url := strings.Replace(serve(t, `<button>Ask</button><script nonce="n">
		document.querySelector("button").onclick = () => { if (confirm("Sure?")) document.body.id = "sure" }</script>`),
		"127.0.0.1", "go.example", 1)
	folder := t.TempDir()
	t.Setenv("SIGNPOST_TEST_SCREENSHOTS", folder)
	page := browser.Open(t, browser.IPad, "go.example")
	page.Dark()
	page.BeforeLoad(`window.early = document.body === null`)
	page.Go(url)
	page.Click("button")
	page.WaitFor("#sure")
	page.Screenshot("ipad")
	page.Hide()

	var facts []string
	page.Eval(`[navigator.userAgent, navigator.maxTouchPoints, innerWidth, early, document.visibilityState,
		matchMedia("(prefers-color-scheme: dark)").matches].map(String)`, &facts)
	assert.Equal(t, []string{browser.MacSafari.UserAgent, "5", "820", "true", "hidden", "true"}, facts)
	assert.FileExists(t, filepath.Join(folder, "ipad.png"))
}

func TestFollowsAHandOff(t *testing.T) {
	url := serve(t, `<a href="/away">Store</a><script nonce="n">
		const timer = setTimeout(() => location.replace("/away"), 300);
		document.addEventListener("visibilitychange", () => clearTimeout(timer));
		location.href = "shop://item/1"</script>`)
	page := browser.Open(t, browser.Phone)

	page.Go(url)
	page.WaitURL("https://store.example/")
	assert.Equal(t, []string{url + "/", "shop://item/1", url + "/away", "https://store.example/app#top"}, page.Navigations()[:4])

	page.HideWhenAppOpens()
	page.Go(url)
	page.Eval(`new Promise(done => setTimeout(done, 400))`, nil) // due after the page's own timer
	assert.Equal(t, url+"/", page.URL())

	page.Go(url + "/app")
	assert.Equal(t, "shop://item/2", page.WaitNavigation("shop://item/2"))
}

// No scheme is tried first, since Chromium may then hold a dialog of its own over the page, which takes the click.
func TestAClickFollowsARedirect(t *testing.T) {
	page := browser.Open(t, browser.Phone)
	page.Go(serve(t, `<a href="/away">Store</a>`))
	page.Click("a")
	page.WaitURL("https://store.example/")
	assert.Equal(t, "https://store.example/app#top", page.URL())
}

// spy collects the errors that would fail a test.
type spy struct {
	testing.TB
	errors []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.errors = append(s.errors, fmt.Sprintf(format, args...))
}

func TestFailsOnErrorsInThePage(t *testing.T) {
	url := serve(t, `<script>unsigned()</script>
		<script nonce="n">console.error("logged"); console.error("expected"); throw new Error("thrown")</script>`)
	var seen spy
	t.Run("visit", func(t *testing.T) {
		seen.TB = t
		page := browser.Open(&seen, browser.Desktop)
		page.Tolerate("expected")
		page.Go(url)
	})
	if seen.Skipped() {
		t.Skip("chromium is not on PATH")
	}
	require.Len(t, seen.errors, 3)
	for _, want := range []string{"Content Security Policy", "logged", "thrown"} {
		assert.Contains(t, strings.Join(seen.errors, "\n"), want)
	}
}

func TestAxeFindsAFieldWithNoLabel(t *testing.T) {
	if os.Getenv("SIGNPOST_TEST_AXE") == "" && os.Getenv("CI") == "" {
		t.Skip("SIGNPOST_TEST_AXE is not set")
	}
	seen := spy{TB: t}
	page := browser.Open(&seen, browser.Desktop)
	page.Go(serve(t, `<main><h1>Form</h1><input id="bare"></main>`))
	page.Axe()
	require.Len(t, seen.errors, 1)
	assert.Contains(t, seen.errors[0], "label at #bare")
}
