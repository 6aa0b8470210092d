// Package firebase tests the built binary as Firebase's users meet it. It stands apart
// because Google's client is slow to compile.
package firebase

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	google "google.golang.org/api/firebasedynamiclinks/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"signpost/e2e/rig"
)

const (
	owner, host = "ada@example.com", "go.shop.example"
	prefix      = "https://" + host + "/app"
	sale        = "https://shop.example/sale"
)

func TestMain(m *testing.M) {
	rig.Main(m)
}

func googlesClient(t *testing.T, server *rig.Server, token string) *google.Service {
	require.NotEmpty(t, token, "with no key, the client would look for the machine's own credentials")
	service, err := google.NewService(t.Context(), option.WithAPIKey(token), option.WithEndpoint(server.URL+"/"))
	require.NoError(t, err)
	return service
}

func assertRefused(t *testing.T, err error, code int, status, message string) {
	t.Helper()
	var refusal *googleapi.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, code, refusal.Code)
	assert.Contains(t, refusal.Message, message)
	assert.Contains(t, refusal.Body, `"status":"`+status+`"`)
}

func TestGooglesClientMakesLinks(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	createOnly := server.Member(owner, "--scopes", "create")
	server.VerifyDomain(owner, host)
	client := googlesClient(t, server, createOnly.Token)
	shorten := func(long, suffix string) (*google.CreateShortDynamicLinkResponse, error) {
		return client.ShortLinks.Create(&google.CreateShortDynamicLinkRequest{LongDynamicLink: long, Suffix: &google.Suffix{Option: suffix}}).Do()
	}
	info := &google.DynamicLinkInfo{
		DomainUriPrefix: prefix, Link: sale,
		AndroidInfo:       &google.AndroidInfo{AndroidPackageName: "example.shop", AndroidFallbackLink: sale + "/android", AndroidMinPackageVersionCode: "42"},
		IosInfo:           &google.IosInfo{IosBundleId: "example.shop", IosAppStoreId: "123456789", IosIpadFallbackLink: sale + "/ipad"},
		NavigationInfo:    &google.NavigationInfo{EnableForcedRedirect: true},
		DesktopInfo:       &google.DesktopInfo{DesktopFallbackLink: sale + "/wide"},
		SocialMetaTagInfo: &google.SocialMetaTagInfo{SocialTitle: "Spring sale"},
		AnalyticsInfo: &google.AnalyticsInfo{
			GooglePlayAnalytics: &google.GooglePlayAnalytics{UtmSource: "poster"}, ItunesConnectAnalytics: &google.ITunesConnectAnalytics{Pt: "77"},
		},
	}

	made, err := client.ShortLinks.Create(&google.CreateShortDynamicLinkRequest{DynamicLinkInfo: info}).Do()
	require.NoError(t, err)
	assert.Regexp(t, "^"+prefix+"/[A-Za-z0-9]{17}$", made.ShortLink)
	assert.Equal(t, made.ShortLink+"?d=1", made.PreviewLink)
	visit := func(userAgent string) rig.Response {
		return server.Visitor(userAgent).With("Host", host).Get(made.ShortLink[len("https://"+host):])
	}
	assert.Equal(t, rig.AppStore+"?pt=77", visit(rig.IPhone).Location())
	assert.Equal(t, sale+"/wide?utm_source=poster", visit(rig.Windows).Location())
	assert.Contains(t, visit(rig.AndroidChrome).Body, "#Intent;scheme=https;package=example.shop;")
	assert.Contains(t, visit(rig.Slackbot).Body, `content="Spring sale"`)

	long := prefix + "/?link=" + sale + "&apn=example.shop&afl=" + sale + "/android&amv=42&ibi=example.shop&isi=123456789&ipfl=" + sale +
		"/ipad&efr=1&ofl=" + sale + "/wide&st=Spring%20sale&utm_source=poster&pt=77&colour=red"
	again, err := shorten(long, "UNGUESSABLE")
	require.NoError(t, err)
	assert.Equal(t, made.ShortLink, again.ShortLink, "both forms are the same request")
	require.Len(t, again.Warning, 1)
	assert.Equal(t, "UNRECOGNIZED_PARAM", again.Warning[0].WarningCode)
	short, err := shorten(long, "SHORT")
	require.NoError(t, err)
	assert.Regexp(t, "^"+prefix+"/[A-Za-z0-9]{5}$", short.ShortLink)

	named := &google.CreateManagedShortLinkRequest{DynamicLinkInfo: info, Name: "Poster", Suffix: &google.Suffix{Option: "CUSTOM", CustomSuffix: "spring"}}
	managed, err := client.ManagedShortLinks.Create(named).Do()
	require.NoError(t, err)
	assert.Equal(t, prefix+"/spring", managed.ManagedShortLink.Link)
	assert.Equal(t, "Poster", managed.ManagedShortLink.LinkName)

	named.Name = "Another"
	_, err = client.ManagedShortLinks.Create(named).Do()
	assertRefused(t, err, http.StatusConflict, "ALREADY_EXISTS", "is taken")
	_, err = shorten(prefix+"/?apn=example.shop", "")
	assertRefused(t, err, http.StatusBadRequest, "INVALID_ARGUMENT", "link: is required")
	_, err = shorten("https://shop.page.link/?link="+sale, "")
	assertRefused(t, err, http.StatusBadRequest, "INVALID_ARGUMENT", "domainUriPrefix: is not a verified domain")
	_, err = client.V1.GetLinkStats(made.ShortLink).DurationDays(7).Do()
	assertRefused(t, err, http.StatusForbidden, "PERMISSION_DENIED", "read scope")
	createOnly.Get("/api/v1/links").Expect(http.StatusForbidden)
	_, err = googlesClient(t, server, "AIzaOldKey").ShortLinks.Create(&google.CreateShortDynamicLinkRequest{LongDynamicLink: long}).Do()
	assertRefused(t, err, http.StatusUnauthorized, "UNAUTHENTICATED", "token")

	for _, bad := range []string{"", "[]", "{}", `{"dynamicLinkInfo": {"link": 1}}`, `{"longDynamicLink": "%zz?link=a.example"}`} {
		assert.Contains(t, createOnly.Post("/v1/shortLinks", bad).Expect(http.StatusBadRequest).Body, "INVALID_ARGUMENT", bad)
	}
	webPage := server.Visitor(rig.Windows).With("Origin", "https://shop.example").With("Access-Control-Request-Method", "POST")
	assert.Equal(t, "*", webPage.Do(http.MethodOptions, "/v1/shortLinks", nil).Expect(http.StatusNoContent).Header.Get("Access-Control-Allow-Origin"))
}

func TestGooglesClientReadsStats(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member(owner)
	made := member.CreateLink(rig.JSON{"url": sale, "key": "app/봄"})
	for _, userAgent := range []string{rig.IPhone, rig.IPhone, rig.Windows, rig.Slackbot} {
		server.Visitor(userAgent).Get(made.ShortURL).Location()
	}
	server.Visitor("Shop/1.0").Post("/api/v1/resolve", rig.JSON{"url": made.ShortURL, "platform": "android"}).Expect(http.StatusOK)
	member.WaitVisits(5)

	stats, err := googlesClient(t, server, member.Token).V1.GetLinkStats(made.ShortURL).DurationDays(7).Do()
	require.NoError(t, err)
	assert.ElementsMatch(t, []*google.DynamicLinkEventStat{
		{Platform: "IOS", Event: "CLICK", Count: 2}, {Platform: "DESKTOP", Event: "CLICK", Count: 1}, {Platform: "ANDROID", Event: "APP_RE_OPEN", Count: 1},
	}, stats.LinkEventStats)

	_, err = googlesClient(t, server, server.Member("bob@example.com").Token).V1.GetLinkStats(made.ShortURL).DurationDays(7).Do()
	assertRefused(t, err, http.StatusNotFound, "NOT_FOUND", "no such link")
}

func TestSnakeCaseMeansTheSameAsCamelCase(t *testing.T) {
	t.Parallel()
	member := rig.Start(t).Member(owner)
	shorten := func(body string) google.CreateShortDynamicLinkResponse {
		return rig.Decode[google.CreateShortDynamicLinkResponse](member.Post("/v1/shortLinks", body).Expect(http.StatusOK))
	}
	camel := shorten(`{"dynamicLinkInfo": {"link": "https://shop.example/a_b", "androidInfo": {"androidPackageName": "example.shop"},
		"analyticsInfo": {"googlePlayAnalytics": {"utmSource": "my_mail"}}}}`)
	snake := shorten(`{"dynamic_link_info": {"link": "https://shop.example/a_b", "android_info": {"android_package_name": "example.shop"},
		"analytics_info": {"google_play_analytics": {"utm_source": "my_mail"}}}}`)
	assert.Equal(t, camel, snake)

	mistyped := shorten(`{"dynamicLinkInfo": {"link": "https://shop.example/", "androidInf": {}}}`)
	require.Len(t, mistyped.Warning, 1)
	assert.Contains(t, mistyped.Warning[0].WarningMessage, "androidInf")
}
