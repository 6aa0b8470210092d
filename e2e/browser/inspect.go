package browser

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Screenshot writes the whole page to NAME.png in the folder that
// SIGNPOST_TEST_SCREENSHOTS names, if it names one.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	folder := os.Getenv("SIGNPOST_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	const png = 100 // any lower quality gives a JPEG
	image := run(p, "take a screenshot", chromedp.FullScreenshot(png))
	path := filepath.Join(folder, name+".png")
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(p.t, os.WriteFile(path, image, 0o644))
}

// Axe fails the test for each fault of accessibility that axe-core finds.
// SIGNPOST_TEST_AXE names its file, axe.min.js. With no rules named, all are checked.
func (p *Page) Axe(rules ...string) {
	p.t.Helper()
	path := os.Getenv("SIGNPOST_TEST_AXE")
	if path == "" {
		require.Empty(p.t, os.Getenv("CI"), "CI needs SIGNPOST_TEST_AXE")
		p.t.Log("accessibility is not checked: SIGNPOST_TEST_AXE is not set")
		return
	}
	source, err := os.ReadFile(path)
	require.NoError(p.t, err)
	var loaded bool
	if p.Eval(`"axe" in window`, &loaded); !loaded {
		p.Eval(string(source)+"\n;0", nil)
	}
	only := ""
	if len(rules) > 0 {
		only = "runOnly: " + quote(strings.Join(rules, " ")) + `.split(" "), `
	}

	// Preloading would fetch the style sheets again, which a strict CSP forbids.
	var violations []string
	p.Eval(`axe.run({`+only+`preload: false, resultTypes: ["violations"]}).then(result => result.violations.flatMap(
		rule => rule.nodes.map(node => rule.id + " at " + node.target + ": " + node.failureSummary)))`, &violations)
	for _, violation := range violations {
		p.t.Errorf("accessibility of %s: %s", p.URL(), violation)
	}
}
