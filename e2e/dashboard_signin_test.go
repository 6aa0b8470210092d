package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

func TestAStrangerConfirmsALinkByMail(t *testing.T) {
	t.Parallel()
	inbox, receiver := mailtest.Start(t), rig.NewReceiver(t)
	server := rig.Start(t, "SIGNPOST_SIGNUP=open", "SIGNPOST_SMTP_URL="+inbox.URL())

	t.Run("from the form, with every field", func(t *testing.T) {
		typed := url.Values{
			"email": {"bo@shop.example"}, "url": {"https://shop.example/sale"}, "key": {"spring"}, "desktopUrl": {"https://shop.example/wide"},
			"ios.deepLink": {"shop://sale"}, "ios.fallbackUrl": {"https://shop.example/ios"},
			"android.deepLink": {"shop://sale"}, "android.fallbackUrl": {"https://shop.example/android"}, "android.package": {"example.shop"},
			"preview.title": {"Spring"}, "preview.description": {"Half price"}, "preview.image": {"https://shop.example/spring.png"},
			"preview.headHtml": {`<meta name="theme-color" content="green">`}, "webhookUrl": {receiver.URL},
		}
		home := newFormClient(t, server).get("/")
		_, offered := home.form("/")
		for name := range typed {
			assert.Contains(t, offered, name)
		}
		assert.Contains(t, home.submit("/", typed).expect(http.StatusOK).text(), "Check your mail")

		mailed := urlInMail(t, inbox, "bo@shop.example")
		newFormClient(t, server).get(mailed).expect(http.StatusOK)
		server.Visitor(rig.Windows).In(t).Get("/spring").Expect(http.StatusNotFound)

		phone := newFormClient(t, server)
		confirmation, otherTab := phone.get(mailed), phone.get(mailed)
		made := confirmation.submit("/-/signin/", nil).expect(http.StatusCreated)
		assert.Contains(t, made.Body, `data-copy="`+server.URL+`/spring"`)
		assert.Equal(t, made.Body, confirmation.submit("/-/signin/", nil).expect(http.StatusCreated).Body, "a second click")
		otherTab.submit("/-/signin/", nil).expect(http.StatusGone)
		assert.Contains(t, phone.get("/-/links").text(), "spring")

		var destination string
		rig.Eventually(t, "the key is no longer remembered as unknown", func() bool {
			destination = server.Visitor(rig.Windows).In(t).Get("/spring").Header.Get("Location")
			return destination != ""
		})
		assert.Equal(t, "https://shop.example/wide", destination)
		assert.Contains(t, server.Visitor(rig.Slackbot).In(t).Get("/spring").Body, "Half price")
		receiver.WaitVisits(regexp.MustCompile(`whsec_\S+`).FindString(made.text()), 2)
	})

	t.Run("from the API, for a key that is taken meanwhile", func(t *testing.T) {
		stranger := server.Visitor(rig.Curl).In(t)
		stranger.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/"}).Expect(http.StatusUnauthorized)
		stranger.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/cy", "key": "autumn", "email": "cy@shop.example"}).Expect(http.StatusAccepted)
		server.Member("ann@shop.example").In(t).CreateLink(rig.JSON{"url": "https://shop.example/ann", "key": "autumn"})

		refused := newFormClient(t, server).get(urlInMail(t, inbox, "cy@shop.example")).submit("/-/signin/", nil).expect(http.StatusConflict)
		assert.Contains(t, refused.text(), "Key is taken")
		refused.submit("/", url.Values{"key": {"fall"}}).expect(http.StatusCreated)
		own := rig.Decode[rig.Page[link.Link]](server.Member("cy@shop.example").In(t).Get("/api/v1/links")).Items
		require.Len(t, own, 1)
		assert.Equal(t, "https://shop.example/cy", own[0].URL)
	})

	t.Run("with no mail for a mistake, and few to one address", func(t *testing.T) {
		home, sent := newFormClient(t, server).get("/"), len(inbox.Messages())
		refused := home.submit("/", url.Values{"email": {"di@shop.example"}, "url": {"javascript:f()"}}).expect(http.StatusUnprocessableEntity)
		_, kept := refused.form("/")
		assert.Equal(t, "di@shop.example", kept.Get("email"))
		assert.Len(t, inbox.Messages(), sent)

		const allowed = 5
		for i := range allowed {
			home.submit("/", url.Values{"email": {fmt.Sprintf("di+%d@shop.example", i)}, "url": {"shop.example"}}).expect(http.StatusOK)
		}
		home.submit("/", url.Values{"email": {"di@shop.example"}, "url": {"shop.example"}}).expect(http.StatusTooManyRequests)
		assert.Len(t, inbox.Messages(), sent+allowed)
	})
}

func TestByInvitationOnlyMembersSignIn(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ann := server.Member("ann@shop.example")
	made := ann.CreateLink(rig.JSON{"url": "https://shop.example/"})

	stranger := newFormClient(t, server.Server)
	stranger.get("/").submit("/-/signin", url.Values{"email": {"eve@shop.example"}}).expect(http.StatusOK)
	server.Visitor(rig.Curl).Post("/api/v1/links", rig.JSON{"url": "https://shop.example/", "email": "eve@shop.example"}).Expect(http.StatusUnauthorized)
	assert.Empty(t, server.mail.Messages())

	member := newFormClient(t, server.Server)
	member.header.Set("Accept", "text/html")
	wanted := "/-/analytics?link=" + made.ID.String()
	member.get(wanted).submit("/-/signin", url.Values{"email": {"ann@shop.example"}}).expect(http.StatusOK)
	arrived := member.get(server.mailedURL("ann@shop.example")).submit("/-/signin/", nil).expect(http.StatusOK)
	assert.Equal(t, wanted, arrived.url.RequestURI())
	assert.Contains(t, arrived.Header.Get("Content-Security-Policy"), "default-src 'self'")

	list := member.get("/-/links")
	member.header.Set("Sec-Fetch-Site", "cross-site")
	list.submit("/-/links", url.Values{"url": {"https://elsewhere.example/"}}).expect(http.StatusForbidden)
	assert.NotContains(t, ann.Get("/api/v1/links").Body, "elsewhere")
}

func TestWithNoSMTPTheMailGoesToTheLog(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_SIGNUP=open")
	assert.Regexp(t, `WARN.*SIGNPOST_SMTP_URL`, server.Log())
	stranger := newFormClient(t, server)
	stranger.get("/").submit("/", url.Values{"email": {"bo@shop.example"}, "url": {"shop.example"}}).expect(http.StatusOK)
	var logged string
	rig.Eventually(t, "the mail is logged", func() bool {
		logged = regexp.MustCompile(`/-/signin/[\w.-]+`).FindString(server.Log())
		return logged != ""
	})
	stranger.get(logged).submit("/-/signin/", nil).expect(http.StatusCreated)
	assert.False(t, strings.Contains(stranger.get("/-/settings").Body, "/-/settings/server"), "a stranger is not the operator")
}
