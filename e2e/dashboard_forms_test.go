package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/link"
	"signpost/e2e/browser"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
	"signpost/infra/store/storetest"
)

func listOf[Item any](client *rig.Client, path string) []Item {
	return rig.Decode[rig.Page[Item]](client.Get("/api/v1" + path).Expect(http.StatusOK)).Items
}

func TestATabStaysInTheWorkspaceThatItShows(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	first := server.Member("ada@example.com")
	first.CreateLink(rig.JSON{"url": "https://first.example/", "key": "first"})
	tab := startSettingsTour(t, server, "desktop", browser.Desktop)
	tab.signIn("ada@example.com")
	tab.open("members")

	other := tab.NewTab(browser.Desktop)
	other.Go(server.URL + "/-/settings/workspaces")
	other.Fill("main [name=name]", "Second")
	other.Press(browser.Enter)
	require.Contains(t, other.Text(".workspaces summary"), "Second")

	tab.Front()
	tab.submit("email", "bob@example.com")
	assert.Len(t, listOf[team.Invitation](first, "/invitations"), 1)
	tab.Click(`.subnav a[href$="/workspace"]`)
	tab.submit("name", "First")
	tab.Click(`.main-nav a[href="/-/links"]`)
	assert.Contains(t, tab.Text(".workspaces summary"), "First", "a link on the page stays in its workspace")
	tab.Click(".star")
	tab.WaitFor(".star[aria-pressed=true]")
	tab.Fill(named("search"), "first")
	rig.Eventually(t, "the search has run", func() bool { return strings.Contains(tab.URL(), "search=first") })
	assert.Contains(t, tab.Text("#results"), "first.example", "so does a script's request")
	tab.Click(`.page-head a[href="/"]`)
	tab.submit("url", "https://new.example/")
	assert.Len(t, listOf[link.Link](first, "/links"), 2)
	tab.Go(tab.URL())
	assert.Equal(t, "https://new.example/", tab.Value(named("url")), "and a reload")

	other.Front()
	other.Click(`.main-nav a[href="/-/links"]`)
	assert.Contains(t, other.Text("#results"), "No links here yet")
	other.Click(".workspaces summary")
	other.Click(`.workspaces button:not([aria-current])`)
	assert.Contains(t, other.Text("#results"), "new.example", "switching still changes the tab's own workspace")
}

func TestAFormOfAWorkspaceThatWasLeftChangesNothing(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada, bob := server.Member("ada@example.com"), server.Member("bob@example.com")
	ada.Post("/api/v1/invitations", rig.JSON{"email": "bob@example.com", "role": account.Editor}).Expect(http.StatusCreated)
	client := newFormClient(t, server.Server)
	inAdas := client.get(server.mailedURL("bob@example.com")).submit("/-/invitation/", nil).expect(http.StatusOK)
	client.get("/-/settings/workspace").submit("/-/settings/workspace/leave", nil).expect(http.StatusOK)

	refused := inAdas.submit("/-/links$", url.Values{"url": {"https://shop.example/"}}).expect(http.StatusNotFound)
	assert.Contains(t, refused.text(), "not a member")
	assert.Empty(t, listOf[link.Link](ada, "/links"))
	assert.Empty(t, listOf[link.Link](bob, "/links"))
}

// slowProxy holds back the answers to forms, so that a second click comes after the server has handled the first.
func slowProxy(t *testing.T, server *rig.Server) (address string, posts *atomic.Int64) {
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	proxy, posts := httputil.NewSingleHostReverseProxy(target), &atomic.Int64{}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the browser drops its first request
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method == http.MethodPost {
			time.Sleep(time.Second)
		}
		return nil
	}
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && !strings.HasSuffix(r.URL.Path, "/draft") {
			posts.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(slow.Close)
	return slow.URL, posts
}

func TestADoubleClickDoesOneThing(t *testing.T) {
	t.Parallel()
	inbox := mailtest.Start(t)
	server := rig.Start(t, "SIGNPOST_SIGNUP=open", "SIGNPOST_SMTP_URL="+inbox.URL())
	slow, posts := slowProxy(t, server)
	page := browser.Open(t, browser.Desktop)
	server.Visitor(rig.Curl).Post("/api/v1/links", rig.JSON{"url": "https://shop.example/", "email": "bo@shop.example"}).
		Expect(http.StatusAccepted)

	page.Go(slow + strings.TrimPrefix(urlInMail(t, inbox, "bo@shop.example"), server.URL))
	page.DoubleClick("main button")
	member := server.Member("bo@shop.example")
	assert.Equal(t, member.Link(1).ShortURL, page.Text("#short-url"))

	page.Go(slow + "/")
	page.Fill(named("url"), "https://shop.example/secret")
	openSections(page)
	page.Fill(named("password"), "open sesame")
	page.DoubleClick(".submit-bar button")
	assert.Equal(t, member.Link(2).ShortURL, page.Text("#short-url"))
	assert.Len(t, listOf[link.Link](member, "/links"), 2)

	page.Go(slow + "/-/settings/workspaces")
	page.Fill("main [name=name]", "Second")
	page.DoubleClick("main .primary")
	assert.Contains(t, page.Text(".workspaces summary"), "Second", "the session that the first click started arrives")
	assert.Len(t, listOf[team.Workspace](member, "/workspaces"), 2)
	assert.Greater(t, posts.Load(), int64(3), "the browser did send forms twice")
}

func TestAFormThatIsSentManyTimesAtOnceIsHandledOnce(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada := server.Member("ada@example.com")
	replicas := []string{server.URL}
	if storetest.OnPostgres() {
		replicas = append(replicas, server.Replica().Start().URL)
	}
	client := signedInClient(t, server.Server, server.mail, "ada@example.com")
	action, fields := client.get("/-/settings/tokens").form("/-/settings/tokens$")
	fields.Set("name", "Shop")

	secret := regexp.MustCompile(`eyJ[\w.-]+`)
	shown := make([]string, 8)
	var sending sync.WaitGroup
	for i := range shown {
		sending.Go(func() {
			response, err := client.http.PostForm(replicas[i%len(replicas)]+action, fields)
			if assert.NoError(t, err) {
				defer response.Body.Close()
				body, _ := io.ReadAll(response.Body) // a short body shows as a missing token
				shown[i] = secret.FindString(string(body))
			}
		})
	}
	sending.Wait()
	require.NotEmpty(t, shown[0])
	for _, token := range shown {
		assert.Equal(t, shown[0], token)
	}
	assert.Len(t, listOf[account.Token](ada, "/tokens"), 2, "the test's own, and one more")

	client.get("/-/settings/tokens").submit("/-/settings/tokens$", url.Values{"name": {"Shop"}}).expect(http.StatusOK)
	assert.Len(t, listOf[account.Token](ada, "/tokens"), 3, "the form on a new page is a new submission")

	client.send(http.MethodPost, "/-/signout", url.Values{"csrf": fields["csrf"]}).expect(http.StatusOK)
	assert.NotContains(t, client.send(http.MethodPost, action, fields).expect(http.StatusUnauthorized).Body, shown[0])
}
