package e2e

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

// formClient is the plainest client that can use the dashboard: it keeps cookies, follows redirects, and runs no script.
type formClient struct {
	t      *testing.T
	server string
	http   *http.Client
	// header is sent with every request.
	header http.Header
}

// webPage is what a formClient got.
type webPage struct {
	rig.Response
	client *formClient
	url    *url.URL
}

func newFormClient(t *testing.T, server *rig.Server) *formClient {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &formClient{t: t, server: server.URL, header: http.Header{}, http: &http.Client{Jar: jar, Timeout: rig.Timeout}}
}

// signedInClient signs a member in by mail.
func signedInClient(t *testing.T, server *rig.Server, inbox *mailtest.Server, email string) *formClient {
	t.Helper()
	client := newFormClient(t, server)
	client.get("/-/signin").submit("/-/signin", url.Values{"email": {email}}).expect(http.StatusOK)
	client.get(urlInMail(t, inbox, email)).submit("/-/signin/", nil).expect(http.StatusOK)
	return client
}

// urlInMail returns the one URL of the next mail to an address.
func urlInMail(t *testing.T, inbox *mailtest.Server, to string) string {
	t.Helper()
	found := regexp.MustCompile(`https?://\S+`).FindAllString(inbox.Wait(t, to).Text, -1)
	require.Len(t, found, 1)
	return found[0]
}

// printedURL waits for the server to print an address under a path.
func printedURL(t *testing.T, output func() string, path string) (found string) {
	t.Helper()
	pattern := regexp.MustCompile(`http\S+` + path + `\S+\n`)
	rig.Eventually(t, "an address under "+path+" is printed", func() bool {
		found = strings.TrimSpace(pattern.FindString(output()))
		return found != ""
	})
	return found
}

func (c *formClient) get(path string) webPage {
	c.t.Helper()
	return c.send(http.MethodGet, path, nil)
}

func (c *formClient) send(method, path string, fields url.Values) webPage {
	c.t.Helper()
	request, err := http.NewRequest(method, c.server+strings.TrimPrefix(path, c.server), strings.NewReader(fields.Encode()))
	require.NoError(c.t, err)
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.http.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return webPage{client: c, url: response.Request.URL, Response: rig.Response{Status: response.StatusCode, Header: response.Header, Body: string(body)}}
}

func (p webPage) expect(status int) webPage {
	p.client.t.Helper()
	require.Equal(p.client.t, status, p.Status, "%s: %.1000s", p.url, p.text())
	return p
}

// submit posts the first form whose action starts with a path: its own fields, with some typed over.
// A $ after the path asks for all of the action.
func (p webPage) submit(action string, typed url.Values) webPage {
	p.client.t.Helper()
	target, fields := p.form(action)
	maps.Copy(fields, typed)
	return p.client.send(http.MethodPost, target, fields)
}

func (p webPage) form(action string) (target string, fields url.Values) {
	p.client.t.Helper()
	for node := range p.main().Descendants() {
		if target = htmlAttribute(node, "action"); htmlAttribute(node, "method") == "post" && strings.HasPrefix(target+"$", action) {
			return target, formFields(node)
		}
	}
	require.FailNow(p.client.t, "no form posts to "+action, "%s: %.1000s", p.url, p.text())
	return "", nil
}

func formFields(form *html.Node) url.Values {
	fields := url.Values{}
	for node := range form.Descendants() {
		name, value := htmlAttribute(node, "name"), htmlAttribute(node, "value")
		switch {
		case name == "":
		case node.Data == "textarea":
			fields.Add(name, strings.ReplaceAll(htmlText(node), "\n", "\r\n"))
		case htmlAttribute(node, "type") == "checkbox":
			if hasHTMLAttribute(node, "checked") {
				fields.Add(name, cmp.Or(value, "on"))
			}
		case node.Data == "input":
			fields.Add(name, value)
		}
	}
	return fields
}

func (p webPage) main() *html.Node {
	document, err := html.Parse(strings.NewReader(p.Body))
	require.NoError(p.client.t, err)
	for node := range document.Descendants() {
		if node.Type == html.ElementNode && node.Data == "main" {
			return node
		}
	}
	return document
}

// text returns the words of the page's main part.
func (p webPage) text() string {
	return strings.Join(strings.Fields(htmlText(p.main())), " ")
}

func htmlText(parent *html.Node) string {
	var text strings.Builder
	for node := range parent.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}

func htmlAttribute(node *html.Node, name string) string {
	for _, attribute := range node.Attr {
		if attribute.Key == name {
			return attribute.Val
		}
	}
	return ""
}

func hasHTMLAttribute(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(attribute html.Attribute) bool { return attribute.Key == name })
}
