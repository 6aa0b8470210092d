package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/analytics/share"
	"signpost/domain/click"
	"signpost/domain/link"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

// inspectAtBothWidths reviews a screen on a phone and then on a desktop.
func (s settingsTour) inspectAtBothWidths(name string) {
	s.t.Helper()
	s.PoseAs(browser.Phone)
	review(s.Page, name+"-phone")
	s.PoseAs(browser.Desktop)
	review(s.Page, name+"-desktop")
}

// holdsOn reports whether the page would ask before it is left.
func (s settingsTour) holdsOn() (asks bool) {
	s.Eval(`!dispatchEvent(new Event("beforeunload", {cancelable: true}))`, &asks)
	return asks
}

func TestScreensSayWhatIsSoAndKeepWhatWasTyped(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada := server.Member("ada@example.com")
	page := startSettingsTour(t, server, "desktop", browser.Desktop)
	page.signIn("ada@example.com")
	// The steps share one browser, and each goes on from the links that the last has made.
	splitInTheEditor(t, page, ada)
	typedWorkInTheEditor(t, page, ada)
	spentCapInTheEditor(t, page, ada)
	reportedAndBlocked(t, page, ada)
}

func splitInTheEditor(t *testing.T, page settingsTour, ada *rig.Client) {
	page.Go(page.server.URL)
	openSections(page.Page)
	page.submit("url", "https://unused.example/", "split[0].url", "https://red.example/", "split[1].url", "https://blue.example/",
		"split[0].weight", "70")
	assert.Contains(t, page.Text("[aria-invalid] + .field-error"), "Weight is needed")
	page.submit("split[1].weight", "30")
	assert.Regexp(t, `(?s)70% of visitors to https://red.*30% of visitors to https://blue`, page.Text(".result"))
	assert.NotContains(t, page.Text(".result"), "unused.example")
	page.inspectAtBothWidths("split-made")

	const bothVariants = `(?s)A, 70%\s+https://red.*B, 30%\s+https://blue`
	page.Click(`.result a[href="/-/links/1"]`)
	assert.Regexp(t, bothVariants, page.Text("#draft"))
	page.Click("#section-limits summary")
	page.Fill(named("password"), "open sesame")
	waitForText(t, page.Page, "#draft", "Asks for the password")
	page.inspectAtBothWidths("split-editor")
	page.Click(`.tabs a[href^="/-/tester"]`)
	assert.Regexp(t, bothVariants, page.Text(".outcomes"))
	page.inspectAtBothWidths("split-tester")
	verdict := rig.Decode[click.Verdict](ada.Post("/api/v1/tester", rig.JSON{"url": ada.Link(1).ShortURL}).Expect(http.StatusOK))
	assert.Equal(t, []click.VariantOutcome{
		{Variant: "A", Percent: 70, URL: "https://red.example/"}, {Variant: "B", Percent: 30, URL: "https://blue.example/"},
	}, verdict.Outcomes[0].Variants)

	page.Go(page.server.URL + "/-/links/1")
	openSections(page.Page)
	page.Eval(`document.querySelectorAll("[name$=weight]").forEach(field => field.value = "")`, nil)
	page.Click(".submit-bar button")
	assert.Equal(t, []link.Variant{{URL: "https://red.example/", Weight: 50}, {URL: "https://blue.example/", Weight: 50}}, ada.Link(1).Split)
}

func typedWorkInTheEditor(t *testing.T, page settingsTour, ada *rig.Client) {
	assert.False(t, page.holdsOn())
	openSections(page.Page)
	page.Fill(named("startsAt"), "2031-01-01T09:00")
	page.Fill(named("expiresAt"), "2030-01-01T09:00")
	page.submit("title", "Typed")
	assert.Equal(t, "Expiry must be after Start.", page.Text("[aria-invalid] + .field-error"))
	assert.True(t, page.holdsOn(), "a refused form is still unsaved")

	page.Fill(named("startsAt"), "")
	page.Click(named("archived"))
	assert.Equal(t, []any{"Typed", true}, []any{ada.Link(1).Title, ada.Link(1).Archived})
	page.Click(named("archived"))
	openSections(page.Page)
	page.submit("title", "Typed again")
	assert.Equal(t, []any{"Typed again", false}, []any{ada.Link(1).Title, ada.Link(1).Archived}, "Enter only saves")

	page.Click(`.tabs a[href$=history]`)
	page.Click(".history li:nth-child(3) button")
	assert.Contains(t, page.Text("[role=alert]"), "Title was changed again by a later edit")
	assert.Equal(t, "Typed again", ada.Link(1).Title)
	page.inspectAtBothWidths("undo-refused")
}

func spentCapInTheEditor(t *testing.T, page settingsTour, ada *rig.Client) {
	capped := ada.CreateLink(rig.JSON{"url": "https://shop.example/", "maxClicks": 1})
	page.server.Visitor(rig.Windows).With("Content-Type", "application/x-www-form-urlencoded").Post(capped.ShortURL, "")
	page.Go(page.server.URL + "/-/links/2")
	assert.Contains(t, page.Text(".link-head"), "Cap reached")
	assert.Contains(t, page.Text(".routes"), "Stops")
	openSections(page.Page)
	page.Fill(named("maxClicks"), "2")
	waitForText(t, page.Page, ".routes", "Goes to")
	page.Click(".submit-bar button")

	page.Go(page.server.URL + "/-/links")
	page.Check("[data-select-all]")
	page.submit("tags", "spring")
	assert.Equal(t, "2 selected", page.Text("[data-selected]"))
	page.Click("[value=archive]")
	assert.Equal(t, "2 links archived.\nUndo", page.Text(".flash"))
}

func reportedAndBlocked(t *testing.T, page settingsTour, ada *rig.Client) {
	bad := ada.CreateLink(rig.JSON{"url": "https://innocent.example/", "desktopUrl": "https://phish.example/login"})
	newFormClient(t, page.server.Server).get("/-/report").submit("/-/report", url.Values{"url": {bad.ShortURL}, "reason": {"phishing"}}).
		expect(http.StatusOK)
	reportMail := page.server.mailedURL("ada@example.com")
	ada.Patch("/api/v1/links/3", rig.JSON{"desktopUrl": "https://moved.example/"}).Expect(http.StatusOK)
	assert.ElementsMatch(t, []string{"innocent.example", "phish.example", "moved.example"},
		listOf[abuse.LinkReport](ada, "/operator/reports")[0].Hosts)

	page.server.Member("bob@example.com").Post("/api/v1/invitations", rig.JSON{"email": "ada@example.com", "role": account.Viewer}).
		Expect(http.StatusCreated)
	page.Go(page.server.mailedURL("ada@example.com"))
	page.Click("main button")
	page.Go(reportMail)
	require.Contains(t, page.Text(".workspaces summary"), "bob@", "the operator is a viewer here")
	page.inspectAtBothWidths("abuse-hosts")
	page.Click(`#reports a[href$="moved.example"]`)
	page.Click("main form[method=post] button")
	page.open("server")
	assert.Equal(t, "Check-up of this server", page.Text("h1"))

	page.Go(page.server.URL + "/-/links?ws=1")
	assert.Contains(t, page.Text(".links"), "Host blocked")
	page.inspectAtBothWidths("links-blocked")
}

func TestASharedReportKeepsItsViewAndNoPrivateAddress(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada, visitor := server.Member("ada@example.com"), server.Visitor(rig.Windows)
	ada.Patch("/api/v1/me", rig.JSON{"timeZone": "Pacific/Auckland"}).Expect(http.StatusOK)
	var links []link.Link
	for _, request := range []rig.JSON{{"key": "public"}, {"keyScheme": "unguessable"}, {"key": "capped"}, {"key": "locked"}} {
		request["url"] = "https://hidden.example/"
		links = append(links, ada.CreateLink(request))
		visitor.Get(links[len(links)-1].ShortURL).Location()
	}
	ada.WaitVisits(len(links))
	ada.Patch("/api/v1/links/3", rig.JSON{"maxClicks": 500}).Expect(http.StatusOK)
	ada.Patch("/api/v1/links/4", rig.JSON{"password": "open sesame"}).Expect(http.StatusOK)

	page := startSettingsTour(t, server, "desktop", browser.Desktop)
	page.signIn("ada@example.com")
	page.Go(server.URL + "/-/analytics?range=7d")
	page.Click("#share summary")
	page.Click("#share button")
	address := page.Text(".shared code")
	page.Go(server.URL + "/-/analytics")
	assert.Contains(t, page.Text(".shared"), "opens on another period")
	page.Click("#share summary")
	page.inspectAtBothWidths("share-other-period")
	page.Go(address)
	assert.Contains(t, page.Text("#by-link"), "Private link 3")
	page.inspectAtBothWidths("shared-private")

	inBerlin := visitor.With("Cookie", "signpost_zone=Europe/Berlin")
	assert.Contains(t, visitor.Get(address).Body, "Times in Pacific/Auckland")
	assert.Contains(t, inBerlin.Get(address).Body, "Times in Pacific/Auckland")
	series := visitor.Get(address + "/csv").Expect(http.StatusOK).Body
	assert.Equal(t, series, inBerlin.Get(address+"/csv").Body)
	assert.Len(t, regexp.MustCompile(`T00:00:00\+1[23]:00`).FindAllString(series, -1), 7)

	for _, private := range links[1:] {
		own := rig.Decode[share.Share](ada.Post("/api/v1/shares", rig.JSON{"linkId": private.ID}).Expect(http.StatusCreated)).URL
		for _, path := range []string{address, address + "/csv?by=link", own, own + "/csv?by=link"} {
			body := visitor.Get(path).Expect(http.StatusOK).Body
			assert.NotContains(t, body, private.Key, path)
			assert.NotContains(t, body, "hidden.example", path)
		}
	}
	assert.Contains(t, visitor.Get(address+"/csv?by=link").Body, links[0].ShortURL)
	ada.Post("/api/v1/shares", rig.JSON{"from": "2020-02-30"}).Expect(http.StatusUnprocessableEntity)
}

func TestAConfirmationShowsAllThatItMakes(t *testing.T) {
	t.Parallel()
	inbox := mailtest.Start(t)
	server := rig.Start(t, "SIGNPOST_SIGNUP=open", "SIGNPOST_SMTP_URL="+inbox.URL())
	ada, hook := server.Member("ada@example.com"), rig.NewReceiver(t).URL
	server.VerifyDomain("ada@example.com", "go.team.example")
	ada.Patch(ada.DomainPath("go.team.example"), rig.JSON{"default": true}).Expect(http.StatusOK)
	server.Visitor(rig.Curl).Post("/api/v1/links", rig.JSON{
		"email": "ada@example.com", "url": "https://shop.example/", "key": "offer", "password": "open sesame", "webhookUrl": hook,
		"desktopUrl": "https://desktop.example/", "ios": rig.JSON{"fallbackUrl": "https://ios.example/"},
		"rules": []rig.JSON{{"languages": []string{"de"}, "url": "https://rule.example/"}},
	}).Expect(http.StatusAccepted)

	page := startSettingsTour(t, teamServer{Server: server, t: t, mail: inbox}, "desktop", browser.Desktop)
	page.Go(urlInMail(t, inbox, "ada@example.com"))
	shortLink := strings.TrimPrefix(server.URL, "http://") + "/offer"
	for _, shown := range []string{shortLink, hook, "desktop.example", "ios.example", "rule.example", "Password", "Workspace"} {
		assert.Contains(t, page.Text(".pending"), shown)
	}
	page.inspectAtBothWidths("confirmation")
	page.Click("main button")
	assert.Equal(t, "http://"+shortLink, page.Text("#short-url"))
}

func TestAMailThatFailsCostsNothing(t *testing.T) {
	t.Parallel()
	inbox := mailtest.Start(t)
	server := rig.Start(t, "SIGNPOST_SIGNUP=open", "SIGNPOST_SMTP_URL="+inbox.URL())
	server.Member("ada@example.com")
	ada, invitation := signedInClient(t, server, inbox, "ada@example.com"), url.Values{"email": {"bob@example.com"}, "role": {"editor"}}
	members := ada.get("/-/settings/members").submit("/-/settings/members$", invitation).expect(http.StatusOK)
	earlier := urlInMail(t, inbox, "bob@example.com")
	signIn, bob := newFormClient(t, server).get("/-/signin"), url.Values{"email": {"bob@example.com"}}

	inbox.Failing.Store(true)
	for range 6 {
		members.submit("/-/settings/members$", invitation).expect(http.StatusServiceUnavailable)
		signIn.submit("/-/signin", bob).expect(http.StatusServiceUnavailable)
	}
	ada.get(earlier).expect(http.StatusOK)

	inbox.Failing.Store(false)
	members.submit("/-/settings/members$", invitation).expect(http.StatusOK)
	signIn.submit("/-/signin", bob).expect(http.StatusOK)
	ada.get(earlier).expect(http.StatusGone)
}
