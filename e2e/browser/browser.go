// Package browser drives headless Chromium from tests. A step that goes wrong
// fails the test, and so does any error in the page's console.
package browser

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

const (
	timeout      = 4 * time.Minute // for one step, on an overloaded machine
	pollInterval = 25 * time.Millisecond
)

// Page is the one tab of a browser with a new profile.
type Page struct {
	t      testing.TB
	ctx    context.Context
	events *recorder
}

// Need returns Chromium's path, or skips the test.
func Need(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests in Chromium")
	}
	program, err := exec.LookPath("chromium")
	if err != nil {
		require.Empty(t, os.Getenv("CI"), "CI needs chromium on PATH")
		t.Skip("chromium is not on PATH")
	}
	return program
}

// Open starts a browser that lasts as long as the test. It reaches loopback
// only: the given host names resolve to 127.0.0.1, and all others to nothing.
func Open(t testing.TB, device Device, loopbackHosts ...string) *Page {
	t.Helper()
	program := Need(t)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options(program, loopbackHosts)...)
	t.Cleanup(stopAllocator)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)

	// The browser lives as long as the context that starts it, so that has no deadline.
	watchdog := time.AfterFunc(timeout, stopAllocator)
	err := chromedp.Do(ctx)
	watchdog.Stop()
	require.NoError(t, err, "start chromium")

	p := &Page{t: t, ctx: ctx}
	p.events = newRecorder(call(p, page.GetFrameTree, cdp.Empty{}).FrameTree.Frame.ID)
	require.NoError(t, chromedp.Listen(ctx, p.onEvent))
	t.Cleanup(p.reportProblems)
	p.PoseAs(device)
	return p
}

func options(program string, loopbackHosts []string) []chromedp.ExecAllocatorOption {
	var rules []string
	for _, host := range loopbackHosts {
		rules = append(rules, "MAP "+host+" 127.0.0.1")
	}
	rules = append(rules, "MAP * ~NOTFOUND", "EXCLUDE localhost", "EXCLUDE 127.0.0.1", "EXCLUDE ::1")
	return append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(timeout),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", strings.Join(rules, ", ")),
	)
}

// PoseAs makes the browser another device from the next page on.
func (p *Page) PoseAs(d Device) {
	p.t.Helper()
	call(p, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: d.UserAgent, Platform: d.Platform})
	call(p, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: d.Width, Height: d.Height, DeviceScaleFactor: 1, Mobile: d.Mobile,
	})
	call(p, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{
		Enabled: d.TouchPoints > 0, MaxTouchPoints: d.TouchPoints,
	})
	call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
}

func (p *Page) onEvent(event any) {
	p.events.record(event)
	if _, opened := event.(*page.EventJavascriptDialogOpening); opened {
		// A listener may send no command itself. Should this fail, the step that opened the dialog times out.
		go func() {
			_, _ = chromedp.Call(p.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}()
	}
}

func (p *Page) reportProblems() {
	p.catchUp()
	for _, problem := range p.events.problems() {
		p.t.Errorf("browser console: %s", problem)
	}
}

// catchUp returns once the events that the page has sent so far are recorded.
// It fails only when the document has just been replaced, which does as well.
func (p *Page) catchUp() {
	_, _ = try(p, chromedp.Evaluate[chromedp.Void]("0"))
}

func try[T any](p *Page, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(p.ctx, timeout)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func run[T any](p *Page, step string, action chromedp.Action[T]) T {
	p.t.Helper()
	result, err := try(p, action)
	require.NoError(p.t, err, step)
	return result
}

func call[P, R any](p *Page, command cdp.Command[P, R], params P) R {
	p.t.Helper()
	return run(p, command.Method, func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, params)
	})
}

// until repeats attempt until it succeeds. Any error may be a passing one while
// one document replaces another.
func (p *Page) until(goal string, attempt func() error) {
	p.t.Helper()
	deadline := time.Now().Add(timeout)
	for err := attempt(); err != nil; err = attempt() {
		if time.Now().After(deadline) || p.ctx.Err() != nil {
			text, _ := try(p, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText.slice(0, 2000)`))
			p.t.Fatalf("gave up waiting for %s: %v\non %s", goal, err, text)
		}
		time.Sleep(pollInterval)
	}
}
