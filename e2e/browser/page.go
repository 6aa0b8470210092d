package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Go loads a URL. It may end at an app's scheme, an error status or a host that
// does not resolve: URL and Navigations tell where it led.
func (p *Page) Go(url string) {
	p.t.Helper()
	result := call(p, page.Navigate, page.NavigateParams{URL: url})
	require.Contains(p.t, []string{"", "net::ERR_ABORTED", "net::ERR_NAME_NOT_RESOLVED", "net::ERR_HTTP_RESPONSE_CODE_FAILURE"},
		result.ErrorText, "go to %s", url)
	p.settle()
}

// settle waits for the load, if any, that the last step started.
func (p *Page) settle() {
	p.t.Helper()
	p.catchUp()
	p.until("the page to load", func() error {
		if p.events.isLoading() {
			return errors.New("still loading")
		}
		return nil
	})
}

// URL is what the address bar shows, even if nothing could be loaded from there.
func (p *Page) URL() string {
	p.t.Helper()
	return p.waitURL("")
}

// WaitURL waits until the address bar starts with prefix, and that page has loaded.
func (p *Page) WaitURL(prefix string) {
	p.t.Helper()
	p.waitURL(prefix)
	p.settle()
}

func (p *Page) waitURL(prefix string) (url string) {
	p.t.Helper()
	p.until("the address "+prefix, func() error {
		history, err := try(p, chromedp.NavigationEntries())
		if err != nil {
			return err
		}
		if url = history.Entries[history.CurrentIndex].URL; !strings.HasPrefix(url, prefix) {
			return fmt.Errorf("at %s", url)
		}
		return nil
	})
	return url
}

// Navigations lists every URL that the tab has tried, with redirects and apps' schemes.
func (p *Page) Navigations() []string {
	p.catchUp()
	return p.events.tried()
}

// WaitNavigation returns the first of Navigations that starts with prefix, once there is one.
func (p *Page) WaitNavigation(prefix string) (url string) {
	p.t.Helper()
	p.until("a navigation to "+prefix, func() error {
		tried := p.events.tried()
		i := slices.IndexFunc(tried, func(url string) bool { return strings.HasPrefix(url, prefix) })
		if i < 0 {
			return fmt.Errorf("tried %q", tried)
		}
		url = tried[i]
		return nil
	})
	return url
}

// Eval runs a script, awaits its result, and decodes that as JSON unless out is nil.
func (p *Page) Eval(script string, out any) {
	p.t.Helper()
	if out == nil {
		run(p, "evaluate a script", chromedp.Evaluate[chromedp.Void](script, chromedp.EvalAwaitPromise))
		return
	}
	result := run(p, script, chromedp.Evaluate[[]byte](script, chromedp.EvalAwaitPromise))
	require.NoError(p.t, json.Unmarshal(result, out), script)
}

// BeforeLoad runs a script in every later document, ahead of the document's own.
func (p *Page) BeforeLoad(script string) {
	p.t.Helper()
	call(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
}

// DisableScripts stops the pages' own scripts. Every step but Axe still works.
func (p *Page) DisableScripts() {
	p.t.Helper()
	call(p, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
}

// Dark makes the browser prefer a dark colour scheme.
func (p *Page) Dark() {
	p.t.Helper()
	p.prefer("dark")
}

// Light undoes Dark.
func (p *Page) Light() {
	p.t.Helper()
	p.prefer("light")
}

func (p *Page) prefer(scheme string) {
	p.t.Helper()
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	// A colour that is still fading is neither scheme's.
	p.Eval(`document.getAnimations().filter(a => a instanceof CSSTransition).forEach(a => a.finish())`, nil)
}

const hide = `() => {
	Object.defineProperties(document, {
		hidden: {value: true},
		visibilityState: {value: "hidden"},
		hasFocus: {value: () => false},
	});
	window.dispatchEvent(new Event("blur"));
	document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
}`

// Hide shows the page's scripts what they see when an app opens over the browser.
func (p *Page) Hide() {
	p.t.Helper()
	p.Eval("("+hide+")()", nil)
}

// HideWhenAppOpens acts as if every app were installed: a later document is
// hidden as soon as it tries an app's scheme. Unlike Hide, it cannot lose a race
// with the page's timers on a slow machine.
func (p *Page) HideWhenAppOpens() {
	p.t.Helper()
	p.BeforeLoad(`navigation.addEventListener("navigate", event => {
		if (!/^https?:/.test(event.destination.url)) queueMicrotask(` + hide + `);
	})`)
}

// Tolerate keeps console errors that contain text from failing the test.
func (p *Page) Tolerate(text string) { p.events.tolerate(text) }
