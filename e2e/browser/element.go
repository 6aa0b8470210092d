package browser

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

// Key is a key for Press.
type Key string

// The keys that work a form.
const (
	Enter  Key = kb.Enter
	Tab    Key = kb.Tab
	Escape Key = kb.Escape
)

const mustShow = `if (!element.checkVisibility({visibilityProperty: true})) throw "not visible";`

// with runs the body of a function on the first element that a CSS selector
// matches, again and again until there is one and the body does not throw.
func with[T any](p *Page, selector, body string) (result T) {
	p.t.Helper()
	script := fmt.Sprintf(`(element => { if (!element) throw "no such element"; %s })(%s)`, body, query(selector))
	p.until(selector, func() (err error) {
		result, err = try(p, chromedp.Evaluate[T](script))
		return err
	})
	return result
}

func query(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

func quote(text string) string {
	literal, _ := json.Marshal(text) // a string always encodes
	return string(literal)
}

// Exists says, without waiting, whether anything matches.
func (p *Page) Exists(selector string) (found bool) {
	p.t.Helper()
	p.Eval(query(selector)+" !== null", &found)
	return found
}

// WaitFor waits until an element is visible.
func (p *Page) WaitFor(selector string) {
	p.t.Helper()
	with[chromedp.Void](p, selector, mustShow)
}

// Text is an element's text as it is rendered.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return with[string](p, selector, `return (element.innerText ?? element.textContent).trim()`)
}

// Attr is an element's attribute, or empty if it has none.
func (p *Page) Attr(selector, name string) string {
	p.t.Helper()
	return with[string](p, selector, `return element.getAttribute(`+quote(name)+`) ?? ""`)
}

// Value is what a field holds.
func (p *Page) Value(selector string) string {
	p.t.Helper()
	return with[string](p, selector, `return element.value`)
}

// Fill types over what a visible field holds. A date or time, which has no
// plain text to type over, is set in the form that the field submits.
func (p *Page) Fill(selector, text string) {
	p.t.Helper()
	takesTyping := with[bool](p, selector, mustShow+`
		if (element.disabled || element.readOnly) throw "not editable";
		element.focus();
		element.select();
		return !/^(date|time|month|week|color|range)/.test(element.type)`)
	if takesTyping {
		call(p, input.InsertText, input.InsertTextParams{Text: text})
	} else {
		p.setValue(selector, text)
	}
}

// Select chooses the option with a value.
func (p *Page) Select(selector, value string) {
	p.t.Helper()
	p.setValue(selector, value)
	p.settle()
}

func (p *Page) setValue(selector, value string) {
	p.t.Helper()
	with[chromedp.Void](p, selector, mustShow+`
		const value = `+quote(value)+`;
		element.value = value;
		if (element.value !== value) throw "does not take " + value;
		for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, {bubbles: true}))`)
}

// Check ticks a box or a radio button, unless it is ticked.
func (p *Page) Check(selector string) {
	p.t.Helper()
	if !with[bool](p, selector, `return element.checked`) {
		p.Click(selector)
	}
}

// Click clicks an element once nothing covers it, accepts any dialog, and waits
// for the page that the click loads.
func (p *Page) Click(selector string) {
	p.t.Helper()
	run(p, "click "+selector, chromedp.MouseClickXY(p.centreOf(selector)))
	p.settle()
}

// centreOf scrolls to an element, and returns where to click it once nothing covers it.
func (p *Page) centreOf(selector string) (x, y float64) {
	p.t.Helper()
	point := with[[2]float64](p, selector, mustShow+`
		element.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
		const box = element.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		const top = document.elementFromPoint(x, y);
		if (!element.contains(top) && top?.closest("label")?.control !== element) throw "covered by " + top?.tagName;
		return [x - visualViewport.offsetLeft, y - visualViewport.offsetTop]`)
	return point[0], point[1]
}

// Press presses a key where the focus is, and waits for the page that this loads.
func (p *Page) Press(key Key) {
	p.t.Helper()
	run(p, "press a key", chromedp.KeyEvent(string(key)))
	p.settle()
}

// Upload chooses a file for a file field.
func (p *Page) Upload(selector, path string) {
	p.t.Helper()
	path, err := filepath.Abs(path)
	require.NoError(p.t, err)
	require.FileExists(p.t, path)
	field := with[*runtime.RemoteObject](p, selector, `return element`)
	call(p, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, ObjectID: field.ObjectID})
	p.settle()
}
