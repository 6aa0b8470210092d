package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/abuse"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

func TestAPlusShowsWhereALinkLeadsAndCountsNothing(t *testing.T) {
	t.Parallel()
	s := startPublicServer(t)
	const secret = "https://shop.example/secret"
	s.stranger.CreateLink(rig.JSON{"url": "https://bank.example@phish.example/a", "key": "a/b", "desktopUrl": "https://wide.example/secret"})
	page := s.visitor.Get("/A/b+").Expect(http.StatusOK).Body
	assert.Contains(t, page, `<h2 id="place">phish.example</h2>`)
	assert.Contains(t, page, "wide.example")
	assert.NotContains(t, page, "secret")

	for key, hidden := range map[string]struct {
		field  string
		value  any
		status int
	}{
		"capped":    {"maxClicks", 1, http.StatusOK},
		"protected": {"password", "open sesame", http.StatusOK},
		"early":     {"startsAt", "2999-01-01T00:00:00Z", http.StatusNotFound},
		"late":      {"expiresAt", "2020-01-01T00:00:00Z", http.StatusGone},
	} {
		s.stranger.CreateLink(rig.JSON{"url": secret, "key": key, hidden.field: hidden.value})
		assert.NotContains(t, s.visitor.Get("/"+key+"+").Expect(hidden.status).Body, "shop.example", key)
		assert.NotContains(t, s.visitor.Post("/"+key+"%2B", "").Expect(hidden.status).Body, "shop.example", key)
	}
	s.visitor.Get("/unknown+").Expect(http.StatusNotFound)
	s.visitor.Get("/+").Expect(http.StatusNotFound)
	assert.Equal(t, secret, s.visitor.Submit("/capped", "").SeeOther())
	visits := s.stranger.WaitVisits(1)
	require.Len(t, visits, 1)
	assert.Equal(t, "capped", visits[0].Key)
}

func TestReportsAreCheckedBoundedAndMailedOnce(t *testing.T) {
	t.Parallel()
	s := startPublicServer(t)
	made := s.stranger.CreateLink(rig.JSON{"url": "https://phish.example"})
	client := newFormClient(t, s.Server)
	report := func(address, reason, details string) webPage {
		return client.get("/-/report").submit("/-/report", url.Values{"url": {address}, "reason": {reason}, "details": {details}})
	}
	report(made.ShortURL, "boring", "").expect(http.StatusUnprocessableEntity)
	report(made.ShortURL, "spam", strings.Repeat("é", 2001)).expect(http.StatusUnprocessableEntity)
	for _, address := range []string{"https://elsewhere.example/" + made.Key, s.URL + "/unknown", s.URL + "/%zz"} {
		assert.Contains(t, report(address, "spam", "").expect(http.StatusUnprocessableEntity).text(), "is not a short link of this server")
	}
	for range 17 {
		report(made.ShortURL+"+", "phishing", "Buy pills\x00"+strings.Repeat("é", 1990)).expect(http.StatusOK)
	}
	assert.NotEmpty(t, report(made.ShortURL, "spam", "").expect(http.StatusTooManyRequests).Header.Get("Retry-After"))
	assert.NotContains(t, s.inbox.Wait(t, operatorEmail).Text, "pills")
	assert.Len(t, s.inbox.Messages(), 1)

	s.stranger.Delete("/api/v1/links/" + made.ID.String()).Expect(http.StatusNoContent)
	reports := rig.Decode[rig.Page[abuse.LinkReport]](s.operator.Get(operatorAPI + "/reports")).Items
	require.Len(t, reports, 10)
	assert.Equal(t, "https://phish.example", reports[0].Destination)
	assert.Equal(t, abuse.Suspect{ID: made.ID, ShortURL: made.ShortURL, Destinations: []string{}, Creator: strangerEmail, Deleted: true}, reports[0].Link)
	assert.Contains(t, signedInClient(t, s.Server, s.inbox, operatorEmail).get(abuse.ReportsPath).expect(http.StatusOK).text(), "When reported: https://phish.example")
	signedInClient(t, s.Server, s.inbox, strangerEmail).get(abuse.ReportsPath).expect(http.StatusForbidden)

	s.stranger.Delete("/api/v1/workspace?confirm=" + strangerEmail).Expect(http.StatusNoContent)
	db := openDoomedDatabase(t, s.Server)
	rig.Eventually(t, "the workspace is emptied", func() bool { return db.count("links") == 0 })
	assert.Equal(t, reports, rig.Decode[rig.Page[abuse.LinkReport]](s.operator.Get(operatorAPI+"/reports")).Items)

	s.operator.Delete(operatorAPI + "/reports/" + reports[0].ID.String()).Expect(http.StatusNoContent)
	assert.Empty(t, rig.Decode[rig.Page[abuse.LinkReport]](s.operator.Get(operatorAPI+"/reports")).Items)
}

func TestAVisitorReportsALinkAndTheOperatorActs(t *testing.T) {
	t.Parallel()
	for name, device := range map[string]browser.Device{"phone": browser.Phone, "desktop": browser.Desktop} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startPublicServer(t)
			made := s.stranger.CreateLink(rig.JSON{"url": "https://login.phish.example/verify?next=account", "ios": rig.JSON{"deepLink": "shop://sale"}})
			page := browser.Open(t, device)
			page.Go(made.ShortURL + "+")
			page.Screenshot("abuse-reveal-" + name)
			page.Click("a.quiet")
			page.Fill("[name=details]", "It came by text, <b>posing</b> as my bank.")
			page.Screenshot("abuse-report-" + name)
			page.Click("main button")
			page.WaitFor(".emblem")

			reports := urlInMail(t, s.inbox, operatorEmail)
			page.Go(reports)
			page.Fill("[name=email]", operatorEmail)
			page.Click("main button")
			page.WaitFor(".emblem")
			page.Go(urlInMail(t, s.inbox, operatorEmail))
			page.Click("main button")
			page.WaitFor(".main-nav")
			page.Go(reports)
			assert.Contains(t, page.Text("#reports"), "<b>posing</b>")
			page.Screenshot("abuse-reports-" + name)

			page.Click("#reports [name=url]")
			page.WaitFor("#disabled-links")
			s.visitor.Get(made.ShortURL).Expect(http.StatusGone)
			page.Click("#reports [name=email]")
			page.WaitFor("#disabled-accounts")
			page.Screenshot("abuse-disabled-" + name)
			page.Axe()
			page.Click("#reports a")
			page.Click("form.card button")
			assert.Equal(t, "login.phish.example", page.Text("#blocked strong"))
			page.Screenshot("abuse-blocklist-" + name)
			page.Axe()
			page.Click("#blocked button")
			page.WaitFor(".empty")

			for _, list := range []string{"#disabled-links", "#disabled-accounts", "#reports"} {
				page.Go(reports)
				page.Click(list + " button:last-child")
				page.WaitFor(".flash")
				assert.False(t, page.Exists(list))
			}
			s.visitor.Get(made.ShortURL).Expect(http.StatusFound)
		})
	}
}
