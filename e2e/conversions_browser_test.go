package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/base/money"
	"signpost/domain/click"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
)

// startShop serves pages with the script and two forms, which its server reports as a lead and as a sale.
func startShop(t *testing.T, server *rig.Server, reporter *rig.Client) (origin string) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		consent := map[bool]string{true: `data-consent="wait"`}[r.URL.Path == "/careful"]
		fmt.Fprintf(w, `<!doctype html><script src="%s/-/track.js" %s defer></script><a href="/pricing">Pricing</a>
			<form method="post" action="/signup"><button id="signup">Sign up</button></form>
			<form method="post" action="/buy"><button id="buy">Buy</button></form>
			<form id="foreign" action="https://elsewhere.example/"></form>`, server.URL, consent)
	})
	routes.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		event := saleOf("order-1", rig.JSON{"customerId": "ann", "name": hostileText})
		if r.URL.Path == "/signup" {
			event = rig.JSON{"type": "lead", "eventId": "signup-1", "customerId": "ann", "clickId": r.FormValue("sp_click")}
		}
		answer, err := reporter.Try(http.MethodPost, "/api/v1/conversions", event)
		assert.NoError(t, err)
		assert.Equal(t, http.StatusCreated, answer.Status, answer.Body)
		http.Redirect(w, r, "/thanks", http.StatusSeeOther)
	})
	shop := httptest.NewServer(routes)
	t.Cleanup(shop.Close)
	return strings.Replace(shop.URL, "127.0.0.1", "shop.test", 1)
}

func TestFromAClickToRevenueInABrowser(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	page := browser.Open(t, browser.Desktop, "shop.test")
	page.Go(printedURL(t, server.Log, "/-/setup/"))
	page.Fill(named("email"), "ada@example.com")
	page.Press(browser.Enter)
	page.Go(server.URL + "/-/settings/conversions")
	page.Check(named("trackConversions"))
	page.Click("#set-up .primary")
	assert.Contains(t, page.Text("#conversions"), "Waiting for the first event")
	review(page, "conversions-set-up")

	member, reporter := server.Member("ada@example.com"), server.Member("ada@example.com", "--scopes", "track")
	shop := startShop(t, server, reporter)
	member.RegisterShop()
	made := member.CreateLink(rig.JSON{
		"url": shop, "android": rig.JSON{"deepLink": "shop://sale"}, "split": []rig.JSON{{"url": shop + "/A", "weight": 1}, {"url": shop + "/B", "weight": 1}},
	})
	assertRevenue := func(source, variant string, revenue money.Sums) {
		sales := conversionsOf(member, "type=sale&linkId="+made.ID.String()+"&source="+source+"&variant="+variant)
		require.Len(t, sales, 1)
		assert.Equal(t, revenue, money.Sums{sales[0].Currency: sales[0].Amount})
	}

	customer := browser.Open(t, browser.Desktop, "shop.test")
	customer.Go(made.ShortURL + "?utm_source=newsletter")
	variant := strings.TrimPrefix(customer.URL(), shop+"/")[:1]
	customer.Click("a")
	assert.False(t, customer.Exists("#foreign input"))
	customer.Click("#signup")
	waitForText(t, page, "#conversions", "signup-1")
	customer.Click("#buy")
	assertRevenue("newsletter", variant, money.Sums{"EUR": 12900})

	customer.PoseAs(browser.SamsungInternet)
	customer.Go(made.ShortURL + "?utm_source=poster")
	customer.Click("#fallback")
	play, err := url.Parse(customer.WaitNavigation("https://play.google.com/"))
	require.NoError(t, err)
	installed := server.Visitor("Shop/1.0").Post("/api/v1/installs", rig.JSON{"token": play.Query().Get("referrer"), "platform": "android"})
	opening := rig.Decode[click.Opening](installed.Expect(http.StatusOK))
	convert(reporter, saleOf("in-app", rig.JSON{"clickId": opening.ClickID, "amount": 500, "currency": "JPY"}), http.StatusCreated)
	member.WaitVisits(3)
	assertRevenue("poster", strings.TrimPrefix(opening.URL, shop+"/")[:1], money.Sums{"JPY": 500})

	for _, device := range []browser.Device{browser.Desktop, browser.Phone} {
		page.PoseAs(device)
		for _, path := range []string{"/-/settings/conversions", "/-/links", "/-/links/" + made.ID.String() + "/split"} {
			page.Go(server.URL + path)
			assert.Regexp(t, "129.00 EUR|Conversion rate", page.Text("main"))
			review(page, "revenue-"+filepath.Base(path)+"-"+device.Platform)
		}
	}
	page.Click("#variant-B > button")
	page.Click("#variant-B .primary")
	assert.Contains(t, page.Text("#verdict"), "Everyone now goes to "+shop+"/B")

	assertWaitsForConsent(t, customer, shop)
	assert.Less(t, len(member.Get("/-/track.js").Expect(http.StatusOK).Body), 2000)
}

func assertWaitsForConsent(t *testing.T, page *browser.Page, shop string) {
	kept := func(script string) (cookieAndField string) {
		page.Eval(script+`; document.cookie + "|" + (document.forms[0].sp_click?.value ?? "")`, &cookieAndField)
		return cookieAndField
	}
	page.Go(shop + "/careful?sp_click=clk_1")
	assert.NotContains(t, kept(""), "clk_1")
	assert.Equal(t, "sp_click=clk_1|clk_1", kept("signpost.consent(true)"))
	assert.Equal(t, "|", kept("signpost.consent(false)"))
}
