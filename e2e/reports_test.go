package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/view"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/money"
	"signpost/domain/link"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

// campaign is a server on which two tagged links have had five clicks by three people, and one sale.
type campaign struct {
	teamServer
	ada   *rig.Client
	links [2]link.Link
}

func startCampaign(t *testing.T) campaign {
	inbox := mailtest.Start(t)
	c := campaign{teamServer: teamServer{t: t, mail: inbox, Server: rig.Start(t, "SIGNPOST_SMTP_URL="+inbox.URL(),
		"SIGNPOST_COUNTRY_HEADER=X-Country", "SIGNPOST_REGION_HEADER=X-Region", "SIGNPOST_CITY_HEADER=X-City")}}
	c.ada = c.Member("ada@example.com")
	c.links[0] = c.ada.CreateLink(rig.JSON{
		"url": "https://shop.example/a", "tags": []string{"spring"}, "utm": rig.JSON{"source": "newsletter", "content": "header"}, "trackConversions": true,
	})
	c.links[1] = c.ada.CreateLink(rig.JSON{"url": "https://shop.example/b?utm_campaign=pasted", "tags": []string{"spring"}})
	munich := c.Visitor(rig.IPhone).With("X-Country", "de").With("X-Region", "Bavaria").With("X-City", "M%C3%BCnchen")
	vienna := c.Visitor(rig.Windows).With("X-Country", "AT").With("X-Forwarded-For", "192.0.2.1")
	landed, err := url.Parse(munich.With("Referer", "https://l.facebook.com/").Get(c.links[0].ShortURL).Location())
	require.NoError(t, err)
	munich.With("Referer", "android-app://com.facebook.katana/").Get(c.links[1].ShortURL + "?utm_source=newsletter&utm_content=footer").Location()
	vienna.Get(c.links[0].ShortURL).Location()
	vienna.Get(c.links[0].ShortURL).Location()
	c.Visitor(rig.Windows).With("X-Country", "US").Get(c.links[1].ShortURL).Location()
	c.ada.WaitVisits(5)
	c.ada.Post("/api/v1/conversions", rig.JSON{
		"type": "sale", "eventId": "1", "clickId": landed.Query().Get("sp_click"), "amount": 12900, "currency": "EUR",
	}).Expect(http.StatusCreated)
	return c
}

func (c campaign) report(query string) stats.Report {
	c.t.Helper()
	return rig.Decode[stats.Report](c.ada.Get("/api/v1/stats?" + query).Expect(http.StatusOK))
}

func TestReportsCombineAnyFilters(t *testing.T) {
	t.Parallel()
	c := startCampaign(t)
	sold := stats.Counts{Clicks: 1, Visitors: 1, Sales: 1, Revenue: money.Sums{"EUR": 12900}}
	report := c.report("source=newsletter&country=DE&country=AT&exclude=platform:desktop&by=content&compare=previous")
	assert.Equal(t, []stats.Line{{Value: "footer", Counts: stats.Counts{Clicks: 1, Visitors: 1, Revenue: money.Sums{}}}, {Value: "header", Counts: sold}}, report.Breakdown)
	sold.Clicks = 2
	assert.Equal(t, sold, report.Counts)
	assert.Equal(t, sold, report.Series[len(report.Series)-1].Counts)
	assert.Equal(t, []clickedValue{{"DE", 2}}, clickedValues(c.report("by=country&sort=sales&limit=1").Breakdown))
	assert.Equal(t, []clickedValue{{"", 3}, {"Facebook", 2}}, clickedValues(c.report("by=referrer").Breakdown))
	assert.Equal(t, []clickedValue{{"München", 2}}, clickedValues(c.report("by=city&region=Bavaria").Breakdown))
	assert.EqualValues(t, 3, c.report("referrer=(none)").Clicks)

	newest := rig.Decode[rig.Page[visit.Visit]](c.ada.Get("/api/v1/visits?order=newest&tag=spring&exclude=country:US&limit=3").Expect(http.StatusOK))
	assert.Equal(t, []visit.ID{4, 3, 2}, []visit.ID{newest.Items[0].ID, newest.Items[1].ID, newest.Items[2].ID})
	assert.Len(t, rig.Decode[rig.Page[visit.Visit]](c.ada.Get("/api/v1/visits?order=newest&after="+newest.Next)).Items, 1)
	assert.Equal(t, 3, strings.Count(c.ada.Get("/api/v1/exports/visits?referrer=Facebook").Expect(http.StatusOK).Body, "\n"))
	for _, path := range []string{"/stats", "/visits", "/exports/visits"} {
		assert.Contains(t, c.ada.Get("/api/v1"+path+"?exclude=planet:Mars").Expect(http.StatusUnprocessableEntity).Body, "query.exclude")
		assert.Contains(t, c.ada.Get("/api/v1"+path+"?country=Germany").Expect(http.StatusUnprocessableEntity).Body, "query.country")
	}

	c.ada.Patch("/api/v1/links/"+c.links[1].ID.String(), rig.JSON{"utm": rig.JSON{"campaign": "later"}}).Expect(http.StatusOK)
	c.ada.Delete("/api/v1/links/" + c.links[1].ID.String() + "?permanent=true").Expect(http.StatusNoContent)
	assert.Equal(t, []clickedValue{{"", 3}, {"pasted", 2}}, clickedValues(c.report("by=campaign").Breakdown))
	tagged := c.report("tag=spring&by=tag")
	assert.Equal(t, []int64{5, 3, 3}, []int64{tagged.Clicks, tagged.Visitors, tagged.Breakdown[0].Visitors})
}

func TestAWorkspaceChoosesItsDayAndLeavesOutItsOwnClicks(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	ada := server.Member("ada@example.com")
	made := ada.CreateLink(rig.JSON{"url": "https://shop.example/"})
	assert.Contains(t, ada.Patch("/api/v1/workspace", rig.JSON{"timeZone": "Mars/Olympus"}).Expect(http.StatusUnprocessableEntity).Body, "timeZone")
	assert.Contains(t, ada.Patch("/api/v1/workspace", rig.JSON{"ignoredNetworks": []string{"office"}}).Expect(http.StatusUnprocessableEntity).Body, "ignoredNetworks[0]")
	ada.Patch("/api/v1/workspace", rig.JSON{"ignoredNetworks": []string{"198.51.100.0/24", "2001:db8::7"}}).Expect(http.StatusOK)

	visitor := server.Visitor(rig.Windows)
	for _, address := range []string{"198.51.100.9", "2001:db8::7"} {
		visitor.With("X-Forwarded-For", address).Get(made.ShortURL).Location()
	}
	own := visitor.WithCookies()
	own.With("Sec-Fetch-Site", "cross-site").Submit("/-/own-clicks/1", "").Expect(http.StatusForbidden)
	own.Submit("/-/own-clicks/1", "").SeeOther()
	assert.Contains(t, own.Get("/-/own-clicks/1").Body, "are left out")
	own.Get(made.ShortURL).Location()
	own.Submit("/-/own-clicks/1", "counted=true").SeeOther()

	// These two zones are 25 hours apart, so they never have the same date.
	var days []visit.Day
	for i, name := range []string{"Pacific/Pago_Pago", "Pacific/Kiritimati"} {
		ada.Patch("/api/v1/workspace", rig.JSON{"timeZone": name}).Expect(http.StatusOK)
		own.Get(made.ShortURL).Location()
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		days = append(days, visit.DayIn(ada.WaitVisits(i + 1)[i].At, zone))
	}
	db := database(t, server)
	assert.Equal(t, days, column[visit.Day](t, db, "SELECT day FROM visits ORDER BY id"))
	report := ada.Get("/api/v1/stats").Expect(http.StatusOK)
	assert.Equal(t, stats.Counts{Clicks: 2, Visitors: 2, Revenue: money.Sums{}}, rig.Decode[stats.Report](report).Counts)
	assert.Contains(t, report.Body, "T00:00:00+14:00")

	ada.Patch("/api/v1/workspace", rig.JSON{"timeZone": nil}).Expect(http.StatusOK)
	assert.Zero(t, column[int](t, db, "SELECT COUNT(*) FROM salts WHERE day < "+fmt.Sprint(visit.DayOf(time.Now().Add(-time.Minute))))[0])
}

func TestASharedReportKeepsItsFiltersPasswordAndEnd(t *testing.T) {
	t.Parallel()
	c := startCampaign(t)
	create := func(status int, request rig.JSON) share.Share {
		return rig.Decode[share.Share](c.ada.Post("/api/v1/shares", request).Expect(status))
	}
	made := create(http.StatusCreated, rig.JSON{"filters": "tag=spring&exclude=country:US", "password": "open sesame"})
	assert.Equal(t, share.Subject{Tag: "spring", Query: "exclude=country%3AUS"}, made.Subject)
	assert.Contains(t, c.ada.Post("/api/v1/shares", rig.JSON{"filters": "planet=Mars"}).Expect(http.StatusUnprocessableEntity).Body, "planet")

	reader := newFormClient(t, c.Server)
	for _, path := range []string{"/csv", "/part", "/filter"} {
		reader.get(made.URL + path).expect(http.StatusUnauthorized)
	}
	locked := reader.get(made.URL).expect(http.StatusUnauthorized)
	locked.submit("/-/shared/", url.Values{"password": {"wrong"}}).expect(http.StatusForbidden)
	opened := locked.submit("/-/shared/", url.Values{"password": {"open sesame"}}).expect(http.StatusOK)
	assert.NotContains(t, opened.Body, "129")
	assert.NotContains(t, opened.Body, "shop.example")
	const figures = "clicks,visitors,scans,bots,opens,installs,suspects,leads,sales"
	assert.Equal(t, "country,"+figures+"\nDE,2,1,0,0,0,0,0,0,1\n", reader.get(made.URL+"/csv?by=country&country=DE&country=US").Body)
	reader.get(made.URL + "/csv?campaign=pasted").expect(http.StatusForbidden)

	same := rig.JSON{"tag": "spring", "filters": "exclude=country:us", "showsRevenue": true, "showsInternals": true}
	assert.Equal(t, made.URL, create(http.StatusOK, same).URL)
	assert.Equal(t, "campaign,"+figures+",revenue.EUR\n,1,1,0,0,0,0,0,0,1,129.00\n", reader.get(made.URL+"/csv?by=campaign&country=DE&campaign=(none)").Body)
	same["password"] = "another"
	create(http.StatusOK, same)
	reader.get(made.URL).expect(http.StatusUnauthorized)

	execute(t, database(t, c.Server), "UPDATE shares SET expires_at = 1")
	reader.get(made.URL).expect(http.StatusNotFound)
	assert.NotEqual(t, made.URL, create(http.StatusCreated, same).URL)
}

func TestASavedViewIsMailedOnceAWeekWhileItsMemberStays(t *testing.T) {
	t.Parallel()
	c := startCampaign(t)
	db := database(t, c.Server)
	const twoDays = "172800000"
	execute(t, db, "UPDATE visits SET at = at - "+twoDays)
	execute(t, db, "UPDATE visit_days SET first_at = first_at - "+twoDays+", last_at = last_at - "+twoDays)
	execute(t, db, "UPDATE visit_quarters SET start = start - "+twoDays+" / 1000")
	saved := rig.Decode[view.View](c.ada.Post("/api/v1/views", rig.JSON{"name": "Newsletter", "filters": "source=newsletter"}).Expect(http.StatusOK))
	bob := c.join(c.ada, "bob@example.com", account.Editor)
	bob.Do(http.MethodPut, "/api/v1/views/"+saved.ID.String()+"/mail", nil).Expect(http.StatusNoContent)

	c.Stop()
	c.Start()
	mail := c.mail.Wait(t, "bob@example.com")
	assert.Equal(t, "Weekly report: Newsletter", mail.Subject)
	for _, text := range []string{"4 clicks (0 the week before)", "2 visitors", "2  Facebook", "source=newsletter", "/-/analytics/views"} {
		assert.Contains(t, mail.Text, text)
	}
	rig.Eventually(t, "the next mail is due on Monday", func() bool {
		due := time.UnixMilli(column[int64](t, db, "SELECT due_at FROM view_mails")[0]).UTC()
		return due.Weekday() == time.Monday && due.Format(time.TimeOnly) == "07:00:00"
	})
	c.ada.Delete("/api/v1/members/2").Expect(http.StatusNoContent)
	assert.Empty(t, column[int64](t, db, "SELECT due_at FROM view_mails"))
}

func TestAMarketerFiltersSavesAndSharesAReportInABrowser(t *testing.T) {
	t.Parallel()
	c := startCampaign(t)
	page := startSettingsTour(t, c.teamServer, "desktop", browser.Desktop)
	page.signIn("ada@example.com")
	page.Go(c.URL + "/-/analytics")
	page.Click(`#by-source a[title="newsletter"]`)
	page.Click(`[aria-controls="by-content"]`)
	page.Click(`#by-country a[title="Germany"]`)
	assert.Contains(t, page.URL(), "country=DE")
	assert.Equal(t, "2", page.Text(".total"))
	assert.Contains(t, page.Text("#by-content.current"), "129.00\u00a0EUR")
	assert.True(t, page.Exists(`#map a[href*="country=DE"]`))
	page.inspectAtBothWidths("report-filtered")

	page.Eval("history.back()", nil)
	waitForText(t, page.Page, ".total", "4")
	page.WaitURL(c.URL) // the totals come before the rest of the page
	page.Eval(`document.querySelector('[aria-label="Leave out Austria"]').focus()`, nil)
	page.Press(browser.Enter)
	assert.Contains(t, page.Text("#filters"), "Country is not Austria")
	page.Click("#add-filter summary")
	page.Select("#add-filter [name=dimension]", "content")
	page.Fill("#add-filter [name=value]", "header")
	page.inspectAtBothWidths("report-add-filter")
	page.Click("#add-filter button")
	assert.Equal(t, "1", page.Text(".total"))
	page.Click(`[aria-label="Remove the filter: Content is header"]`)
	page.Click("#add-filter summary")
	page.Select("#add-filter [name=dimension]", "platform")
	page.Fill("#add-filter [name=value]", "toaster")
	page.Click("#add-filter button")
	assert.Contains(t, page.Text(".flash.warning"), "not added")
	page.inspectAtBothWidths("report-bad-filter")

	page.Click("#views summary")
	page.Fill("#views [name=name]", hostileText)
	page.Check("#views [name=mailed]")
	page.inspectAtBothWidths("report-save-view")
	page.Click("#views button")
	page.Click("#share summary")
	page.Fill("#share [name=password]", "open sesame")
	page.Fill("#share [name=expiresAt]", "2020-01-01")
	page.Click("#share button")
	assert.Contains(t, page.Text("#share .field-error"), "future")
	page.inspectAtBothWidths("report-share")
	page.Fill("#share [name=password]", "open sesame")
	page.Fill("#share [name=expiresAt]", time.Now().AddDate(0, 0, 7).Format(time.DateOnly))
	page.Click("#share button")
	address := page.Text(".shared code")

	page.Go(c.URL + "/-/analytics/views")
	assert.Contains(t, page.Text(".rows"), "Stop the weekly mail")
	page.inspectAtBothWidths("views")
	page.Click(".rows a")
	assert.Equal(t, "2", page.Text(".total"))

	page.Go(address)
	page.inspectAtBothWidths("shared-locked")
	page.Fill(named("password"), "open sesame")
	page.Press(browser.Enter)
	page.Click(`#by-link a.truncate`)
	assert.Equal(t, "1", page.Text(".total"))
	page.inspectAtBothWidths("shared-filtered")

	page.Go(c.URL + "/-/settings/workspace")
	page.inspectAtBothWidths("workspace-counting")
	page.Click("#own-clicks a")
	page.Click("button")
	assert.Contains(t, page.Text("main"), "are left out")
	page.inspectAtBothWidths("own-clicks")
}
