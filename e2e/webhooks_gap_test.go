package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/webhook"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

func TestABacklogThatExpiresIsAnnouncedShownAndReplayed(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	c := newHookCase(t, server.Server, "ada")
	c.subscribe(rig.JSON{})
	c.click(1)
	c.expectAllVisits(1)
	c.do("pause", nil)
	c.click(3)
	c.waitBacklog(3)

	// A server sweeps when it starts.
	age := func(by time.Duration) {
		server.Stop()
		storetest.Exec(t, server.StoreOptions(), "UPDATE queued_batches SET created_at = created_at - $1", by.Milliseconds())
		server.Start()
	}
	age(6 * 24 * time.Hour)
	warning := server.mail.Wait(t, c.email)
	assert.Contains(t, warning.Text, "is paused, and 3 events are waiting")
	assert.NotContains(t, warning.Text, "/hook")
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), c.waitBacklog(3).BacklogExpiresAt, time.Hour)

	age(2 * 24 * time.Hour)
	visits := c.member.WaitVisits(4)
	assert.Equal(t, webhook.Gap{From: visits[1].At, To: visits[3].At.Add(time.Millisecond)}, c.waitBacklog(0).Gap)
	assert.Len(t, server.mail.Messages(), 1, "the owner is warned once")

	page := startSettingsTour(t, server, "desktop", browser.Desktop)
	page.signIn(c.email)
	page.Go(teamMailURL.FindString(warning.Text))
	page.inspectAtBothWidths("webhook-gap")
	page.Click("#log form button")
	assert.Contains(t, page.Text(".flash"), "when you resume")
	page.Click("#gap button")
	assert.Equal(t, "3 events will be sent again.", page.Text(".flash"))
	c.expectAllVisits(4)
	assert.False(t, page.Exists("#gap"))
	c.member.Post(c.path+"/gap/replay", nil).Expect(http.StatusConflict)

	c.receiver.AnswerWith(http.StatusTeapot)
	c.click(1)
	waitForText(t, page.Page, "#log", "Answered 418")
}

func TestAnExistingWebhookIsNotOverwritten(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	c := newHookCase(t, server.Server, "ada")
	c.subscribe(rig.JSON{"events": []string{"link.created"}, "headers": rig.JSON{"Authorization": "Bearer old"}})
	refused := signedInClient(t, server.Server, server.mail, c.email).get("/-/settings/webhooks/new").
		submit("/-/settings/webhooks/new", url.Values{"url": {c.receiver.URL}}).expect(http.StatusConflict)
	assert.Contains(t, refused.text(), "Address has a webhook already")
	assert.Equal(t, c.endpoint, c.member.EndpointAt(c.receiver.URL))

	c.endpoint.BatchSize = 5
	assert.Equal(t, c.endpoint, c.member.CreateEndpoint(rig.JSON{"url": c.receiver.URL, "batchSize": 5}))
	c.member.CreateLink(rig.JSON{"url": "https://shop.example/", "webhookUrl": c.receiver.URL + "/own"})
	assert.Empty(t, c.member.CreateEndpoint(rig.JSON{"url": c.receiver.URL + "/own", "bots": false}).Events,
		"a link's endpoint does not start to get the whole workspace")
}

func TestAViewerSeesOnlyTheHostOfAWebhook(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	c := newHookCase(t, server.Server, "ada")
	const secret = "s3cret"
	c.receiver.URL += "/" + secret + "?key=" + secret
	c.subscribe(rig.JSON{})
	c.member.Post(c.path+"/test", nil).Expect(http.StatusOK)
	for _, hook := range []string{strings.Replace(c.receiver.URL, "/hook", "/former", 1), c.receiver.URL} {
		c.member.Patch("/api/v1/links/1", rig.JSON{"webhookUrl": hook}).Expect(http.StatusOK)
	}
	viewer := server.join(c.member, "vic@example.com", account.Viewer)
	viewersPages := signedInClient(t, server.Server, server.mail, "vic@example.com")

	for _, path := range []string{
		"/webhooks", "/webhooks/1", "/webhooks/1/attempts", "/links", "/links/1", "/links/1/history",
		"/exports/links", "/exports/links?format=jsonl",
	} {
		assert.NotContains(t, viewer.Get("/api/v1"+path).Expect(http.StatusOK).Body, secret, path)
		if !strings.HasSuffix(path, "attempts") {
			assert.Contains(t, c.member.Get("/api/v1"+path).Body, secret, path)
		}
	}
	for _, path := range []string{"/-/settings/webhooks", "/-/settings/webhooks/1", "/-/links/1", "/-/links/1/history"} {
		page := viewersPages.get(path).expect(http.StatusOK)
		assert.NotContains(t, page.Body, secret, path)
		assert.Contains(t, page.Body, "http://127.0.0.1", path)
	}
	assert.Equal(t, "http://127.0.0.1", viewer.Link(1).WebhookURL)
}

func TestWhatARemovedEditorLeavesBehind(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada, receiver := server.Member("ada@example.com"), rig.NewReceiver(t)
	ed, eve := server.join(ada, "ed@example.com", account.Editor), server.join(ada, "eve@example.com", account.Editor)
	sharedBy := func(member *rig.Client, tag string) string {
		return rig.Decode[struct{ URL string }](member.Post("/api/v1/shares", rig.JSON{"tag": tag}).Expect(http.StatusCreated)).URL
	}
	adas, eds, eves := sharedBy(ada, "a"), sharedBy(ed, "b"), sharedBy(eve, "c")
	ada.CreateEndpoint(rig.JSON{"url": receiver.URL + "/team"})
	ada.CreateEndpoint(rig.JSON{"url": receiver.URL + "/before"})
	ed.Patch("/api/v1/webhooks/2", rig.JSON{"url": receiver.URL + "/moved"}).Expect(http.StatusOK)
	ed.CreateEndpoint(rig.JSON{"url": receiver.URL + "/added"})
	eve.CreateLink(rig.JSON{"url": "https://shop.example/", "webhookUrl": receiver.URL + "/of-a-link"})
	orphans := func() (paths []string) {
		for _, endpoint := range listOf[webhook.Endpoint](ada, "/webhooks?orphaned=true") {
			paths = append(paths, strings.TrimPrefix(endpoint.URL, receiver.URL)+" "+endpoint.CreatedBy)
		}
		return paths
	}
	require.Empty(t, orphans())

	members := listOf[team.Member](ada, "/members")
	ada.Delete("/api/v1/members/" + members[1].ID.String()).Expect(http.StatusNoContent)
	ada.Patch("/api/v1/members/"+members[2].ID.String(), rig.JSON{"role": account.Viewer}).Expect(http.StatusOK)
	for address, status := range map[string]int{adas: http.StatusOK, eds: http.StatusNotFound, eves: http.StatusNotFound} {
		server.Visitor(rig.Windows).Get(address).Expect(status)
	}
	assert.Equal(t, []string{"/moved ed@example.com", "/added ed@example.com", "/of-a-link eve@example.com"}, orphans())

	page := startSettingsTour(t, server, "desktop", browser.Desktop)
	page.signIn("ada@example.com")
	page.open("members")
	page.inspectAtBothWidths("members-orphaned")
	page.Click("#orphaned button")
	page.open("members")
	page.Click("#orphaned .danger")
	page.Click(":popover-open .primary")
	page.inspectAtBothWidths("webhooks-orphaned")
	assert.Equal(t, []string{"/of-a-link eve@example.com"}, orphans())
	assert.Len(t, listOf[webhook.Endpoint](ada, "/webhooks"), 3)
}

func TestBlockingAHostStopsItsWebhooksAndPreviewImages(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	c := newHookCase(t, server, "ada")
	c.subscribe(rig.JSON{})
	c.member.Patch("/api/v1/links/1", rig.JSON{"preview": rig.JSON{"title": "Sale", "image": "https://pictures.example/a.png"}}).
		Expect(http.StatusOK)
	crawler := server.Visitor(rig.Slackbot)
	require.Contains(t, crawler.Get(c.link.ShortURL).Body, "pictures.example")

	c.member.Post("/api/v1/operator/hosts/block", "127.0.0.1\npictures.example").Expect(http.StatusOK)
	assert.NotContains(t, crawler.Get(c.link.ShortURL).Expect(http.StatusOK).Body, "pictures.example")
	assert.Contains(t, rig.Decode[webhook.Attempt](c.member.Post(c.path+"/test", nil)).Error, "has blocked this host")
}
