package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/e2e/rig"
)

const (
	// shopMark is in all that the shop keeps, and in nothing that the table sends.
	shopMark = "confidential"
	shopHost = "go.shop.example"
)

// shop is the workspace whose routes are walked, with every kind of caller.
type shop struct {
	teamServer
	// founder makes the shop's things, and rival owns the other workspace. Neither is walked.
	founder, rival *rig.Client
	receiver       *rig.Receiver
	keys           map[callerKind]keyring
	things         map[string]string
	serial         int
}

// keyring is what a caller can show.
type keyring struct {
	token, session string
}

var (
	placeholder = regexp.MustCompile(`\{(\w+)\}`)
	issuedToken = regexp.MustCompile(`<code>(ey[\w.-]+)</code>`)
)

func openShop(t *testing.T) *shop {
	s := &shop{teamServer: startTeamServer(t), receiver: rig.NewReceiver(t), keys: map[callerKind]keyring{}, things: map[string]string{}}
	operator := s.Member("operator@example.com")
	s.founder, s.rival = s.Member(shopMark+"@example.com"), s.Member("rival@example.com")
	s.MustRun("domain", "verify", shopHost, "--email", shopMark+"@example.com")
	s.keys[anOperator] = s.keysOf(signedInClient(t, s.Server, s.mail, "operator@example.com"))
	require.True(t, teamMe(operator).Operator)
	for _, caller := range []callerKind{anOwner, anEditor, aViewer, anOutsider} {
		s.admit(caller)
	}
	holder := s.join(s.founder, "holder@example.com", account.Owner)
	for _, scope := range scopedTokens {
		issued := holder.Post("/api/v1/tokens", rig.JSON{"name": shopMark, "scopes": []callerKind{scope}}).Expect(http.StatusCreated)
		s.keys[scope] = keyring{token: rig.Decode[account.NewToken](issued).Secret}
	}
	// Every list has something to give away.
	for _, name := range []string{"template", "share", "endpoint", "import", "domain", "app", "invitation"} {
		s.thing(name)
	}
	s.Visitor(rig.Windows).With("Referer", "https://"+shopMark+".example/").Get(s.thing("shortURL")).Location()
	s.founder.WaitVisits(1)
	clear(s.things)
	return s
}

// admit gives a caller's place to someone newly invited.
func (s *shop) admit(caller callerKind) {
	inviter, role := s.founder, account.Role(caller)
	if caller == anOutsider {
		inviter, role = s.rival, account.Owner
	}
	s.keys[caller] = s.keysOf(s.invite(inviter, s.thing("unique")+"@example.com", role))
	s.keys[wrongDoor] = s.keys[anOwner]
}

func (s *shop) invite(inviter *rig.Client, email string, role account.Role) *formClient {
	inviter.Post("/api/v1/invitations", rig.JSON{"email": email, "role": role}).Expect(http.StatusCreated)
	invited := newFormClient(s.t, s.Server)
	invited.get(s.mailedURL(email)).submit("/-/invitation/", nil).expect(http.StatusOK)
	return invited
}

// keysOf returns a member's session, and a token with every scope that their role allows.
func (s *shop) keysOf(member *formClient) (keys keyring) {
	page, all := member.get("/-/settings/tokens"), url.Values{"name": {"Walk"}}
	for _, scope := range account.Scopes {
		if strings.Contains(page.Body, `name="scopes" value="`+string(scope)) {
			all.Add("scopes", string(scope))
		}
	}
	_, fields := page.form("/-/settings/tokens")
	all.Set("csrf", fields.Get("csrf"))
	keys.token = issuedToken.FindStringSubmatch(member.send(http.MethodPost, "/-/settings/tokens", all).expect(http.StatusOK).Body)[1]
	for _, cookie := range member.http.Jar.Cookies(page.url) {
		if cookie.Name == "signpost_session" {
			keys.session = cookie.Value
		}
	}
	return keys
}

// thing returns what a placeholder stands for.
func (s *shop) thing(name string) string {
	switch name {
	case "unknown":
		return "unknown"
	case "number":
		return "1"
	case "unique":
		s.serial++
		return fmt.Sprint("n", s.serial)
	case "receiver":
		return s.receiver.URL + "/" + s.thing("unique")
	case "picture":
		var picture bytes.Buffer
		s.serial++
		require.NoError(s.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, s.serial, 1))))
		return url.QueryEscape(picture.String())
	case "escapedURL":
		return url.QueryEscape(s.thing("shortURL"))
	}
	if s.things[name] == "" {
		s.things[name] = s.make(name)
	}
	return s.things[name]
}

// make adds a thing to the shop.
func (s *shop) make(name string) string {
	type identified struct{ ID string }
	post := func(path string, body any) string {
		made := s.founder.Post("/api/v1"+path, body)
		require.Less(s.t, made.Status, http.StatusMultipleChoices, made.Body)
		return rig.Decode[identified](made).ID
	}
	list := func(path string) []identified {
		return rig.Decode[rig.Page[identified]](s.founder.Get("/api/v1" + path).Expect(http.StatusOK)).Items
	}
	marked := shopMark + s.thing("unique")
	switch name {
	case "link":
		return post("/links", rig.JSON{
			"url": "https://shop.example/" + marked, "domain": "127.0.0.1", "tags": []string{shopMark}, "utm": rig.JSON{"campaign": shopMark},
		})
	case "shortURL":
		return rig.Decode[struct{ ShortURL string }](s.founder.Get("/api/v1/links/" + s.thing("link"))).ShortURL
	case "edit":
		s.founder.Patch("/api/v1/links/"+s.thing("link"), rig.JSON{"title": marked}).Expect(http.StatusOK)
		return list("/links/" + s.thing("link") + "/history")[0].ID
	case "template":
		return post("/utm-templates", rig.JSON{"name": marked, "utm": rig.JSON{"source": "mail"}})
	case "image":
		picture, err := url.QueryUnescape(s.thing("picture"))
		require.NoError(s.t, err)
		return post("/images", picture)
	case "share":
		return post("/shares", rig.JSON{"tag": marked})
	case "view":
		return post("/views", rig.JSON{"name": marked})
	case "endpoint":
		return post("/webhooks", rig.JSON{"url": s.receiver.URL + "/" + marked, "events": []string{"link.installed"}})
	case "testAttempt":
		return post("/webhooks/"+s.thing("endpoint")+"/test", nil)
	case "import":
		return post("/imports?name="+marked, "https://shop.example/"+marked+"\n")
	case "domain":
		return post("/domains", rig.JSON{"host": marked + ".example"})
	case "verifiedDomain":
		return list("/domains")[1].ID
	case "app":
		return post("/apps", rig.JSON{"name": marked, "domains": []string{shopHost}, "android": rig.JSON{"package": "example." + marked}})
	case "token":
		return post("/tokens", rig.JSON{"name": marked})
	case "invitation":
		return post("/invitations", rig.JSON{"email": marked + "@example.com", "role": "viewer"})
	case "member":
		s.invite(s.founder, marked+"@example.com", account.Viewer)
		joined := rig.Decode[rig.Page[team.Member]](s.founder.Get("/api/v1/members?limit=1000")).Items
		return joined[len(joined)-1].ID.String()
	case "workspace":
		return teamMe(s.founder).WorkspaceID
	}
	require.FailNow(s.t, "the shop cannot make a {"+name+"}")
	return ""
}

// thingsIn makes the shop's things that a rule names, and returns their names.
func (s *shop) thingsIn(rule routeRule) (names []string) {
	for _, found := range placeholder.FindAllStringSubmatch(rule.route+rule.body, -1) {
		if name := found[1]; !slices.Contains([]string{"unknown", "number", "unique", "receiver", "picture"}, name) {
			s.thing(name)
			names = append(names, name)
		}
	}
	return names
}

// discard forgets things that a call may have used up, and what depends on them.
func (s *shop) discard(names []string) {
	for _, name := range names {
		delete(s.things, name)
		if name == "link" {
			delete(s.things, "shortURL")
		}
	}
}

// state reads the things that have an address of their own. That the others are still there shows when they are used.
func (s *shop) state(names []string) (state []string) {
	folders := map[string]string{"link": "links", "template": "utm-templates", "endpoint": "webhooks", "domain": "domains", "app": "apps"}
	for _, name := range names {
		if folder := folders[name]; folder != "" {
			state = append(state, s.founder.Get("/api/v1/"+folder+"/"+s.thing(name)).Expect(http.StatusOK).Body)
		}
	}
	return state
}

// call sends a rule's request. It does not go through a rig.Client, which would wait for the end of an event stream.
func (s *shop) call(t *testing.T, rule routeRule, caller callerKind, withCSRF bool) rig.Response {
	fill := func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(found string) string { return s.thing(strings.Trim(found, "{}")) })
	}
	method, path := rule.target()
	mediaType, body := "application/json", fill(rule.body)
	if method == http.MethodPost && !rule.takesTokens() {
		if withCSRF {
			body += "&csrf=walk"
		}
		mediaType, body = encodeForm(t, body)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+fill(path), strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", mediaType)
	request.AddCookie(&http.Cookie{Name: "signpost_csrf", Value: "walk"})
	switch keys := s.keys[caller]; {
	case caller == nobody:
	case rule.takesTokens() != (caller == wrongDoor):
		request.Header.Set("Authorization", "Bearer "+keys.token)
	default:
		request.AddCookie(&http.Cookie{Name: "signpost_session", Value: keys.session})
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	var content []byte
	if response.Header.Get("Content-Type") != "text/event-stream" {
		content, err = io.ReadAll(response.Body)
		require.NoError(t, err)
	}
	return rig.Response{Status: response.StatusCode, Header: response.Header, Body: string(content)}
}

// encodeForm sends a form that starts with a file or an image as a browser would.
func encodeForm(t *testing.T, query string) (mediaType, body string) {
	field, _, _ := strings.Cut(query, "=")
	if field != "file" && field != "image" {
		return "application/x-www-form-urlencoded", query
	}
	fields, err := url.ParseQuery(query)
	require.NoError(t, err)
	var encoded strings.Builder
	form := multipart.NewWriter(&encoded)
	require.NoError(t, form.WriteField("csrf", fields.Get("csrf")))
	file, err := form.CreateFormFile(field, "upload")
	require.NoError(t, err)
	_, err = io.WriteString(file, fields.Get(field))
	require.NoError(t, err)
	require.NoError(t, form.Close())
	return form.FormDataContentType(), encoded.String()
}
