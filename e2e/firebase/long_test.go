package firebase

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/click"
	"signpost/e2e/rig"
)

func TestALongLinkLeadsOnlyWhereItsDomainAllows(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member(owner)
	server.VerifyDomain(owner, host)
	desktop, iPhone := server.Visitor(rig.Windows).With("Host", host), server.Visitor(rig.IPhone).With("Host", host)
	long := "/?link=" + url.QueryEscape(sale+"?a=1&b=2")

	assert.Contains(t, desktop.Get(long).Expect(http.StatusBadRequest).Body, "long links are not allowed")
	member.Patch(member.DomainPath(host), rig.JSON{"longLinkPatterns": []string{"a)|(b"}}).Expect(http.StatusUnprocessableEntity)
	member.Patch(member.DomainPath(host), rig.JSON{"default": true, "longLinkPatterns": []string{`https://shop\.example(/.*)?`}}).Expect(http.StatusOK)
	member.RegisterShop()
	server.Visitor(rig.Windows).Get(long).Expect(http.StatusBadRequest) // the base domain's list is its own

	assert.Equal(t, sale+"?a=1&b=2", desktop.Get(long).Location())
	assert.Equal(t, sale+"?a=1&b=2&utm_source=mail", desktop.Get("/app"+long+"&utm_source=mail").Location())
	assert.Equal(t, sale+"/wide", desktop.Get(long+"&ofl="+sale+"/wide").Location())
	const onIOS = "&ibi=example.shop&isi=123456789"
	assert.Equal(t, rig.AppStore+"?ct=mail", iPhone.Get(long+onIOS+"&efr=1&ct=mail").Location())
	assert.Contains(t, iPhone.Get(long+onIOS).Expect(http.StatusOK).Body, `href="example.shop://link?url=https%3A%2F%2Fgo.shop.example%2F%3Flink%3D`)
	assert.Contains(t, server.Visitor(rig.Slackbot).With("Host", host).Get(long+"&st=Spring").Body, `content="Spring"`)
	opened := server.Visitor("Shop/1.0").Post("/api/v1/resolve", rig.JSON{"url": "https://" + host + long + onIOS, "platform": "ios"})
	assert.Equal(t, sale+"?a=1&b=2", rig.Decode[click.Opening](opened.Expect(http.StatusOK)).DeepLink)
	copied := regexp.MustCompile(`data-link="(.*?)"`).FindStringSubmatch(iPhone.Get(long + onIOS).Body)[1]
	installed := server.Visitor("Shop/1.0").Post("/api/v1/installs", rig.JSON{"token": html.UnescapeString(copied), "platform": "ios"})
	assert.Equal(t, opened.Body, installed.Expect(http.StatusOK).Body)

	const other = "https://other.example/"
	for _, refused := range []string{
		"/?link=" + other, "/?link=https://shop.example.other.example/", "/?link=https://shop.example@other.example/", "/?link=" + other + sale,
		"/?link=", long + "&ofl=" + other, long + "&ofl=javascript:alert(1)", long + "&apn=example.shop&afl=" + other, long + "&apn=example.other",
		long + onIOS + "&ifl=" + other, long + onIOS + "&ipfl=" + other, long + "&ibi=example.other&isi=1",
	} {
		assert.Equal(t, http.StatusBadRequest, desktop.Get(refused).Status, refused)
	}
	member.Post("/v1/shortLinks", rig.JSON{"longDynamicLink": prefix + "/?link=" + other}).Expect(http.StatusOK) // a token needs no list

	stored := member.CreateLink(rig.JSON{"url": sale, "key": "sale"})
	for path, tested := range map[string]string{"/sale?d=1": stored.ShortURL, long + "&d=1": "https://" + host + long} {
		assert.Equal(t, server.URL+"/-/tester?url="+url.QueryEscape(tested), desktop.Get(path).Location())
		member.Post("/api/v1/tester", rig.JSON{"url": tested}).Expect(http.StatusOK)
	}
	assert.Equal(t, sale, desktop.Get("/sale?link="+other).Location(), "a stored key comes first")
	assert.Len(t, member.WaitVisits(1), 1, "long links and the tester count nothing")
}
