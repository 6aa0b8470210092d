package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/e2e/browser"
	"signpost/e2e/provider"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

// company is a server behind a scripted provider, with boss@example.com as its operator.
type company struct {
	t        *testing.T
	server   *rig.Server
	provider *provider.Scripted
	inbox    *mailtest.Server
	boss     *rig.Client
}

func openCompany(t *testing.T, settings ...string) company {
	c := company{t: t, provider: provider.StartScripted(t), inbox: mailtest.Start(t)}
	c.server = rig.Start(t, slices.Concat(provider.Settings(c.provider.Issuer), settings, []string{"SIGNPOST_SMTP_URL=" + c.inbox.URL()})...)
	c.boss = c.server.Member("boss@example.com")
	return c
}

func verified(subject, email string, groups ...string) provider.Claims {
	return provider.Claims{"sub": subject, "email": email, "email_verified": true, "groups": groups}
}

// signIn returns the page where a new browser ends up.
func (c company) signIn(inToken, userInfo provider.Claims) webPage {
	c.provider.Say(inToken, userInfo)
	return newFormClient(c.t, c.server).get("/-/sso")
}

func (c company) roleOf(email string) account.Role {
	for _, member := range rig.Decode[rig.Page[team.Member]](c.boss.Get("/api/v1/members")).Items {
		if member.Email == email {
			return member.Role
		}
	}
	return ""
}

func signedInAs(t *testing.T, email string, page webPage) {
	t.Helper()
	assert.Equal(t, "/-/links", page.url.Path, page.text())
	assert.Contains(t, page.Body, email+"<br>")
}

func turnedAway(t *testing.T, reason string, page webPage) {
	t.Helper()
	assert.Contains(t, []int{http.StatusUnauthorized, http.StatusForbidden}, page.Status)
	assert.Contains(t, page.text(), reason)
	assert.Equal(t, "/-/signin", page.client.get("/-/links").url.Path)
}

func TestSingleSignOnRefusesWhatIsNotGenuine(t *testing.T) {
	t.Parallel()
	c := openCompany(t)
	for claim, value := range map[string]any{
		"aud": "another", "azp": "another", "iss": "https://other.example", "nonce": "another", "exp": time.Now().Add(-time.Minute).Unix(),
	} {
		claims := verified("1", "boss@example.com")
		claims[claim] = value
		turnedAway(t, "is not meant for this server", c.signIn(claims, nil))
	}

	c.provider.Say(verified("1", "boss@example.com"), nil)
	started := c.server.Visitor(rig.Windows).Get("/-/sso").Expect(http.StatusFound)
	asked, err := url.Parse(started.Location())
	require.NoError(t, err)
	assert.Equal(t, "S256", asked.Query().Get("code_challenge_method"))
	cookie, _, _ := strings.Cut(started.Header.Get("Set-Cookie"), ";")
	sameBrowser := c.server.Visitor(rig.Windows).With("Cookie", cookie)
	callback := "/-/sso/callback?code=" + asked.Query().Get("nonce") + "&state=" + asked.Query().Get("state")
	turnedAway(t, "not started in this browser", newFormClient(t, c.server).get(callback))
	sameBrowser.Get(callback + "x").Expect(http.StatusUnauthorized)
	sameBrowser.Get(callback).Expect(http.StatusSeeOther)
	sameBrowser.Get(callback).Expect(http.StatusUnauthorized)
}

func TestAnIdentityIsItsSubjectAndAnAddressMustBeVerified(t *testing.T) {
	t.Parallel()
	const boss = "boss@example.com"
	c := openCompany(t)
	turnedAway(t, "belongs to no workspace", c.signIn(verified("2", "stranger@example.com"), nil))
	turnedAway(t, "is verified", c.signIn(provider.Claims{"sub": "2", "email": boss, "email_verified": false}, nil))
	turnedAway(t, "is verified", c.signIn(provider.Claims{"sub": "2", "email": boss, "email_verified": "false", "xms_edov": true}, nil))
	turnedAway(t, "is verified", c.signIn(provider.Claims{"sub": "2", "email": boss}, provider.Claims{"email": boss}))
	turnedAway(t, "belongs to no workspace", c.signIn(provider.Claims{"sub": "2", "email": boss}, verified("2", "own@example.com")))

	signedInAs(t, boss, c.signIn(provider.Claims{"sub": "1", "email": "Boss@Example.com", "xms_edov": true}, nil))
	signedInAs(t, boss, c.signIn(provider.Claims{"sub": "1", "email": "renamed@example.com"}, nil))
	turnedAway(t, "belongs to another user", c.signIn(verified("2", boss), nil))
	c.server.MustRun("signin", "--email", boss, "--unlink")
	signedInAs(t, boss, c.signIn(provider.Claims{"sub": "2"}, verified("2", boss)))

	c.boss.Post("/api/v1/invitations", rig.JSON{"email": "new@example.com", "role": "editor"}).Expect(http.StatusCreated)
	signedInAs(t, "new@example.com", c.signIn(verified("3", "new@example.com"), nil))
	assert.Equal(t, account.Editor, c.roleOf("new@example.com"))
	c.server.MustRun("disable", "new@example.com")
	turnedAway(t, "disabled", c.signIn(verified("3", "new@example.com"), nil))
}

func TestRolesFollowGroupsAtEachSignIn(t *testing.T) {
	t.Parallel()
	const ada, guest = "ada@example.com", "guest@agency.example"
	c := openCompany(t, "SIGNPOST_OIDC_JOIN=domain:example.com=viewer; group:Marketing=editor; group:CN=Admins,DC=x=owner@1")
	for _, step := range []struct {
		email  string
		groups []string
		role   account.Role
	}{
		{ada, nil, account.Viewer},
		{ada, []string{"/Marketing"}, account.Editor},
		{ada, []string{"Marketing", "CN=Admins,DC=x"}, account.Owner},
		{ada, []string{"/Agency/Marketing"}, account.Viewer},
		{guest, []string{"Marketing"}, account.Editor},
		{guest, nil, ""},
		{"eve@notexample.com", nil, ""},
		{"boss@example.com", []string{"Marketing"}, account.Owner},
	} {
		page := c.signIn(verified(step.email, step.email, step.groups...), nil)
		assert.Equal(t, step.role, c.roleOf(step.email), step)
		assert.Equal(t, step.role != "", page.Status == http.StatusOK, step)
	}

	c.boss.Patch("/api/v1/members/2", rig.JSON{"role": "editor"}).Expect(http.StatusOK)
	c.signIn(verified(ada, ada), nil)
	assert.Equal(t, account.Editor, c.roleOf(ada), "a mail domain does not overrule an owner")
	c.signIn(provider.Claims{"sub": ada}, provider.Claims{"groups": "CN=Admins,DC=x"})
	assert.Equal(t, account.Owner, c.roleOf(ada))
	turnedAway(t, "more groups", c.signIn(provider.Claims{
		"sub": ada, "_claim_names": rig.JSON{"groups": "src1"}, "_claim_sources": rig.JSON{"src1": rig.JSON{"endpoint": c.provider.Issuer}},
	}, nil))
	assert.Contains(t, c.boss.Get("/api/v1/audit-log").Body, ada+", from owner to viewer")
}

func TestAnOwnerIsToldThatARemovedMemberCanJoinAgain(t *testing.T) {
	t.Parallel()
	const ada, warning = "ada@example.com", "they join again at their next sign-in"
	c := openCompany(t, "SIGNPOST_OIDC_JOIN=domain:example.com=viewer")
	membersPageOf := func(email string) string {
		return c.signIn(verified(email, email), nil).client.get("/-/settings/members").Body
	}
	c.signIn(verified(ada, ada), nil)
	assert.Contains(t, membersPageOf("boss@example.com"), "their webhooks. If a single sign-on rule matches them, "+warning)

	c.boss.Delete("/api/v1/members/2").Expect(http.StatusNoContent)
	assert.Empty(t, c.roleOf(ada))
	c.signIn(verified(ada, ada), nil)
	assert.Equal(t, account.Viewer, c.roleOf(ada))

	c.server.Member("owner@agency.example")
	withNoRule := membersPageOf("owner@agency.example")
	assert.Contains(t, withNoRule, "Invite someone")
	assert.NotContains(t, withNoRule, warning)
}

func TestRequiredSingleSignOnEndsMailAndLeavesAWayBack(t *testing.T) {
	t.Parallel()
	c := openCompany(t, "SIGNPOST_SIGNUP=open")
	client := newFormClient(t, c.server)
	oldForm := client.get("/-/signin")
	oldForm.submit("/-/signin", url.Values{"email": {"boss@example.com"}}).expect(http.StatusOK)
	mailed := urlInMail(t, c.inbox, "boss@example.com")
	c.server.Stop()
	c.server.Settings = append(c.server.Settings, "SIGNPOST_OIDC_REQUIRED=true")
	c.server.Start()

	assert.NotContains(t, client.get("/-/signin").Body, `name="email"`)
	turnedAway(t, "requires single sign-on", oldForm.submit("/-/signin", url.Values{"email": {"other@example.com"}}))
	turnedAway(t, "requires single sign-on", client.get(mailed).submit("/-/signin/", nil))
	c.server.Visitor(rig.Curl).Post("/api/v1/links", rig.JSON{"url": "https://shop.example/", "email": "x@example.com"}).Expect(http.StatusForbidden)
	c.boss.Post("/api/v1/invitations", rig.JSON{"email": "new@example.com", "role": "viewer"}).Expect(http.StatusCreated)
	turnedAway(t, "requires single sign-on", client.get(urlInMail(t, c.inbox, "new@example.com")).submit("/-/invitation/", nil))

	wayBack := c.server.MustRun("signin", "--email", "boss@example.com")
	signedInAs(t, "boss@example.com", client.get(wayBack).submit("/-/recovery/", nil))
	newFormClient(t, c.server).get(wayBack).expect(http.StatusGone)
}

func TestSigningInAtARealProviderInABrowser(t *testing.T) {
	t.Parallel()
	provider.RealFolder(t)
	page, issuer := browser.Open(t, browser.Phone), "http://"+rig.FreeAddress(t)
	page.Tolerate("Failed to load resource") // the provider's own pages load a font
	server := rig.Start(t, append(provider.Settings(issuer), "SIGNPOST_OIDC_JOIN=group:Marketing=editor", "SIGNPOST_SIGNUP=open")...)

	page.Go(server.URL + "/-/signin")
	assert.Contains(t, page.Text("#sso-problem"), issuer+" does not answer")
	review(page, "sso-down")
	findings, _, err := server.Run("doctor")
	require.Error(t, err)
	assert.Regexp(t, `problem +Single sign-on: .*does not answer`, findings)
	assert.Contains(t, findings, "the rule for Marketing names a workspace that does not exist")

	stop := provider.StartReal(t, issuer, server)
	rig.Eventually(t, "the provider is seen to be up", func() bool {
		page.Go(server.URL + "/-/signin")
		return !page.Exists("#sso-problem")
	})
	page.Click(`[href="/-/sso"]`)
	page.Fill(named("login"), "ada")
	page.Fill(named("password"), "any")
	page.Click("[type=submit]")
	page.Click("[type=submit]")
	page.WaitURL(server.URL + "/-/links")
	assert.Equal(t, "ada@example.com", page.Text(".workspaces .truncate"), "with no operator, she gets a workspace of her own")

	boss := server.Member("boss@example.com")
	assert.Contains(t, boss.Get("/api/v1/me").Body, `"operator":true`, "she has not become the operator")
	page.Go(server.URL + "/-/sso")
	page.WaitURL(server.URL + "/-/links")
	assert.Contains(t, boss.Get("/api/v1/members").Body, `"email":"ada@example.com","role":"editor"`)

	// A used code, brought back with the state of a new attempt, is the provider's to refuse.
	used, err := url.Parse(page.WaitNavigation(server.URL + "/-/sso/callback"))
	require.NoError(t, err)
	thief := server.Visitor(rig.Windows).WithCookies()
	attempt, err := url.Parse(thief.Get("/-/sso").Location())
	require.NoError(t, err)
	replayed := thief.Get("/-/sso/callback?code=" + used.Query().Get("code") + "&state=" + attempt.Query().Get("state"))
	assert.Contains(t, replayed.Expect(http.StatusUnauthorized).Body, "expired or been used")

	findings, _, _ = server.Run("doctor") // other findings may fail it
	assert.Regexp(t, `ok +Single sign-on`, findings)
	server.Settings = append(server.Settings, "SIGNPOST_OIDC_CLIENT_SECRET=wrong")
	findings, _, _ = server.Run("doctor")
	assert.Contains(t, findings, "refuses this server's client id or secret")

	stop()
	made := boss.CreateLink(rig.JSON{"url": "https://shop.example/"})
	assert.Equal(t, made.URL, server.Visitor(rig.Windows).Get("/"+made.Key).Location())
}
