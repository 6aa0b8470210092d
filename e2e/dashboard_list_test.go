package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/link"
	"signpost/e2e/rig"
)

func TestTheListIsPagedByItsCursorWhileLinksArrive(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ann := server.Member("ann@shop.example")
	const count = 120
	links := make([]rig.JSON, count)
	for i := range links {
		links[i] = rig.JSON{"url": fmt.Sprint("https://shop.example/", i), "tags": []string{"a&b"}}
	}
	ann.Post("/api/v1/links/bulk/create", rig.JSON{"links": links}).Expect(http.StatusOK)
	member := signedInClient(t, server.Server, server.mail, "ann@shop.example")

	row, next := regexp.MustCompile(`name="id" value="(\d+)"`), regexp.MustCompile(`rel="next" href="([^"]+)"`)
	for _, order := range []string{"", "oldest", "clicks"} {
		seen := map[string]bool{}
		for address := []string{"", "/-/links?tag=a%26b&sort=" + order}; address != nil; {
			page := member.get(html.UnescapeString(address[1])).expect(http.StatusOK)
			for _, found := range row.FindAllStringSubmatch(page.Body, -1) {
				assert.False(t, seen[found[1]], "link %s is listed twice", found[1])
				seen[found[1]] = true
			}
			ann.CreateLink(rig.JSON{"url": "https://shop.example/untagged", "reuse": false})
			address = next.FindStringSubmatch(page.Body)
		}
		assert.Len(t, seen, count, "sorted by %q", order)
	}

	typed := url.Values{"action": {"tag"}, "id": {"1", "2"}, "tags": {strings.Repeat("x", 1000)}}
	refused := member.get("/-/links?sort=oldest").submit("/-/links/bulk", typed).expect(http.StatusUnprocessableEntity)
	assert.Contains(t, refused.text(), "Nothing was changed: the tag ")
	_, kept := refused.form("/-/links/bulk")
	assert.Equal(t, typed["id"], kept["id"])
	assert.Equal(t, typed["tags"], kept["tags"])
}

func TestTheEditorWarnsBeforeItUndoesAnotherEdit(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ann := server.Member("ann@shop.example")
	id := ann.CreateLink(rig.JSON{"url": "https://shop.example/old"}).ID
	path, titled := "/-/links/"+id.String(), url.Values{"title": {"Mine"}}
	editor := signedInClient(t, server.Server, server.mail, "ann@shop.example").get(path)
	ann.Patch("/api/v1/links/"+id.String(), rig.JSON{"url": "https://shop.example/new", "key": "new"}).Expect(http.StatusOK)

	editor = editor.submit(path+"$", url.Values{"title": {strings.Repeat("x", 1000)}}).expect(http.StatusUnprocessableEntity)
	warned := editor.submit(path+"$", titled).expect(http.StatusConflict)
	assert.Contains(t, warned.text(), "has changed since you opened it")
	assert.Equal(t, "https://shop.example/new", ann.Link(id).URL)
	for range 2 { // as a double click sends it
		warned.submit(path+"$", nil).expect(http.StatusOK)
	}
	assert.Equal(t, link.Spec{URL: "https://shop.example/old", Title: "Mine"}, ann.Link(id).Spec)
}

func TestThePagesTakeAnyQuery(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	made := server.Member("ann@shop.example").CreateLink(rig.JSON{"url": "https://shop.example/"})
	member := signedInClient(t, server.Server, server.mail, "ann@shop.example")
	report := []string{"link", "tag", "campaign", "range", "from", "to", "by", "show", "sort", "exclude", "country", "domain", "destination"}
	for page, names := range map[string][]string{
		"/?":                                   {"copy"},
		"/-/links?":                            {"search", "tag", "campaign", "domain", "show", "sort", "after", "made"},
		"/-/links/1/qr?":                       {"format", "color", "size", "margin", "logo"},
		"/-/analytics?":                        report,
		"/-/analytics/csv?":                    report,
		"/-/analytics/live?":                   report,
		"/-/analytics/visits?":                 report,
		"/-/tester?url=" + made.ShortURL + "&": {"country", "language", "at", "userAgent"},
	} {
		for _, name := range names {
			for _, bad := range []string{"%00", "%ff", "-1", "99999999999999999999", "0000-01-01", "9999-12-31"} {
				assert.Less(t, member.get(page+name+"="+bad).Status, http.StatusInternalServerError, page+name+"="+bad)
			}
		}
	}
}
