package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/abuse"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/transfer"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

const (
	operatorEmail = "operator@example.com"
	strangerEmail = "stranger@example.com"
	operatorAPI   = "/api/v1/operator"
)

// publicServer has open sign-up, an operator, and a stranger with a workspace of their own.
type publicServer struct {
	*rig.Server
	inbox                       *mailtest.Server
	operator, stranger, visitor *rig.Client
}

func startPublicServer(t *testing.T, settings ...string) publicServer {
	inbox := mailtest.Start(t)
	server := rig.Start(t, append(settings, "SIGNPOST_SIGNUP=open", "SIGNPOST_SMTP_URL="+inbox.URL())...)
	return publicServer{server, inbox, server.Member(operatorEmail), server.Member(strangerEmail), server.Visitor(rig.Windows)}
}

// ownDomain gives the stranger a verified domain, and returns its path in the API.
func (s publicServer) ownDomain(t *testing.T, host string) string {
	s.MustRun("domain", "verify", host, "--email", strangerEmail)
	rig.Eventually(t, "the domain is served", func() bool { return s.visitor.With("Host", host).Get("/").Status == http.StatusNotFound })
	all := rig.Decode[rig.Page[domains.Domain]](s.stranger.Get("/api/v1/domains")).Items
	return "/api/v1/domains/" + all[len(all)-1].ID.String()
}

func (s publicServer) awaitStatus(t *testing.T, path string, status int) {
	rig.Eventually(t, fmt.Sprint(path, " answers ", status), func() bool { return s.visitor.Get(path).Status == status })
}

// inEveryURLField returns, by the field's name, a link that holds a URL there.
func inEveryURLField(address string) map[string]rig.JSON {
	requests := map[string]rig.JSON{
		"rules[0].url": {"rules": []rig.JSON{{"platforms": []string{"ios"}, "url": address}}},
		"split[0].url": {"split": []rig.JSON{{"weight": 1, "url": address}}},
	}
	for _, field := range strings.Fields("desktopUrl endedUrl webhookUrl preview.image ios.deepLink ios.fallbackUrl ios.ipadFallbackUrl android.deepLink android.fallbackUrl") {
		if requests[field] = (rig.JSON{field: address}); strings.Contains(field, ".") {
			object, name, _ := strings.Cut(field, ".")
			requests[field] = rig.JSON{object: rig.JSON{name: address}}
		}
	}
	for _, request := range requests {
		request["url"] = "https://shop.example"
	}
	requests["url"] = rig.JSON{"url": address}
	return requests
}

func TestBlockedHostsAndLoopsAreRefusedOnEveryWayIn(t *testing.T) {
	t.Parallel()
	s := startPublicServer(t)
	domain := s.ownDomain(t, "go.shop.example")
	s.operator.Post(operatorAPI+"/hosts/block", "phish.example").Expect(http.StatusOK)
	edited := "/api/v1/links/" + s.stranger.CreateLink(rig.JSON{"url": "https://shop.example"}).ID.String()
	for _, place := range []rig.JSON{{"key": "abc"}, {"key": "a"}, {"key": "a", "domain": "go.shop.example"}} {
		place["url"] = "https://shop.example"
		s.stranger.CreateLink(place)
	}

	for address, cause := range map[string]string{
		"https://bank.example@www.PHISH.example./x": "has blocked",
		s.URL + "/abc":                  "back to this server",
		"http://GO.shop.example.:080/a": "back to this server",
	} {
		refused := func(response rig.Response, field string) {
			t.Helper()
			assert.Contains(t, response.Body, cause, address)
			assert.Contains(t, response.Body, field, address)
		}
		for field, request := range inEveryURLField(address) {
			refused(s.stranger.Post("/api/v1/links", request).Expect(http.StatusUnprocessableEntity), "body."+field)
			refused(s.stranger.Patch(edited, request).Expect(http.StatusUnprocessableEntity), "body."+field)
		}
		for _, field := range []string{"rootUrl", "notFoundUrl"} {
			refused(s.stranger.Patch(domain, rig.JSON{field: address}).Expect(http.StatusUnprocessableEntity), field)
		}
		refused(s.stranger.Post("/api/v1/webhooks", rig.JSON{"url": address}).Expect(http.StatusUnprocessableEntity), "url")
		refused(s.stranger.Post("/api/v1/links/bulk/create", rig.JSON{"links": []rig.JSON{{"url": address}}}), `"failed":1`)
		refused(s.stranger.Post("/api/v1/imports", "url\n"+address+"\n"), `"created":0`)
		refused(s.stranger.Get("/api/v1/shorten?url="+url.QueryEscape(address)), "Bad URL")
		refused(s.stranger.Post("/v1/shortLinks", rig.JSON{"longDynamicLink": s.URL + "/?link=" + url.QueryEscape(address)}), "INVALID_ARGUMENT")
		refused(s.visitor.Post("/api/v1/links", rig.JSON{"url": address, "email": "new@example.com"}), "body.url")
	}

	port := s.URL[strings.LastIndex(s.URL, ":"):]
	for address, status := range map[string]int{
		"http://localhost" + port + "/a":  http.StatusUnprocessableEntity,
		"http://2130706433" + port + "/a": http.StatusUnprocessableEntity,
		s.URL + "/-/%2e%2e/a":             http.StatusUnprocessableEntity,
		s.URL + `/-/..\a`:                 http.StatusUnprocessableEntity,
		s.URL + "/-/images/a.png":         http.StatusCreated,
		"http://127.0.0.1:9/a":            http.StatusCreated,
		"https://www.go.shop.example/a":   http.StatusCreated,
	} {
		assert.Equal(t, status, s.stranger.Post("/api/v1/links", rig.JSON{"url": address}).Status, address)
	}
}

func TestBlockingAHostStopsWhatAlreadyLeadsThere(t *testing.T) {
	t.Parallel()
	s := startPublicServer(t)
	const bad = "https://www.phish.example/"
	s.stranger.Patch(s.ownDomain(t, "go.shop.example"), rig.JSON{"rootUrl": bad, "notFoundUrl": bad, "longLinkPatterns": []string{".*"}}).Expect(http.StatusOK)
	made := s.stranger.CreateLink(rig.JSON{"url": "https://shop.example", "desktopUrl": bad})
	mended := "/api/v1/links/" + s.stranger.CreateLink(rig.JSON{"url": bad}).ID.String()
	s.stranger.Patch(mended, rig.JSON{"url": "https://shop.example"}).Expect(http.StatusOK)
	onDomain := func() (statuses []int) {
		for _, path := range []string{"/", "/unknown", "/?link=" + bad} {
			statuses = append(statuses, s.visitor.With("Host", "go.shop.example").Get(path).Status)
		}
		return statuses
	}
	assert.Equal(t, bad, s.visitor.Get(made.ShortURL).Location())
	assert.Equal(t, []int{302, 302, 302}, onDomain())

	file := filepath.Join(t.TempDir(), "hosts")
	require.NoError(t, os.WriteFile(file, []byte("# a list\n0.0.0.0 phish.example\n0.0.0.0 spam.example\nnot a host\n"), 0o600))
	assert.Equal(t, "Blocked 2; 0 unchanged; 1 skipped.", s.MustRun("block", "--file", file))
	s.awaitStatus(t, made.ShortURL, http.StatusGone)
	assert.Equal(t, []int{404, 404, 400}, onDomain())
	assert.Equal(t, "desktopUrl", s.stranger.Link(made.ID).Warnings[0].Field)
	edit := rig.Decode[rig.Page[link.Record]](s.stranger.Get(mended + "/history")).Items[0]
	assert.Contains(t, s.stranger.Post(mended+"/history/"+edit.ID.String()+"/undo", nil).Expect(http.StatusUnprocessableEntity).Body, "has blocked")
	assert.Equal(t, []string{"spam.example"}, rig.Decode[rig.Page[string]](s.operator.Get(operatorAPI+"/hosts/blocked?search=SPAM")).Items)

	s.Stop()
	s.Start()
	s.visitor.Get(made.ShortURL).Expect(http.StatusGone)
	assert.Equal(t, abuse.BlocklistResult{Changed: 1}, rig.Decode[abuse.BlocklistResult](s.operator.Post(operatorAPI+"/hosts/unblock", "phish.example")))
	assert.Equal(t, bad, s.visitor.Get(made.ShortURL).Location())
	assert.Equal(t, []int{302, 302, 302}, onDomain())
}

func TestOnlyTheOperatorBringsBackADisabledLink(t *testing.T) {
	t.Parallel()
	s := startPublicServer(t)
	request := rig.JSON{"url": "https://phish.example", "key": "prize"}
	made := s.stranger.CreateLink(request)
	path, named := "/api/v1/links/"+made.ID.String(), rig.JSON{"url": made.ShortURL}
	s.visitor.Get("/prize").Expect(http.StatusFound)
	assert.Contains(t, s.MustRun("disable", made.ShortURL), strangerEmail)
	s.awaitStatus(t, "/prize", http.StatusGone)
	assert.Equal(t, made.ID, rig.Decode[rig.Page[abuse.Suspect]](s.operator.Get(operatorAPI + "/links/disabled")).Items[0].ID)

	s.stranger.Post("/api/v1/links", request).Expect(http.StatusConflict)
	assert.True(t, s.stranger.Link(made.ID).Disabled)
	s.stranger.Patch(path, rig.JSON{"disabled": false, "key": "renamed", "endedUrl": "https://phish.example", "expiresAt": "2020-01-01T00:00:00Z"}).Expect(http.StatusOK)
	s.visitor.Get("/renamed").Expect(http.StatusGone)
	edit := rig.Decode[rig.Page[link.Record]](s.stranger.Get(path + "/history")).Items[0]
	s.stranger.Post(path+"/history/"+edit.ID.String()+"/undo", nil).Expect(http.StatusOK)
	s.stranger.Post("/api/v1/imports", "key,url,disabled\nprize,https://phish.example,false\nPRIZE,https://phish.example/2,false\n").Expect(http.StatusOK)
	for _, spelling := range []string{"/prize", "/PRIZE", "/renamed", "/prize+"} {
		assert.NotContains(t, s.visitor.Get(spelling).Expect(http.StatusGone).Body, "phish.example")
	}

	for _, outsider := range []*rig.Client{s.stranger, s.Member(operatorEmail, "--scopes", "read,create,write")} {
		for _, list := range []string{"/reports", "/links/disabled", "/accounts/disabled", "/hosts/blocked"} {
			outsider.Get(operatorAPI + list).Expect(http.StatusForbidden)
		}
		for _, verb := range []string{"enable", "disable"} {
			outsider.Post(operatorAPI+"/links/"+verb, named).Expect(http.StatusForbidden)
			outsider.Post(operatorAPI+"/accounts/"+verb, rig.JSON{"email": strangerEmail}).Expect(http.StatusForbidden)
		}
		outsider.Post(operatorAPI+"/hosts/block", "shop.example").Expect(http.StatusForbidden)
		outsider.Post(operatorAPI+"/hosts/unblock", "shop.example").Expect(http.StatusForbidden)
		outsider.Delete(operatorAPI + "/reports/1").Expect(http.StatusForbidden)
	}

	s.operator.Post(operatorAPI+"/links/enable", named).Expect(http.StatusOK)
	s.visitor.Get("/prize").Expect(http.StatusFound)
	s.operator.Post(operatorAPI+"/links/disable", named).Expect(http.StatusOK)
	s.stranger.Delete(path).Expect(http.StatusNoContent)
	s.stranger.Post("/api/v1/links", request).Expect(http.StatusConflict)
	other := s.stranger.CreateLink(rig.JSON{"url": "https://phish.example"})
	s.stranger.Patch("/api/v1/links/"+other.ID.String(), rig.JSON{"key": "Prize"}).Expect(http.StatusConflict)
	s.visitor.Get("/prize").Expect(http.StatusNotFound)
}

func TestADisabledAccountStopsWithItsSessionsTokensAndLinks(t *testing.T) {
	t.Parallel()
	s := startPublicServer(t)
	browser := signedInClient(t, s.Server, s.inbox, strangerEmail)
	made, others := s.stranger.CreateLink(rig.JSON{"url": "https://phish.example"}), s.operator.CreateLink(rig.JSON{"url": "https://shop.example"})
	s.stranger.Post("/api/v1/invitations", rig.JSON{"email": "puppet@example.com", "role": "owner"}).Expect(http.StatusCreated)
	s.visitor.Get(made.ShortURL).Expect(http.StatusFound)

	s.operator.Post(operatorAPI+"/accounts/disable", rig.JSON{"email": strings.ToUpper(strangerEmail)}).Expect(http.StatusNoContent)
	s.visitor.Get(made.ShortURL).Expect(http.StatusGone)
	s.visitor.Get(others.ShortURL).Expect(http.StatusFound)
	s.stranger.Get("/api/v1/links").Expect(http.StatusUnauthorized)
	signIn := browser.get("/-/links")
	assert.Equal(t, "/-/signin", signIn.url.Path)
	signIn.submit("/-/signin", url.Values{"email": {strangerEmail}})
	browser.get(urlInMail(t, s.inbox, strangerEmail)).submit("/-/signin/", nil).expect(http.StatusForbidden)
	browser.get(urlInMail(t, s.inbox, "puppet@example.com")).expect(http.StatusGone)
	assert.Equal(t, strangerEmail, rig.Decode[rig.Page[abuse.Account]](s.operator.Get(operatorAPI + "/accounts/disabled")).Items[0].Email)

	for _, email := range []string{operatorEmail, "nobody@example.com"} {
		s.operator.Post(operatorAPI+"/accounts/disable", rig.JSON{"email": email}).Expect(http.StatusUnprocessableEntity)
	}
	s.MustRun("enable", strangerEmail)
	s.awaitStatus(t, made.ShortURL, http.StatusFound)
	assert.False(t, s.stranger.Link(made.ID).Disabled)
}

func TestNewLinksAreRationedOnEveryWayIn(t *testing.T) {
	t.Parallel()
	s := startPublicServer(t, "SIGNPOST_CREATE_LIMIT=3")
	rows := "url\nhttps://shop.example/1\nhttps://shop.example/2\nhttps://shop.example/3\nhttps://shop.example/4\n"
	const keyedRow = "key,url\nfirst,https://shop.example/first\n"
	s.stranger.Post("/api/v1/imports", keyedRow).Expect(http.StatusOK)
	assert.Equal(t, 1, rig.Decode[transfer.Report](s.stranger.Post("/api/v1/imports", keyedRow)).Existing, "and spends nothing")
	s.stranger.Post("/api/v1/links", rig.JSON{"url": "https://shop.example", "key": "first"}).Expect(http.StatusConflict)
	s.stranger.Post("/api/v1/imports?dryRun=true", rows).Expect(http.StatusOK)
	imported := s.stranger.Post("/api/v1/imports", rows)
	assert.EqualValues(t, 2, rig.Decode[transfer.Report](imported).Created)
	assert.Contains(t, imported.Body, "too many new links in this workspace")

	const fresh = "https://shop.example/fresh"
	bulk := s.stranger.Post("/api/v1/links/bulk/create", rig.JSON{"links": []rig.JSON{{"url": fresh}}})
	assert.Contains(t, bulk.Body, `"status":429`)
	for _, refused := range []rig.Response{
		bulk,
		s.stranger.Post("/api/v1/links", rig.JSON{"url": fresh}).Expect(http.StatusTooManyRequests),
		s.stranger.Post("/api/v1/links", rig.JSON{"url": fresh, "key": "fresh"}).Expect(http.StatusTooManyRequests),
		s.stranger.Get("/api/v1/shorten?url=" + fresh).Expect(http.StatusTooManyRequests),
		s.stranger.Post("/v1/shortLinks", rig.JSON{"longDynamicLink": s.URL + "/?link=" + fresh}).Expect(http.StatusTooManyRequests),
		signedInClient(t, s.Server, s.inbox, strangerEmail).get("/").submit("/", url.Values{"url": {fresh}}).expect(http.StatusTooManyRequests).Response,
	} {
		assert.Regexp(t, `^[1-9]\d{3,4}$`, refused.Header.Get("Retry-After"))
	}

	s.stranger.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/1"}).Expect(http.StatusOK)
	s.ownDomain(t, "go.shop.example")
	s.stranger.CreateLink(rig.JSON{"url": fresh, "domain": "go.shop.example"})
	assert.EqualValues(t, 4, rig.Decode[transfer.Report](s.operator.Post("/api/v1/imports", rows)).Created)

	for i, created := range []int{3, 3, 0} {
		report := rig.Decode[transfer.Report](s.Member(fmt.Sprintf("alias%d@example.com", i)).Post("/api/v1/imports", rows))
		assert.EqualValues(t, created, report.Created, "one client has the quota of three workspaces")
	}
}

func TestAnAPIRateOfZeroLiftsEveryRateLimitOnTokens(t *testing.T) {
	t.Parallel()
	s := startPublicServer(t, "SIGNPOST_CREATE_LIMIT=1", "SIGNPOST_API_RATE=0")
	for range 7 {
		s.stranger.CreateLink(rig.JSON{"url": "https://shop.example", "reuse": false})
		s.stranger.Post("/api/v1/invitations", rig.JSON{"email": "guest@example.com", "role": "viewer"}).Expect(http.StatusCreated)
	}
	for range 5 {
		s.visitor.Post("/api/v1/links", rig.JSON{"url": "https://shop.example", "email": "new@example.com"}).Expect(http.StatusAccepted)
	}
	refused := s.visitor.Post("/api/v1/links", rig.JSON{"url": "https://shop.example", "email": "new+6@example.com"})
	assert.NotEmpty(t, refused.Expect(http.StatusTooManyRequests).Header.Get("Retry-After"))
}
