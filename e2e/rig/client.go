package rig

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/visit"
	"signpost/domain/link"
)

// User agents of the usual visitors.
const (
	IPhone        = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1"
	AndroidChrome = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36"
	Windows       = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
	MacSafari     = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Safari/605.1.15"
	Slackbot      = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
	Curl          = "curl/8.5.0"
)

// JSON is a request's body, written the way a client in any language would.
type JSON map[string]any

// Client calls one server, and follows no redirect.
type Client struct {
	t      testing.TB
	server string
	header http.Header
	http   *http.Client
	// Token is empty for a visitor.
	Token string
}

// Visitor returns a client with a user agent and no token.
func (s *Server) Visitor(userAgent string) *Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	s.t.Cleanup(transport.CloseIdleConnections)
	return &Client{t: s.t, server: s.URL, header: http.Header{"User-Agent": {userAgent}}, http: &http.Client{
		Transport: transport, Timeout: Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Member returns a client with a token from the token command. The first member of a server is its operator.
func (s *Server) Member(email string, flags ...string) *Client {
	s.t.Helper()
	return s.Bearer(s.MustRun(append([]string{"token", "--email", email}, flags...)...))
}

// Bearer returns a client with a token.
func (s *Server) Bearer(token string) *Client {
	client := s.Visitor("test").With("Authorization", "Bearer "+token)
	client.Token = token
	return client
}

// With returns a client that also sends a header. Host sets the host that the request names.
func (c *Client) With(name, value string) *Client {
	copied := *c
	copied.header = maps.Clone(c.header)
	copied.header.Set(name, value)
	return &copied
}

// WithCookies returns a client that keeps cookies of its own, as a browser does.
func (c *Client) WithCookies() *Client {
	copied, client := *c, *c.http
	client.Jar, _ = cookiejar.New(nil) // it never fails
	copied.http = &client
	return &copied
}

// Submit posts a form, such as a link's Continue page.
func (c *Client) Submit(path, form string) Response {
	c.t.Helper()
	return c.With("Content-Type", "application/x-www-form-urlencoded").Post(path, form)
}

// In returns a client that reports failures to a subtest.
func (c *Client) In(t testing.TB) *Client {
	copied := *c
	copied.t = t
	return &copied
}

// Response is an answer, read whole.
type Response struct {
	t      testing.TB
	Status int
	Header http.Header
	Body   string
}

// Try sends a request, and is safe outside the test's goroutine. A string or an io.Reader goes as it is,
// and any other body as JSON. path may also be a whole URL on the server.
func (c *Client) Try(method, path string, body any) (Response, error) {
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case string:
		content = strings.NewReader(body)
	case io.Reader:
		content = body
	default:
		encoded, err := json.Marshal(body)
		if err != nil {
			return Response{}, err
		}
		content = bytes.NewReader(encoded)
	}
	request, err := http.NewRequest(method, c.server+strings.TrimPrefix(path, c.server), content)
	if err != nil {
		return Response{}, err
	}
	request.Header, request.Host = c.header.Clone(), c.header.Get("Host")
	if content != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	return Response{t: c.t, Status: response.StatusCode, Header: response.Header, Body: string(read)}, err
}

// Do is Try for a request that must get an answer.
func (c *Client) Do(method, path string, body any) Response {
	c.t.Helper()
	response, err := c.Try(method, path, body)
	require.NoError(c.t, err)
	return response
}

// Get sends a GET.
func (c *Client) Get(path string) Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post sends a POST.
func (c *Client) Post(path string, body any) Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body)
}

// Patch sends a PATCH.
func (c *Client) Patch(path string, body any) Response {
	c.t.Helper()
	return c.Do(http.MethodPatch, path, body)
}

// Delete sends a DELETE.
func (c *Client) Delete(path string) Response {
	c.t.Helper()
	return c.Do(http.MethodDelete, path, nil)
}

// Expect fails the test on any other status.
func (r Response) Expect(status int) Response {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "body: %.2000s", r.Body)
	return r
}

// Location expects a 302, and returns where it leads.
func (r Response) Location() string {
	r.t.Helper()
	return r.Expect(http.StatusFound).Header.Get("Location")
}

// SeeOther expects the 303 that follows a form, and returns where it leads.
func (r Response) SeeOther() string {
	r.t.Helper()
	return r.Expect(http.StatusSeeOther).Header.Get("Location")
}

// Decode reads a response's JSON.
func Decode[Value any](r Response) (value Value) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.Body), &value), "body: %.2000s", r.Body)
	return value
}

// Page is a part of a list.
type Page[Item any] struct {
	Items []Item
	Next  string
}

// CreateLink expects a 201.
func (c *Client) CreateLink(request JSON) link.Link {
	c.t.Helper()
	return Decode[link.Link](c.Post("/api/v1/links", request).Expect(http.StatusCreated))
}

// Link reads a link.
func (c *Client) Link(id link.ID) link.Link {
	c.t.Helper()
	return Decode[link.Link](c.Get("/api/v1/links/" + id.String()).Expect(http.StatusOK))
}

// WaitVisits polls the workspace's visits until it has read at least count, and returns all that there are by then.
func (c *Client) WaitVisits(count int) (visits []visit.Visit) {
	c.t.Helper()
	next := ""
	Eventually(c.t, "the visits are stored", func() bool {
		for {
			page := Decode[Page[visit.Visit]](c.Get("/api/v1/visits?limit=1000&after=" + next).Expect(http.StatusOK))
			if visits, next = append(visits, page.Items...), page.Next; len(page.Items) == 0 {
				return len(visits) >= count
			}
		}
	})
	return visits
}
