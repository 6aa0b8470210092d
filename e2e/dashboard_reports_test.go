package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

func TestAFilterTakesAValueAsTheReportShowsIt(t *testing.T) {
	t.Parallel()
	server, page := rig.Start(t, "SIGNPOST_COUNTRY_HEADER=CF-IPCountry"), browser.Open(t, browser.Phone)
	page.Go(printedURL(t, server.Log, "/-/setup/"))
	page.Fill(named("email"), "owner@example.com")
	page.Press(browser.Enter)
	member := server.Member("owner@example.com")
	member.CreateLink(rig.JSON{"key": "docs/{path...}", "url": "https://shop.example/{path}"})
	server.Visitor(rig.Windows).With("CF-IPCountry", "DE").Get("/docs/a/b?utm_source=newsletter").Expect(http.StatusFound)
	member.WaitVisits(1)

	for _, filter := range []struct{ dimension, typed, parameter string }{
		{"country", "germany", "country=DE"}, {"country", "United Kingdom", "country=GB"}, {"platform", "iOS", "platform=ios"},
		{"source", "Newsletter", "source=newsletter"}, {"medium", "No medium", "medium=%28none%29"},
		{"params", "path=a/b", "params=path%3Da%252Fb"}, {"term", "Unseen", "term=Unseen"},
	} {
		page.Go(server.URL + "/-/analytics")
		page.Click("#add-filter summary")
		page.Select("#add-filter [name=dimension]", filter.dimension)
		page.Fill("#add-filter [name=value]", filter.typed)
		page.Click("#add-filter button")
		assert.Contains(t, page.URL(), filter.parameter)
	}

	page.Go(server.URL + "/-/analytics")
	page.Click("#add-filter summary")
	page.Select("#add-filter [name=dimension]", "country")
	rig.Eventually(t, "Germany is suggested", func() bool { return page.Exists(`#filter-values [value="Germany"]`) })

	assert.True(t, page.Exists(`#by-link [title$="/docs/{path...}"]`))
	page.Go(server.URL + "/-/analytics?suspect=false")
	assert.Contains(t, page.Text(".chip"), "Only: Looks like a person")

	t.Run("every menu opens within a phone's screen", func(t *testing.T) {
		for _, path := range []string{"/-/links", "/-/analytics"} {
			page.Go(server.URL + path)
			var cutOff []string
			page.Eval(`[...document.querySelectorAll(".menu")].filter(menu => {
				menu.open = true;
				const box = menu.querySelector(".menu-items").getBoundingClientRect();
				menu.open = false;
				return box.left < 0 || box.right > document.documentElement.clientWidth;
			}).map(menu => menu.querySelector("summary").textContent)`, &cutOff)
			assert.Empty(t, cutOff, path)
		}
	})
}
