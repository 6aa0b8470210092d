package e2e

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

// settingsMarkup logs a console error, which fails the test, wherever it is taken for HTML.
const settingsMarkup = `"><img src=x onerror=f()>`

// settingsTour is a browser on the settings of one server.
type settingsTour struct {
	*browser.Page
	t      *testing.T
	server teamServer
	device string
}

func startSettingsTour(t *testing.T, server teamServer, name string, device browser.Device) settingsTour {
	t.Helper()
	tour := settingsTour{Page: browser.Open(t, device), t: t, server: server, device: name}
	tour.Tolerate("the server responded with a status of 4")
	return tour
}

func (s settingsTour) signIn(email string) {
	s.Go(s.server.URL + "/-/signin")
	s.Fill("[name=email]", email)
	s.Press(browser.Enter)
	s.Go(s.server.mailedURL(email))
	s.Click("main button")
}

func (s settingsTour) open(screen string) {
	s.Go(s.server.URL + "/-/settings/" + screen)
}

// inspect checks what every screen owes its reader.
func (s settingsTour) inspect(name string) {
	s.t.Helper()
	assert.False(s.t, s.Exists("img[onerror]"), name)
	review(s.Page, "settings-"+name+"-"+s.device)
}

// submit fills in names and values, and presses Enter in the last field.
func (s settingsTour) submit(namesAndValues ...string) {
	for i := 0; i < len(namesAndValues); i += 2 {
		s.Fill(`main [name="`+namesAndValues[i]+`"]`, namesAndValues[i+1])
	}
	s.Press(browser.Enter)
}

func (s settingsTour) refusedAt(name, typed string) {
	s.t.Helper()
	field := `main [name="` + name + `"]`
	assert.Equal(s.t, "true", s.Attr(field, "aria-invalid"), name)
	assert.Equal(s.t, typed, s.Value(field))
}

func (s settingsTour) press(action string) {
	s.Click(`form[action$="` + action + `"] button`)
}

func (s settingsTour) confirm(action string) {
	s.Click(`button.small[popovertarget$="` + action + `"]`)
	s.Click(`:popover-open button.primary`)
}

func (s settingsTour) says(text string) {
	s.t.Helper()
	assert.Contains(s.t, s.Text("main"), text)
}

// TestTheSettingsInABrowser takes the desktop too when screenshots are wanted.
func TestTheSettingsInABrowser(t *testing.T) {
	t.Parallel()
	devices := map[string]browser.Device{"phone": browser.Phone}
	if os.Getenv("SIGNPOST_TEST_SCREENSHOTS") != "" {
		devices["desktop"] = browser.Desktop
	}
	for name, device := range devices {
		t.Run(name, func(t *testing.T) {
			server := startTeamServer(t)
			ada := server.Member("ada@example.com")
			tour := startSettingsTour(t, server, name, device)
			tour.signIn("ada@example.com")
			tour.tokens()
			tour.domains()
			tour.apps()
			tour.templates()
			tour.images(ada)
			tour.webhooks(ada)
			tour.transfers(ada)
			tour.members()
			tour.asViewer(ada)
		})
	}
}

func (s settingsTour) tokens() {
	s.open("tokens")
	s.inspect("tokens-empty")
	s.Click(`[name=scopes][value=read]`)
	s.submit("name", settingsMarkup)
	s.says("needs at least one box ticked")
	s.Check(`[name=scopes][value=create]`)
	s.Fill("[name=expiresAt]", "2099-01-31T09:00")
	s.press("/tokens")
	secret := s.Text("#issued code")
	assert.Equal(s.t, []account.Scope{account.Create}, teamMe(s.server.Bearer(secret)).Scopes)
	s.inspect("tokens")

	s.open("tokens")
	assert.NotContains(s.t, s.Text("main"), secret)
	s.confirm("/revoke")
	s.server.Bearer(secret).Get("/api/v1/me").Expect(http.StatusUnauthorized)

	s.open("reference")
	s.Click("#create-link > summary")
	s.says("ios.deepLink")
	s.inspect("reference")
	var topics []string
	s.Eval(`Promise.all([...document.querySelectorAll(".tabs a")].map((a) => fetch(a.href).then((r) => r.statusText)))`, &topics)
	assert.Subset(s.t, []string{"OK"}, topics)

	s.open("profile")
	s.submit("timeZone", settingsMarkup)
	s.refusedAt("timeZone", settingsMarkup)
	s.submit("timeZone", "Europe/Berlin")
	assert.True(s.t, s.Exists(`#time-zones option`))
	s.inspect("profile")
}

func (s settingsTour) domains() {
	s.open("domains")
	s.submit("host", settingsMarkup)
	s.refusedAt("host", settingsMarkup)
	s.submit("host", "https://go.shop.example/")
	assert.Contains(s.t, s.Text("#proof"), "go.shop.example")
	s.inspect("domain-waiting")

	s.server.MustRun("domain", "verify", "go.shop.example", "--email", "ada@example.com")
	s.Go(s.URL())
	s.submit("longLinkPatterns", "https://shop\\.example/.*\n("+settingsMarkup, "notFoundUrl", "shop.example/404", "rootUrl", "shop.example")
	s.refusedAt("longLinkPatterns", "https://shop\\.example/.*\n("+settingsMarkup)
	s.says("(number 2)")
	s.inspect("domain")
	s.submit("longLinkPatterns", settingsMarkup, "rootUrl", "shop.example")
	assert.Equal(s.t, "https://shop.example/404", s.server.Visitor(rig.Windows).With("Host", "go.shop.example").Get("/nothing").Location())
	s.press("/default")
	s.open("domains")
	assert.Contains(s.t, s.Text("#domains li:last-child"), "Default")
	s.inspect("domains")
}

func (s settingsTour) apps() {
	s.open("apps")
	s.inspect("apps-empty")
	s.Click(".empty a")
	s.Check(`[name=domains][value="127.0.0.1"]`)
	s.submit("name", settingsMarkup, "ios.teamId", "ABCDE12345", "ios.bundleId", "example.shop",
		"android.sha256Fingerprints", settingsMarkup, "android.package", "example.shop")
	s.refusedAt("android.sha256Fingerprints", settingsMarkup)
	s.submit("android.sha256Fingerprints", "", "keyPrefixes", "app/")
	assert.Contains(s.t, s.server.Visitor(rig.Curl).Get("/.well-known/apple-app-site-association").Body, "ABCDE12345.example.shop")
	s.inspect("app")
	s.Click("#check-ups a")
	s.WaitFor("#findings li")
	s.inspect("findings")
	s.open("server")
	s.WaitFor("#findings .success")
	s.open("apps")
	s.says(settingsMarkup)
	s.inspect("apps")
}

func (s settingsTour) templates() {
	s.open("utm")
	s.inspect("utm-empty")
	s.submit("name", settingsMarkup)
	s.says("needs at least one value")
	s.submit("utm.source", settingsMarkup, "utm.medium", "email")
	s.Click("#templates a")
	s.submit("utm.campaign", "spring")
	s.says("utm_medium=email&utm_campaign=spring")
	s.inspect("utm")
}

func (s settingsTour) images(ada *rig.Client) {
	var picture bytes.Buffer
	require.NoError(s.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 400, 210))))
	ada.With("Content-Type", "image/png").Post("/api/v1/images", &picture).Expect(http.StatusCreated)
	s.open("images")
	s.inspect("images")
	s.confirm("/delete")
	s.says("No images yet")
	s.inspect("images-empty")
}

func (s settingsTour) webhooks(ada *rig.Client) {
	receiver := rig.NewReceiver(s.t)
	chosen := ada.CreateLink(rig.JSON{"url": "https://shop.example/", "domain": "127.0.0.1"})
	s.open("webhooks")
	s.inspect("webhooks-empty")
	s.Click(".empty a")
	s.submit("linkIds", settingsMarkup, "headers", "X-Note: "+settingsMarkup, "url", receiver.URL)
	s.refusedAt("linkIds", settingsMarkup)
	s.inspect("webhook-form")
	s.submit("linkIds", chosen.ShortURL, "batchSize", "1")
	endpoint := ada.EndpointAt(receiver.URL)
	assert.Equal(s.t, []link.ID{chosen.ID}, endpoint.LinkIDs)
	assert.Equal(s.t, map[string]string{"X-Note": settingsMarkup}, endpoint.Headers)

	receiver.AnswerWith(http.StatusTeapot)
	s.press("/test")
	s.says("the receiver answered 418")
	receiver.AnswerWith(http.StatusOK)
	s.server.Visitor(rig.Windows).Get(chosen.ShortURL)
	receiver.WaitVisits(endpoint.Secret, 1)
	rig.Eventually(s.t, "the delivery is in the log", func() bool {
		s.open("webhooks/" + endpoint.ID.String())
		return s.Exists(`form[action$="/retry"]`)
	})
	s.press("/retry")
	receiver.WaitDeliveries(3)

	s.press("/pause")
	s.Click("#replay summary")
	s.Fill("[name=from]", time.Now().AddDate(0, 0, -2).Format("2006-01-02T15:04"))
	s.press("/replay")
	s.says("1 event will be sent when you resume")
	s.Click("#secret summary")
	s.press("/rotate")
	s.Click("#secret summary")
	s.Click("#replay summary")
	rotated := ada.EndpointAt(receiver.URL)
	assert.NotEqual(s.t, endpoint.Secret, rotated.Secret)
	assert.Equal(s.t, rotated.Secret, s.Text("#secret code"))
	assert.Equal(s.t, webhook.Paused, rotated.State)
	s.inspect("webhook")

	s.Click(`a[href$="/edit"]`)
	s.submit("linkIds", "", "batchSize", "50")
	edited := ada.EndpointAt(receiver.URL)
	assert.Empty(s.t, edited.LinkIDs)
	assert.Equal(s.t, endpoint.Headers, edited.Headers)
	s.open("webhooks")
	s.inspect("webhooks")
}

func (s settingsTour) transfers(ada *rig.Client) {
	file := filepath.Join(s.t.TempDir(), "links <b>.csv")
	require.NoError(s.t, os.WriteFile(file, []byte("Long URL;Keyword;Title;Clicks;<i>Owner</i>\n"+
		"https://shop.example/sale;sale;<img src=x onerror=f()>;42;Ada\nhttps://shop.example/new;;New;0;Bob\njavascript:f();bad;;1;Cy\n"), 0o600))
	s.open("import")
	s.inspect("import-empty")
	s.Upload("[name=file]", file)
	s.Click("[data-import-preview]")
	s.WaitFor("#import-preview #sample")
	assert.Contains(s.t, s.Text("#sample"), "go.shop.example/sale")
	assert.True(s.t, s.Exists("#failed-rows tbody tr"))
	assert.NotContains(s.t, ada.Get("/api/v1/links").Body, "/sale")
	s.inspect("import-preview")
	s.Click("[data-import-now]")
	s.WaitURL(s.server.URL + "/-/settings/import/")
	assert.Contains(s.t, ada.Get("/api/v1/links").Body, "go.shop.example/sale")
	s.inspect("import-report")

	s.open("export")
	s.submit("linkId", settingsMarkup)
	s.refusedAt("linkId", settingsMarkup)
	s.inspect("export")
	s.Fill("[name=linkId]", "")
	var files []string
	s.Eval(`Promise.all([...document.querySelectorAll("main form")].map((form) =>
		fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form))}).then((r) => r.text())))`, &files)
	require.Len(s.t, files, 2)
	assert.Contains(s.t, files[0], "https://shop.example/sale")
	assert.Contains(s.t, files[1], rig.Windows)
}

func (s settingsTour) members() {
	s.open("workspace")
	s.submit("name", settingsMarkup)
	s.says("cannot be deleted")
	s.open("workspaces")
	s.submit("name", "Client <b>work</b>")
	s.open("workspaces")
	s.inspect("workspaces")
	s.open("workspace")
	s.submit("confirm", settingsMarkup)
	s.refusedAt("confirm", settingsMarkup)
	s.inspect("workspace")
	s.submit("confirm", "Client <b>work</b>")
	s.says(settingsMarkup)
	assert.NotContains(s.t, s.Text("main"), "Client <b>")

	s.server.join(s.server.Member("ada@example.com"), "bob@example.com", account.Editor)
	s.open("members")
	s.submit("email", "bob@example.com")
	s.refusedAt("email", "bob@example.com")
	s.Select("#invite-role", "viewer")
	s.submit("email", "cy@example.com")
	s.Select(".role-form select", "owner")
	s.press("/role")
	s.says("bob@example.com now has the owner role")
	s.inspect("members")
	s.confirm("/remove")
	assert.NotContains(s.t, s.Text("#members"), "bob@example.com")
}

func (s settingsTour) asViewer(ada *rig.Client) {
	s.Go(s.server.mailedURL("cy@example.com"))
	s.says(settingsMarkup)
	s.inspect("invitation")
	s.Click("main button")

	for _, screen := range []string{"members", "domains", "domains/2", "apps", "apps/1", "utm", "import", "workspaces", "webhooks", "webhooks/1"} {
		s.open(screen)
		assert.True(s.t, s.Exists(".settings h1"), screen)
		assert.False(s.t, s.Exists("main button:not([data-copy]), main .button[href*='/new'], main :is(input, select, textarea):enabled"), screen)
	}
	assert.NotContains(s.t, s.Text("body"), "whsec_")
	s.open("tokens")
	assert.False(s.t, s.Exists(`[name=scopes]:not([value=read])`))
	s.inspect("tokens-viewer")

	s.open("workspace")
	s.confirm("/leave")
	s.WaitURL(s.server.URL + "/-/signin")
	assert.NotContains(s.t, ada.Get("/api/v1/members").Body, "cy@example.com")
}
