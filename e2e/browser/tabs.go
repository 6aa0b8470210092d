package browser

import (
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// NewTab opens another tab of the same browser, which shares its cookies.
func (p *Page) NewTab(device Device) *Page {
	p.t.Helper()
	ctx, stop := chromedp.NewContext(p.ctx)
	p.t.Cleanup(stop)
	require.NoError(p.t, chromedp.Do(ctx), "open a tab")
	tab := &Page{t: p.t, ctx: ctx}
	tab.events = newRecorder(call(tab, page.GetFrameTree, cdp.Empty{}).FrameTree.Frame.ID)
	require.NoError(p.t, chromedp.Listen(ctx, tab.onEvent))
	p.t.Cleanup(tab.reportProblems)
	tab.PoseAs(device)
	return tab
}

// Front makes this the tab that is shown.
func (p *Page) Front() {
	p.t.Helper()
	call(p, page.BringToFront, cdp.Empty{})
}

// DoubleClick clicks twice, as a person does, without waiting for the page that the first click asks for.
func (p *Page) DoubleClick(selector string) {
	p.t.Helper()
	const betweenClicks = 120 * time.Millisecond
	x, y := p.centreOf(selector)
	run(p, "click "+selector, chromedp.MouseClickXY(x, y))
	time.Sleep(betweenClicks)
	run(p, "click again", chromedp.MouseClickXY(x, y))
	p.settle()
}
