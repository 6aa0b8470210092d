package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

var (
	teamMailURL   = regexp.MustCompile(`http://\S+`)
	teamCSRFValue = regexp.MustCompile(`name="csrf" value="(\w+)"`)
)

// teamServer is a server by invitation, with a real mail server.
type teamServer struct {
	*rig.Server
	t    *testing.T
	mail *mailtest.Server
}

func startTeamServer(t *testing.T) teamServer {
	t.Helper()
	mail := mailtest.Start(t)
	return teamServer{Server: rig.Start(t, "SIGNPOST_SMTP_URL="+mail.URL()), t: t, mail: mail}
}

func (s teamServer) mailedURL(email string) string {
	s.t.Helper()
	return teamMailURL.FindString(s.mail.Wait(s.t, email).Text)
}

// join invites someone, accepts as their browser would, and returns a client with a token of theirs.
func (s teamServer) join(owner *rig.Client, email string, role account.Role) *rig.Client {
	s.t.Helper()
	owner.Post("/api/v1/invitations", rig.JSON{"email": email, "role": role}).Expect(http.StatusCreated)
	s.follow(s.mailedURL(email))
	return s.Member(email)
}

// follow opens a mailed URL after a scanner has, and presses its button. It returns the signed-in browser and its forms' token.
func (s teamServer) follow(mailed string) (browser *rig.Client, csrf string) {
	s.t.Helper()
	browser = s.Visitor(rig.Windows).With("Content-Type", "application/x-www-form-urlencoded")
	browser.Get(mailed).Expect(http.StatusOK)
	csrf = teamCSRFValue.FindStringSubmatch(browser.Get(mailed).Expect(http.StatusOK).Body)[1]
	pressed := browser.With("Cookie", "signpost_csrf="+csrf).Post(mailed, url.Values{"csrf": {csrf}}.Encode()).Expect(http.StatusSeeOther)
	browser.Get(mailed).Expect(http.StatusGone)
	cookies := "signpost_csrf=" + csrf
	for _, cookie := range (&http.Response{Header: pressed.Header}).Cookies() {
		cookies += "; " + cookie.Name + "=" + cookie.Value
	}
	return browser.With("Cookie", cookies), csrf
}

type teamCaller struct {
	ID, Email, TimeZone, WorkspaceID, WorkspaceName, TokenID string
	Role                                                     account.Role
	Scopes                                                   []account.Scope
	Operator                                                 bool
}

func teamMe(client *rig.Client) teamCaller {
	return rig.Decode[teamCaller](client.Get("/api/v1/me").Expect(http.StatusOK))
}

// teamList reads a list one item at a time.
func teamList[Item any](client *rig.Client, path string) (items []Item) {
	for next := ""; ; {
		page := rig.Decode[rig.Page[Item]](client.Get(path + "?limit=1&after=" + next).Expect(http.StatusOK))
		if len(page.Items) == 0 {
			return items
		}
		items, next = append(items, page.Items...), page.Next
	}
}

func TestAMemberIsInvitedDemotedAndRemoved(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada, stranger := server.Member("ada@example.com"), server.Member("eve@example.com")
	bob := server.join(ada, "bob@example.com", account.Editor)
	me := teamMe(bob)
	assert.Equal(t, teamMe(ada).WorkspaceID, me.WorkspaceID)
	assert.Equal(t, []account.Scope{account.Read, account.Create, account.Write}, me.Scopes)
	assert.False(t, me.Operator)
	assert.Len(t, teamList[team.Member](bob, "/api/v1/members"), 2)
	made := bob.CreateLink(rig.JSON{"url": "https://shop.example/"})

	bobPath, adaPath := "/api/v1/members/"+me.ID, "/api/v1/members/"+teamMe(ada).ID
	bob.Post("/api/v1/invitations", rig.JSON{"email": "cy@example.com", "role": "owner"}).Expect(http.StatusForbidden)
	bob.Patch(bobPath, rig.JSON{"role": "owner"}).Expect(http.StatusForbidden)
	bob.Delete(adaPath).Expect(http.StatusForbidden)
	stranger.Delete(bobPath).Expect(http.StatusNotFound)
	ada.Delete(adaPath).Expect(http.StatusConflict)

	ada.Patch(bobPath, rig.JSON{"role": "viewer"}).Expect(http.StatusOK)
	bob.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/2"}).Expect(http.StatusForbidden)
	ada.Delete(bobPath).Expect(http.StatusNoContent)
	bob.Get("/api/v1/me").Expect(http.StatusUnauthorized)
	assert.Equal(t, made.Key, ada.Link(made.ID).Key)

	ada.Post("/api/v1/invitations", rig.JSON{"email": "cy@example.com", "role": "viewer"}).Expect(http.StatusCreated)
	open := teamList[team.Invitation](ada, "/api/v1/invitations")
	require.Len(t, open, 1)
	stranger.Delete("/api/v1/invitations/" + open[0].ID).Expect(http.StatusNotFound)
	ada.Delete("/api/v1/invitations/%00%ff").Expect(http.StatusNotFound)
	ada.Delete("/api/v1/invitations/" + open[0].ID).Expect(http.StatusNoContent)
	server.Visitor(rig.Windows).Get(server.mailedURL("cy@example.com")).Expect(http.StatusGone)
}

func TestTokensAreShownOnceListedAndRevoked(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada := server.Member("ada@example.com")
	bob := server.join(ada, "bob@example.com", account.Editor)
	issued := rig.Decode[account.NewToken](bob.Post("/api/v1/tokens", rig.JSON{"name": "In the app", "scopes": []string{"create"}}).Expect(http.StatusCreated))
	assert.NotContains(t, ada.Get("/api/v1/tokens").Expect(http.StatusOK).Body, issued.Secret)

	inApp := server.Bearer(issued.Secret)
	inApp.CreateLink(rig.JSON{"url": "https://shop.example/"})
	assert.NotContains(t, inApp.Get("/api/v1/me").Expect(http.StatusOK).Body, "@")
	for _, list := range []string{"members", "invitations", "tokens", "workspaces"} {
		inApp.Get("/api/v1/" + list).Expect(http.StatusForbidden)
	}
	inApp.Post("/api/v1/tokens", rig.JSON{"name": "For ever"}).Expect(http.StatusForbidden)
	inApp.Delete("/api/v1/members/" + teamMe(bob).ID).Expect(http.StatusForbidden)

	own := teamList[account.Token](bob, "/api/v1/tokens")
	require.Len(t, own, 2)
	assert.Equal(t, "In the app", own[1].Name)
	assert.NotZero(t, own[1].LastUsedAt)
	assert.Len(t, teamList[account.Token](ada, "/api/v1/tokens"), 3)
	bob.Delete("/api/v1/tokens/" + teamMe(ada).TokenID).Expect(http.StatusNotFound)
	ada.Delete("/api/v1/tokens/" + issued.ID).Expect(http.StatusNoContent)
	inApp.Get("/api/v1/me").Expect(http.StatusUnauthorized)

	bob.Patch("/api/v1/me", rig.JSON{"timeZone": "Asia/Seoul"}).Expect(http.StatusOK)
	ada.Patch("/api/v1/workspace", rig.JSON{"name": "Shop"}).Expect(http.StatusOK)
	assert.Equal(t, "Asia/Seoul", teamMe(bob).TimeZone)
	assert.Equal(t, "Shop", teamMe(bob).WorkspaceName)
	ada.Post("/api/v1/workspaces", rig.JSON{"name": "Second"}).Expect(http.StatusCreated)
	assert.Len(t, teamList[team.Workspace](ada, "/api/v1/workspaces"), 2)
}
