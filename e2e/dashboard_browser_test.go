package e2e

import (
	"errors"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

// hostileText would add an element to any page that failed to escape it.
const hostileText = `"'></textarea><b id=injected>{{.}}`

// review checks what every screen must get right, in light and in dark.
func review(page *browser.Page, name string) {
	page.Eval(`if (document.getElementById("injected")) throw "typed markup became an element";
		if (document.documentElement.scrollWidth > document.documentElement.clientWidth) throw "the page scrolls sideways"`, nil)
	page.Axe()
	page.Screenshot(name)
	page.Dark()
	page.Axe("color-contrast", "link-in-text-block")
	page.Screenshot(name + "-dark")
	page.Light()
}

func waitForText(t *testing.T, page *browser.Page, selector, text string) {
	t.Helper()
	rig.Eventually(t, selector+" shows "+text, func() bool { return strings.Contains(page.Text(selector), text) })
}

func named(field string) string {
	return `[name="` + field + `"]`
}

func openSections(page *browser.Page) {
	page.Eval(`document.querySelectorAll("main details:not(.menu)").forEach(section => section.open = true)`, nil)
}

func TestAMemberMakesEditsAndFollowsALinkInABrowser(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	page := browser.Open(t, browser.Desktop)
	page.Go(printedURL(t, server.Log, "/-/setup/"))
	review(page, "setup")
	page.Fill(named("email"), "ann@shop.example")
	page.Press(browser.Enter)
	review(page, "new-link")
	member := server.Member("ann@shop.example")
	member.Post("/api/v1/utm-templates", rig.JSON{"name": hostileText, "utm": rig.JSON{"source": hostileText, "medium": "email"}}).Expect(http.StatusCreated)

	page.Go(server.URL + "/-/analytics")
	page.Click("#share summary")
	assert.Contains(t, page.Text("#share form"), "top links")
	review(page, "analytics-empty")
	page.Go(server.URL + "/-/links")
	review(page, "links-empty")

	page.Go(server.URL)
	fillEveryField(t, page, rig.NewReceiver(t).URL)
	review(page, "new-link-full")
	page.Fill(named("ios.deepLink"), "javascript:"+hostileText)
	page.Press(browser.Enter)
	assert.Equal(t, "javascript:"+hostileText, page.Value("[aria-invalid]:focus"))
	review(page, "new-link-refused")
	page.Fill(named("ios.deepLink"), "shop://sale")
	page.Press(browser.Enter)

	made := member.Link(1)
	assertEveryField(t, made)
	assert.Equal(t, made.ShortURL, page.Text("#short-url"))
	assert.Equal(t, member.EndpointAt(made.WebhookURL).Secret, page.Text(".secret code"))
	page.Eval(`addEventListener("copy", event => window.copied = event.clipboardData.getData("text/plain"))`, nil)
	page.Click(".short-url button")
	var copied string
	page.Eval(`window.copied`, &copied)
	assert.Equal(t, made.ShortURL, copied)
	review(page, "link-made")

	editAndUndo(t, page, member, made)
	page.Click(`.tabs a[href^="/-/tester"]`)
	assert.Contains(t, page.Text(".outcomes"), "shop://sale")
	review(page, "tester")

	page.Click(`.tabs a[href^="/-/analytics"]`)
	server.Visitor(rig.Windows).With("Referer", "https://blog.example/"+hostileText).Get(made.ShortURL).Location()
	waitForText(t, page, "#live", "blog.example")
	page.Click("#share summary")
	assert.NotContains(t, page.Text("#share form"), "top links")
	page.Click("#share button")
	assert.Equal(t, "1", page.Text(".total"))
	review(page, "analytics-shared")

	shared := page.Text(".shared code")
	page.Go(shared)
	assert.Equal(t, "1", page.Text(".total"))
	review(page, "shared-report")
	client := server.Visitor(rig.Windows)
	assert.Contains(t, client.Get(shared+"/csv?by=referrer").Expect(http.StatusOK).Body, "blog.example")
	page.Go(server.URL + "/-/analytics/shares")
	assert.Contains(t, page.Text(".rows a"), "/spring")
	review(page, "shares")
	page.Click(".rows .button.danger")
	page.Click(":popover-open .primary")
	client.Get(shared).Expect(http.StatusNotFound)

	page.Go(server.URL + "/-/links/1")
	page.Click(`a[href^="/?copy"]`)
	page.Click("#section-key summary")
	page.Click("[data-tag][aria-pressed=true]")
	page.Click(".submit-bar button")
	made.Tags = nil
	assert.Equal(t, made.Spec, member.Link(2).Spec, "the copy differs only in its tags")
}

func fillEveryField(t *testing.T, page *browser.Page, webhookURL string) {
	openSections(page)
	page.Click("[data-utm]")
	page.Click("#section-rules [data-add-row]")
	page.Check(named("rules[1].platforms") + `[value=android]`)
	for _, field := range []string{
		"title", "tags", "preview.title", "preview.description", "preview.headHtml", "utm.campaign", "utm.term", "utm.content",
		"rules[1].query.name", "rules[1].query.value",
	} {
		page.Fill(named(field), hostileText)
	}
	for _, field := range []string{"url", "desktopUrl", "endedUrl", "ios.fallbackUrl", "android.fallbackUrl", "rules[1].url", "split[0].url", "split[1].url"} {
		page.Fill(named(field), "https://shop.example/"+field[:3]+"?q="+hostileText)
	}
	for field, text := range map[string]string{
		"key": "spring", "ios.deepLink": "shop://sale", "android.deepLink": "shop://sale", "android.package": "example.shop",
		"data": "note=" + hostileText, "split[0].weight": "70", "split[1].weight": "30", "expiresAt": "2099-01-31T09:00", "webhookUrl": webhookURL,
	} {
		page.Fill(named(field), text)
	}

	picture, err := os.Create(filepath.Join(t.TempDir(), "picture.png"))
	require.NoError(t, err)
	require.NoError(t, errors.Join(png.Encode(picture, image.NewGray(image.Rect(0, 0, 120, 63))), picture.Close()))
	page.Upload("[data-upload]", picture.Name())
	page.WaitFor(".chat-card img")
	waitForText(t, page, "#draft", "shop://sale")
	assert.Contains(t, page.Text(".chat-card"), hostileText)
	page.WaitFor("#draft .qr img")
}

func assertEveryField(t *testing.T, made link.Link) {
	assert.Equal(t, []string{hostileText}, made.Tags)
	assert.Equal(t, hostileText, made.Preview.Description)
	assert.NotEmpty(t, made.Preview.Image)
	assert.Equal(t, link.UTM{Source: hostileText, Medium: "email", Campaign: hostileText, Term: hostileText, Content: hostileText}, made.UTM)
	assert.Equal(t, link.Data{"note": hostileText}, made.Data)
	assert.Equal(t, 2099, made.ExpiresAt.Year())
	require.Len(t, made.Rules, 1, "the empty rule is dropped")
	assert.Equal(t, link.Parameter{Name: hostileText, Value: hostileText}, made.Rules[0].Query)
	require.Len(t, made.Split, 2)
	assert.Equal(t, 30, made.Split[1].Weight)
}

func editAndUndo(t *testing.T, page *browser.Page, member *rig.Client, made link.Link) {
	page.Click(`.result a[href="/-/links/1"]`)
	openSections(page)
	page.Fill(named("color"), "#1d5bd8")
	rig.Eventually(t, "the QR code has the colour", func() bool { return strings.Contains(page.Attr("#qr img", "src"), "1d5bd8") })
	page.Fill(named("ios.deepLink"), "shop://autumn")
	waitForText(t, page, "#draft", "shop://autumn")
	page.Click("#section-rules [data-remove-row]")
	review(page, "editor")
	page.Click(".submit-bar button")
	assert.Empty(t, member.Link(made.ID).Rules)

	page.Click(`.tabs a[href$=history]`)
	assert.Equal(t, "iOS deep link", page.Text(".history dt"))
	assert.Equal(t, "shop://autumn", page.Text("ins"))
	assert.Contains(t, page.Text(".history dd:last-child del"), "Android, ?"+hostileText)
	review(page, "history")
	page.Click(".history button")
	assert.Equal(t, made.Spec, member.Link(made.ID).Spec)
}

func TestAStrangerAndTheirListOnAPhone(t *testing.T) {
	t.Parallel()
	inbox := mailtest.Start(t)
	server := rig.Start(t, "SIGNPOST_SIGNUP=open", "SIGNPOST_SMTP_URL="+inbox.URL())
	page := browser.Open(t, browser.Phone)
	page.Go(server.URL)
	review(page, "phone-stranger")
	page.Fill(named("url"), "shop.example/sale?q="+hostileText)
	page.Fill(named("email"), "bo@shop.example")
	page.Press(browser.Enter)
	review(page, "phone-mailed")
	page.Go(urlInMail(t, inbox, "bo@shop.example"))
	review(page, "phone-confirm")
	page.Click("main button")
	review(page, "phone-made")

	page.Go(server.URL + "/-/links")
	page.Eval(`{
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", "https://shop.example/second");
		document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
	}`, nil)
	page.Press(browser.Enter)
	member := server.Member("bo@shop.example")
	second := member.Link(2)
	assert.Equal(t, second.ShortURL, page.Attr("#made button:focus", "data-copy"))

	page.Click(".star")
	page.WaitFor(".star[aria-pressed=true]")
	assert.True(t, member.Link(2).Starred)
	page.Check("[data-select-all]")
	page.Fill(named("tags"), hostileText)
	review(page, "phone-links")
	page.Press(browser.Enter)
	assert.Equal(t, "2 links tagged.\nUndo", page.Text(".flash"))

	server.Visitor(rig.IPhone).Get(second.ShortURL).Location()
	member.WaitVisits(1)
	page.Click(".link-title a")
	openSections(page)
	review(page, "phone-editor")
	page.Go(server.URL + "/-/analytics")
	page.Click("#add-filter summary")
	page.Select("#add-filter [name=dimension]", "tag")
	page.Fill("#add-filter [name=value]", hostileText)
	page.Click("#add-filter button")
	assert.Contains(t, page.Text("#filters"), hostileText)
	assert.Equal(t, "1", page.Text(".total"))
	page.Click(".toolbar .menu summary")
	review(page, "phone-analytics")
	page.Click(".toolbar .menu summary") // its open menu covers the buttons below
	page.Click("#share summary")
	review(page, "phone-share")

	page.Go(server.URL + "/-/links")
	page.Select(named("show"), "starred")
	page.Check("[data-select-all]")
	page.Click("[popovertarget=confirm-bulk]")
	review(page, "phone-confirm-delete")
	page.Click("[value=delete]")
	assert.Equal(t, "1 link moved to the trash.\nUndo", page.Text(".flash"))
	member.Get("/api/v1/links/2").Expect(http.StatusNotFound)
	page.Go(server.URL + "/-/links")
	page.Fill(named("search"), "none"+hostileText)
	waitForText(t, page, "#results", "No link matches")
	assert.Contains(t, page.URL(), "search=none")
	review(page, "phone-no-match")

	page.Click(".account summary")
	page.Click(".account button")
	assert.Equal(t, "You are signed out.", page.Text(".flash"))
	review(page, "phone-signin")
}

func TestMarkupInEveryTextFieldStaysText(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	server.Member("ada@example.com").CreateLink(rig.JSON{"url": "https://shop.example/"})
	page := startSettingsTour(t, server, "phone", browser.Phone)
	page.signIn("ada@example.com")
	const textFields = `[...document.querySelectorAll("main form[method=post] :is(input, textarea), form[action$=tester] input")]
		.filter(field => /^(text|textarea|password)$/.test(field.type))`
	for _, screen := range []string{
		"/", "/-/links/1", "/-/tester", "/-/settings/apps/new", "/-/settings/webhooks/new", "/-/settings/domains/1", "/-/settings/export",
	} {
		page.Go(server.URL + screen)
		openSections(page.Page)
		var names []string
		page.Eval(textFields+`.map(field => field.name)`, &names)
		require.NotEmpty(t, names, screen)
		page.Eval(textFields+`.forEach(field => field.value = `+strconv.Quote(hostileText)+`)`, nil)
		page.Fill("main input"+named(names[0]), hostileText)
		page.Press(browser.Enter)

		page.WaitFor("[aria-invalid], [role=alert]:not([hidden])")
		assert.False(t, page.Exists("#injected"), screen)
		var kept []string
		page.Eval(textFields+`.filter(field => field.value === `+strconv.Quote(hostileText)+`).map(field => field.name)`, &kept)
		assert.Subset(t, kept, slices.DeleteFunc(names, func(name string) bool { return name == "password" }), screen)
	}
}
