package e2e

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/stats"
	"signpost/e2e/rig"
	"signpost/infra/journal"
	"signpost/infra/mail/mailtest"
	"signpost/infra/store/storetest"
)

func TestARestoreReusesNoID(t *testing.T) {
	t.Parallel()
	source, receiver := rig.Start(t), rig.NewReceiver(t)
	member := source.Member("ada@example.com", "--name", "nightly-job")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "tags": []string{"spring"}})
	endpoint := member.CreateEndpoint(rig.JSON{"url": receiver.URL, "events": []string{"link.visited", "link.created"}})
	member.Post("/api/v1/shares", rig.JSON{"tag": "spring"})
	clickAndCreate := func(server *rig.Server, name string) {
		server.Visitor(rig.Windows).With("Referer", "https://"+name+".example/").Get("/" + made.Key).Location()
		server.Bearer(member.Token).CreateLink(rig.JSON{"url": "https://shop.example/" + name})
	}
	clickAndCreate(source, "before")
	file := backUp(t, source)
	clickAndCreate(source, "lost")
	receiver.WaitEvents(endpoint.Secret, 4)
	cursor := member.WaitVisits(2)[1].ID
	source.Stop()

	for round, name := range []string{"after", "again"} {
		target := rig.New(t)
		printed := target.MustRun("restore", file)
		for _, line := range []string{"Restored the backup of 20", "nightly-job", "the tag spring"} {
			assert.Contains(t, printed, line)
		}
		assert.NotContains(t, printed, member.Token)
		clickAndCreate(target.Start(), name)
		assert.Len(t, receiver.WaitEvents(endpoint.Secret, 6+2*round), 6+2*round, "events with different ids")
		newest := target.Bearer(member.Token).WaitVisits(2)[1]
		assert.Greater(t, newest.ID, cursor, "a poller's cursor misses nothing")
		cursor = newest.ID
		target.Stop()
	}
}

func TestAJournalFromALaterReleaseIsKept(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	server.Stop()
	folder := filepath.Join(server.DataDir, "journal")
	databases, err := os.ReadDir(folder)
	require.NoError(t, err)
	later, err := journal.Open(folder, databases[0].Name(), 1<<20, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	require.NoError(t, later.Append([]byte("\x63a visit in format 99")))
	require.NoError(t, later.Close())
	for range 2 {
		assert.Contains(t, refusal(t, server, "serve"), "format 99, from a later release")
	}
}

func TestAProxyOnTheSameMachineIsTrustedAndAnotherIsReported(t *testing.T) {
	t.Parallel()
	inbox := mailtest.Start(t)
	server := rig.Start(t, "SIGNPOST_SMTP_URL="+inbox.URL())
	operator := server.Member("ada@example.com")
	made := operator.CreateLink(rig.JSON{"url": "https://shop.example/"})
	visitorsAfter := func(clicks int) int64 {
		for person := range 20 {
			server.Visitor(rig.Windows).With("X-Forwarded-For", fmt.Sprint("203.0.113.", person)).Get(made.ShortURL).Location()
		}
		operator.WaitVisits(clicks)
		return rig.Decode[stats.Report](operator.Get("/api/v1/stats")).Visitors
	}
	assert.EqualValues(t, 20, visitorsAfter(20))
	assert.NotContains(t, server.MustRun("doctor"), "SIGNPOST_TRUSTED_PROXIES")

	server.Stop()
	server.Settings = append(server.Settings, "SIGNPOST_TRUSTED_PROXIES=none")
	server.Start()
	assert.EqualValues(t, 21, visitorsAfter(40))
	const advice = "add 127.0.0.1 to SIGNPOST_TRUSTED_PROXIES"
	rig.Eventually(t, "the proxy is noted", func() bool { return strings.Contains(operator.Get("/api/v1/findings").Body, advice) })
	assert.Contains(t, server.MustRun("doctor"), advice)
	assert.Contains(t, signedInClient(t, server, inbox, "ada@example.com").get("/-/links").text(), advice)
	server.Settings = append(server.Settings, "SIGNPOST_TRUSTED_PROXIES=127.0.0.1")
	assert.NotContains(t, server.MustRun("doctor"), advice)
}

func TestTheDoctorKnowsItsOwnServer(t *testing.T) {
	t.Parallel()
	parked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }))
	t.Cleanup(parked.Close)
	for _, other := range []string{parked.URL, rig.Start(t).URL} {
		printed, _, err := rig.New(t, "SIGNPOST_BASE_URL="+other).Run("doctor")
		assert.Error(t, err)
		assert.Contains(t, printed, "problem  "+other+": Another server answers there.")
	}
}

func TestASecondHostLosesNothingOfItsOwn(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const main, second = "go.shop.example", "open.shop.example"
	server.VerifyDomain("ada@example.com", main)
	server.VerifyDomain("ada@example.com", second)
	app := member.RegisterShop()
	makeSecond := func() rig.Response { return member.Patch(member.DomainPath(main), rig.JSON{"secondHost": second}) }

	member.Patch(app, rig.JSON{"domains": []string{second}}).Expect(http.StatusOK)
	assert.Contains(t, makeSecond().Expect(http.StatusUnprocessableEntity).Body, "has the app Shop")
	member.Patch(app, rig.JSON{"domains": []string{main}}).Expect(http.StatusOK)
	member.Patch(member.DomainPath(second), rig.JSON{"rootUrl": "https://shop.example/"}).Expect(http.StatusOK)
	assert.Contains(t, makeSecond().Expect(http.StatusUnprocessableEntity).Body, "settings of its own")
	member.Patch(member.DomainPath(second), rig.JSON{"rootUrl": ""}).Expect(http.StatusOK)
	makeSecond().Expect(http.StatusOK)
	member.Patch(member.DomainPath(second), rig.JSON{"rootUrl": "https://shop.example/"}).Expect(http.StatusUnprocessableEntity)
}

func TestOnlyAShortLinkCanLoop(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const site = "https://shop.example/"
	server.VerifyDomain("ada@example.com", "shop.example")
	request := func(key, to string) rig.JSON { return rig.JSON{"domain": "shop.example", "key": key, "url": site + to} }
	refused := func(response rig.Response) {
		t.Helper()
		assert.Contains(t, response.Expect(http.StatusUnprocessableEntity).Body, "at a short link")
	}

	member.Post("/v1/shortLinks", rig.JSON{"dynamic_link_info": rig.JSON{"domain_uri_prefix": site + "links", "link": site + "page"}}).Expect(http.StatusOK)
	path := "/api/v1/links/" + member.CreateLink(request("links/a", "page")).ID.String()
	refused(member.Post("/api/v1/links", request("links/b", "LINKS/a/")))
	refused(member.Post("/api/v1/links", request("links/b", "links/b")))
	refused(member.Post("/api/v1/links", request("page", "links/a")))
	refused(member.Patch(path, rig.JSON{"key": "page"}))
	pair := member.Post("/api/v1/links/bulk/create", rig.JSON{"links": []rig.JSON{request("x", "y"), request("y", "x")}})
	assert.Contains(t, pair.Body, `"failed":2`)
}

func TestPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	storetest.NeedPostgres(t)
	for _, options := range []string{"", "&default_query_exec_mode=exec", "&default_query_exec_mode=simple_protocol"} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			first := rig.New(t, "SIGNPOST_DATABASE_URL="+rig.StartPgBouncer(t, storetest.DatabaseURL(t))+options)
			second := first.Replica()
			first.Launch()
			second.Start()
			first.WaitReady()

			receiver := rig.NewReceiver(t)
			known, release := fillSample(t, first, receiver)
			release()
			receiver.AnswerWith(http.StatusOK)
			checkSample(t, first, known)
			target := rig.New(t, "SIGNPOST_DATABASE_URL="+rig.StartPgBouncer(t, storetest.DatabaseURL(t))+options)
			target.MustRun("restore", backUp(t, first))
		})
	}
}
