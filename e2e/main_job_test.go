package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

// TestTheMainJob is also what CI runs against the installed package, and against the result of go install.
func TestTheMainJob(t *testing.T) {
	t.Parallel()
	const (
		appStore  = "https://apps.apple.example/app/id123456789"
		playStore = "https://play.google.example/store/apps/details?id=example.shop"
		wide      = "https://shop.example/sale?wide=1"
	)
	server, receiver := rig.Start(t), rig.NewReceiver(t)

	operator := browser.Open(t, browser.Desktop)
	operator.Go(printedURL(t, server.Log, "/-/setup/"))
	operator.Fill(named("email"), "ann@shop.example")
	operator.Press(browser.Enter)
	operator.Go(server.URL)
	openSections(operator)
	for field, text := range map[string]string{
		"url": "https://shop.example/sale", "desktopUrl": wide, "preview.title": "Spring sale", "webhookUrl": receiver.URL,
		"ios.deepLink": "shop://sale", "ios.fallbackUrl": appStore, "android.fallbackUrl": playStore,
	} {
		operator.Fill(named(field), text)
	}
	operator.Press(browser.Enter)
	shortURL, secret := operator.Text("#short-url"), operator.Text(".secret code")

	var agents []string
	for device, tries := range map[browser.Device][]string{
		browser.Phone:         {"shop://sale", appStore},
		browser.AndroidChrome: {playStore},
		browser.Desktop:       {wide},
	} {
		visitor := browser.Open(t, device)
		visitor.Go(shortURL)
		for _, destination := range tries {
			assert.Equal(t, destination, visitor.WaitNavigation(destination))
		}
		agents = append(agents, device.UserAgent)
	}
	assert.Contains(t, server.Visitor(rig.Slackbot).Get(shortURL).Expect(http.StatusOK).Body, `property="og:title" content="Spring sale"`)
	agents = append(agents, rig.Slackbot)

	var reported []string
	for _, visit := range receiver.WaitVisits(secret, len(agents)) {
		assert.Equal(t, shortURL, visit.ShortURL)
		assert.Equal(t, visit.UserAgent == rig.Slackbot, visit.Bot)
		reported = append(reported, visit.UserAgent)
	}
	assert.ElementsMatch(t, agents, reported)
}
