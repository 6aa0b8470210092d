package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/split"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/money"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

// clickIDOf follows a tracked link on a desktop.
func clickIDOf(t *testing.T, visitor *rig.Client, shortURL string) string {
	t.Helper()
	destination, err := url.Parse(visitor.In(t).Get(shortURL).Location())
	require.NoError(t, err)
	require.Len(t, destination.Query()["sp_click"], 1)
	return destination.Query().Get("sp_click")
}

// playReferrer follows a link on an Android phone without the app, and returns what Google Play would hand to it.
func playReferrer(t *testing.T, server *rig.Server, shortURL string) string {
	t.Helper()
	play, err := url.Parse(attributeOf(t, server.Visitor(browser.SamsungInternet.UserAgent).In(t).Get(shortURL), "fallback", "href"))
	require.NoError(t, err)
	return play.Query().Get("referrer")
}

func saleOf(eventID string, more rig.JSON) rig.JSON {
	sale := rig.JSON{"type": "sale", "eventId": eventID, "amount": 12900, "currency": "EUR"}
	maps.Copy(sale, more)
	return sale
}

func convert(shop *rig.Client, event rig.JSON, status int) conversion.Outcome {
	return rig.Decode[conversion.Outcome](shop.Post("/api/v1/conversions", event).Expect(status))
}

func conversionsOf(member *rig.Client, query string) []conversion.Detail {
	return rig.Decode[rig.Page[conversion.Detail]](member.Get("/api/v1/conversions?" + query).Expect(http.StatusOK)).Items
}

func TestWhoGetsAClickID(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, person := server.Member("ada@example.com"), server.Visitor(rig.Windows)
	const shop = "https://shop.example/"
	tracked := member.CreateLink(deepLinked(rig.JSON{"url": shop, "trackConversions": true, "forwardQuery": true}))
	plain, never := member.CreateLink(rig.JSON{"url": shop}), member.CreateLink(rig.JSON{"url": shop, "trackConversions": false})
	signed := member.CreateLink(rig.JSON{"url": shop + "?sig=abc", "trackConversions": true})

	id := clickIDOf(t, person, tracked.ShortURL+"?sp_click=mine")
	assert.NotContains(t, []string{"mine", clickIDOf(t, person, tracked.ShortURL)}, id)
	assert.Equal(t, id, member.WaitVisits(1)[0].ClickID)
	assert.Equal(t, shop, server.Visitor(rig.Curl).Get(tracked.ShortURL).Location())
	assert.Equal(t, signed.URL, person.Get(signed.ShortURL).Location())
	assert.Equal(t, shop, person.Get(plain.ShortURL).Location())

	page := server.Visitor(instagramOnIPhone).Get(tracked.ShortURL)
	deepLink := attributeOf(t, page, "app", "href")
	assert.Contains(t, deepLink, "shop://sale?sp_click=")
	inSafari := server.Visitor(rig.IPhone).Get(attributeOf(t, page, "resume", "value"))
	assert.Equal(t, deepLink, attributeOf(t, inSafari, "app", "href"), "a visit keeps its id in another browser")

	member.Patch("/api/v1/workspace", rig.JSON{"trackConversions": true}).Expect(http.StatusOK)
	clickIDOf(t, person, plain.ShortURL)
	assert.Equal(t, shop, person.Get(never.ShortURL).Location())
}

func TestReportingConversions(t *testing.T) {
	t.Parallel()
	server, receiver := rig.Start(t), rig.NewReceiver(t)
	member, shop := server.Member("ada@example.com"), server.Member("ada@example.com", "--scopes", "track")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "trackConversions": true})
	endpoint := member.CreateEndpoint(rig.JSON{"url": receiver.URL, "events": []string{"link.converted"}})
	id := clickIDOf(t, server.Visitor(rig.Windows), made.ShortURL+"?utm_source=mail")
	const customer = "ann+1/x@shop.example"

	t.Run("an event counts once", func(t *testing.T) {
		var created atomic.Int32
		var racing sync.WaitGroup
		for range 8 {
			racing.Go(func() {
				answer, err := shop.Try(http.MethodPost, "/api/v1/conversions", saleOf("order-1", rig.JSON{"clickId": id, "customerId": customer}))
				if assert.NoError(t, err) && assert.Contains(t, answer.Body, `"attributed":true`) && answer.Status == http.StatusCreated {
					created.Add(1)
				}
			})
		}
		racing.Wait()
		assert.EqualValues(t, 1, created.Load())
		var delivered conversion.Detail
		require.NoError(t, json.Unmarshal(receiver.WaitEvents(endpoint.Secret, 1)[0].Data, &delivered))
		assert.Equal(t, []any{made.ID, "order-1"}, []any{delivered.LinkID, delivered.EventID})
	})

	t.Run("an id that leads nowhere is no error", func(t *testing.T) {
		for _, mangled := range []string{"", id[:len(id)-1], id + "A", id[:9] + "\n" + id[9:], strings.ToUpper(id), "\x00", strings.Repeat("é", 9000)} {
			assert.Contains(t, convert(shop.In(t), saleOf("lost", rig.JSON{"clickId": mangled}), http.StatusOK).Reason, "no such click")
		}
		assert.Contains(t, convert(shop.In(t), saleOf("lost", rig.JSON{"clickId": nil}), http.StatusOK).Reason, "no such click")
		assert.False(t, convert(server.Member("bob@example.com").In(t), saleOf("lost", rig.JSON{"clickId": id}), http.StatusOK).Attributed)
		assert.False(t, convert(shop.In(t), saleOf("lost", rig.JSON{"customerId": "stranger"}), http.StatusOK).Attributed)
	})

	t.Run("a click is credited for the workspace's days, and a customer for good", func(t *testing.T) {
		shop, inDays := shop.In(t), func(days int) time.Time { return time.Now().AddDate(0, 0, days) }
		convert(shop, rig.JSON{"type": "lead", "eventId": "day-89", "clickId": id, "at": inDays(89)}, http.StatusCreated)
		late := rig.JSON{"type": "lead", "eventId": "day-91", "clickId": id, "at": inDays(91)}
		assert.Contains(t, convert(shop, late, http.StatusOK).Reason, "too old")
		member.In(t).Patch("/api/v1/workspace", rig.JSON{"attributionDays": 366}).Expect(http.StatusUnprocessableEntity)
		member.In(t).Patch("/api/v1/workspace", rig.JSON{"attributionDays": 120}).Expect(http.StatusOK)
		convert(shop, late, http.StatusCreated)
		renewal := saleOf("renewal", rig.JSON{"customerId": customer, "clickId": "mangled", "amount": 500, "currency": "jpy", "at": inDays(365)})
		assert.Equal(t, id, convert(shop, renewal, http.StatusCreated).ClickID)
		convert(shop, saleOf("refund", rig.JSON{"type": "refund", "customerId": customer, "amount": 900}), http.StatusCreated)
	})

	t.Run("bad input is named", func(t *testing.T) {
		for field, values := range map[string][]any{
			"amount": {0, -1, 12.5, "12", 1e13, 1e30, nil}, "currency": {"", "EURO", "ABC", nil}, "type": {"click"},
			"eventId": {"", "a\x00", strings.Repeat("x", 256)}, "at": {"1999-01-01T00:00:00Z", "2201-01-01T00:00:00Z"},
		} {
			for _, value := range values {
				refusal := shop.In(t).Post("/api/v1/conversions", saleOf("bad", rig.JSON{"clickId": id, field: value}))
				assert.Contains(t, refusal.Expect(http.StatusUnprocessableEntity).Body, field, value)
			}
		}
		unnamed := shop.In(t).Post("/api/v1/conversions", saleOf("bad", nil)).Expect(http.StatusUnprocessableEntity)
		assert.Contains(t, unnamed.Body, "or customerId is required")
		shop.In(t).With("Origin", "https://shop.example").Post("/api/v1/conversions", saleOf("bad", rig.JSON{"clickId": id})).Expect(http.StatusForbidden)
	})

	t.Run("erasing a customer keeps the sums", func(t *testing.T) {
		member, later := member.In(t), rig.NewReceiver(t)
		member.WaitVisits(1)
		assert.Len(t, conversionsOf(member, "customerId="+url.QueryEscape(customer)), 3)
		member.Delete("/api/v1/customers/" + url.PathEscape(customer)).Expect(http.StatusNoContent)
		assert.False(t, convert(shop.In(t), saleOf("after", rig.JSON{"customerId": customer}), http.StatusOK).Attributed)
		assert.Equal(t, link.ConversionTotals{Leads: 2, Sales: 2, Revenue: money.Sums{"EUR": 12000, "JPY": 500}}, member.Link(made.ID).ConversionTotals)
		assert.Len(t, conversionsOf(member, "source=mail&type=sale&type=lead"), 4)
		assert.Empty(t, conversionsOf(member, "exclude=platform:desktop"))

		exported := member.Get("/api/v1/exports/conversions").Expect(http.StatusOK).Body
		assert.Equal(t, 6, strings.Count(exported, "\n"))
		assert.NotContains(t, exported, customer)
		replaying := member.CreateEndpoint(rig.JSON{"url": later.URL, "events": []string{"link.converted"}})
		replay := member.Post("/api/v1/webhooks/"+replaying.ID.String()+"/replay", rig.JSON{"from": time.Now().Add(-time.Hour)})
		require.Less(t, replay.Status, http.StatusMultipleChoices, replay.Body)
		for _, event := range later.WaitEvents(replaying.Secret, 2) {
			assert.Equal(t, webhook.LinkConverted, event.Type)
			assert.NotContains(t, string(event.Data), "customerId")
		}
	})

	t.Run("they survive a kill and a restore", func(t *testing.T) {
		convert(shop.In(t), saleOf("last", rig.JSON{"clickId": id}), http.StatusCreated)
		server.Kill()
		restored := rig.New(t)
		restored.MustRun("restore", backUp(t, server))
		member := restored.Start().Bearer(member.Token)
		convert(member, saleOf("last", rig.JSON{"clickId": id}), http.StatusOK)
		convert(member, saleOf("restored", rig.JSON{"clickId": id}), http.StatusCreated)
		assert.Len(t, conversionsOf(member, "source=mail"), 7)
	})
}

func TestAConversionComesAfterItsVisitHasExpired(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_VISIT_RETENTION=1s")
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/?utm_source=mail", "trackConversions": true})
	id := clickIDOf(t, server.Visitor(rig.Windows), made.ShortURL)
	rig.Eventually(t, "the visit has come and gone", func() bool { return member.Link(made.ID).Clicks == 1 && len(member.WaitVisits(0)) == 0 })
	convert(member, saleOf("late", rig.JSON{"clickId": id}), http.StatusCreated)
	assert.Len(t, conversionsOf(member, "source=mail&destination="+url.QueryEscape(made.URL)), 1)
}

func TestAConversionComesToAnotherReplicaBeforeItsClickIsStored(t *testing.T) {
	t.Parallel()
	storetest.NeedPostgres(t)
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	shop := server.Replica().Start().Bearer(member.Token)
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/?utm_source=mail", "trackConversions": true})
	release := holdVisits(t, server)
	id := clickIDOf(t, server.Visitor(rig.Windows), made.ShortURL)
	assert.Equal(t, made.ID, convert(shop, saleOf("early", rig.JSON{"clickId": id, "customerId": "ann"}), http.StatusCreated).LinkID)
	convert(shop, saleOf("renewal", rig.JSON{"customerId": "ann"}), http.StatusCreated)
	assert.True(t, conversionsOf(shop, "")[1].ClickPending)
	release()
	member.WaitVisits(1)
	assert.Len(t, conversionsOf(shop, "source=mail"), 2)
}

func TestAnABTestEndsInADecision(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "trackConversions": true, "split": []rig.JSON{
		{"url": "https://shop.example/a", "weight": 1}, {"url": "https://shop.example/b", "weight": 1},
	}})
	path := "/api/v1/links/" + made.ID.String()
	report := func() split.Report {
		return rig.Decode[split.Report](member.Get(path + "/split").Expect(http.StatusOK))
	}
	assert.Empty(t, report().Winner)

	var onB split.Counts
	visitors := server.Visitor(rig.Windows)
	for i := range 150 {
		person := visitors.With("X-Forwarded-For", "203.0.113."+strconv.Itoa(i))
		id, wentToB := strings.CutPrefix(person.Get(made.ShortURL).Location(), "https://shop.example/b?sp_click=")
		if !wentToB {
			continue
		}
		if onB.Visitors++; onB.Visitors%3 == 0 {
			onB.Converted++
			convert(member, rig.JSON{"type": "lead", "eventId": "lead" + id, "clickId": id}, http.StatusCreated)
			convert(member, saleOf("sale"+id, rig.JSON{"clickId": id}), http.StatusCreated)
		}
	}
	member.WaitVisits(150)
	decided := report()
	assert.Equal(t, "B", decided.Winner)
	assert.Equal(t, []split.Counts{{Visitors: 150 - onB.Visitors}, onB}, []split.Counts{decided.Variants[0].Counts, decided.Variants[1].Counts})

	member.Post(path+"/split/finish", rig.JSON{"variant": "C"}).Expect(http.StatusUnprocessableEntity)
	member.Post(path+"/split/finish", rig.JSON{"variant": "B"}).Expect(http.StatusOK)
	member.Post(path+"/split/finish", rig.JSON{"variant": "A"}).Expect(http.StatusConflict)
	assert.Equal(t, "https://shop.example/b", server.Visitor(rig.Curl).Get(made.ShortURL).Location())
	assert.True(t, report().Ended)
	edit := rig.Decode[rig.Page[link.Record]](member.Get(path + "/history")).Items[0]
	member.Post(path+"/history/"+edit.ID.String()+"/undo", nil).Expect(http.StatusOK)
	assert.Equal(t, decided, report())
}

func TestAnABTestComparesOnlyThoseWhoCouldConvert(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, clicks := server.Member("ada@example.com"), 0
	against := func(url string) []rig.JSON {
		return []rig.JSON{{"url": "https://shop.example/a", "weight": 1}, {"url": url, "weight": 1}}
	}
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "split": against("https://shop.example/b")})
	path := "/api/v1/links/" + made.ID.String()
	visitorsAfter := func(more int) (visitors int64) {
		for range more {
			clicks++
			server.Visitor(rig.Windows).With("X-Forwarded-For", "203.0.113."+strconv.Itoa(clicks)).Get(made.ShortURL).Location()
		}
		member.WaitVisits(clicks)
		for _, variant := range rig.Decode[split.Report](member.Get(path + "/split").Expect(http.StatusOK)).Variants {
			visitors += variant.Visitors
		}
		return visitors
	}
	assert.EqualValues(t, 20, visitorsAfter(20))
	member.Patch("/api/v1/workspace", rig.JSON{"trackConversions": true}).Expect(http.StatusOK)
	assert.EqualValues(t, 15, visitorsAfter(15), "those before had no click id")
	member.Patch(path, rig.JSON{"split": against("https://shop.example/c")}).Expect(http.StatusOK)
	assert.EqualValues(t, 10, visitorsAfter(10), "those before could not get C")
}

func TestWhereARefundGoesAndThatATrackTokenReadsNothing(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, shop := server.Member("ada@example.com"), server.Member("ada@example.com", "--scopes", "track")
	first := member.CreateLink(rig.JSON{"url": "https://shop.example/1", "trackConversions": true})
	second := member.CreateLink(rig.JSON{"url": "https://shop.example/2", "trackConversions": true})
	sold, later := clickIDOf(t, server.Visitor(rig.Windows), first.ShortURL), clickIDOf(t, server.Visitor(rig.Windows), second.ShortURL)
	sale := saleOf("order-1", rig.JSON{"clickId": sold, "customerId": "ann-secret"})
	assert.Equal(t, convert(shop, sale, http.StatusCreated), convert(shop, sale, http.StatusOK))
	convert(shop, rig.JSON{"type": "lead", "eventId": "newsletter", "clickId": later, "customerId": "ann-secret"}, http.StatusCreated)

	guess := shop.Post("/api/v1/conversions", rig.JSON{"type": "lead", "eventId": "order-1", "clickId": ""}).Expect(http.StatusOK)
	assert.Contains(t, guess.Body, "reported before")
	for _, secret := range []string{"ann-secret", "12900", sold} {
		assert.NotContains(t, guess.Body, secret)
	}

	refund := func(eventID, field, value string) rig.JSON {
		return saleOf(eventID, rig.JSON{"type": "refund", "amount": 100, field: value, "at": time.Now().AddDate(0, 0, 95)})
	}
	assert.Equal(t, second.ID, convert(shop, refund("by customer", "customerId", "ann-secret"), http.StatusCreated).LinkID)
	assert.Equal(t, first.ID, convert(shop, refund("by click", "clickId", sold), http.StatusCreated).LinkID)
	assert.False(t, convert(shop, refund("of no sale", "clickId", later), http.StatusOK).Attributed)
	assert.Equal(t, second.ID, convert(shop, saleOf("order-2", rig.JSON{"customerId": "ann-secret"}), http.StatusCreated).LinkID)
	assert.Equal(t, later, convert(shop, saleOf("order-3", rig.JSON{"customerId": "ann-secret", "clickId": nil}), http.StatusCreated).ClickID)
}

func TestABurstOverAPatternsValuesMarksItsConversionsToo(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, scanner := server.Member("ada@example.com"), server.Visitor(rig.Windows)
	member.CreateLink(rig.JSON{"key": "p/{id}", "url": "https://shop.example/p/{id}", "trackConversions": true})
	convert(member, rig.JSON{"type": "lead", "eventId": "early", "clickId": clickIDOf(t, scanner, "/p/1")}, http.StatusCreated)
	member.WaitVisits(1)
	for _, path := range []string{"/p/2", "/p/3", "/p/4"} {
		scanner.Get(path).Location()
	}
	if visits := member.WaitVisits(4); visits[3].At.Sub(visits[0].At) > visit.BurstWindow {
		t.Skip("the machine is too busy to click a burst")
	}
	assert.Len(t, conversionsOf(member, "suspect=true"), 1)
}
