package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
)

func TestTheSettingsTakeBadInput(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada := server.Member("ada@example.com")
	ada.Post("/api/v1/invitations", rig.JSON{"email": "bob@example.com", "role": "owner"}).Expect(http.StatusCreated)
	bob, csrf := server.follow(server.mailedURL("bob@example.com"))
	receiver := rig.NewReceiver(t)
	endpoint := "webhooks/" + ada.CreateEndpoint(rig.JSON{"url": receiver.URL}).ID.String()

	t.Run("in every field", func(t *testing.T) {
		for path, query := range map[string]string{
			"workspace": "name=Shop", "workspace/delete": "confirm=no", "workspaces": "name=", "profile": "timeZone=UTC",
			"members": "email=cy@example.com&role=viewer", "members/2/role": "role=owner", "tokens": "name=CI&scopes=read&expiresAt=",
			"domains": "host=go.shop.example", "domains/1": "rootUrl=&notFoundUrl=&secondHost=&longLinkPatterns=",
			"apps/new":           "name=Shop&iconUrl=&domains=127.0.0.1&keyPrefixes=&ios.teamId=&android.package=example.shop&android.sha256Fingerprints=",
			"utm":                "name=Mail&utm.source=mail",
			endpoint + "/edit":   "url=" + receiver.URL + "&events=link.visited&batchSize=1&linkIds=&headers=",
			endpoint + "/rotate": "overlapSeconds=0", endpoint + "/replay": "from=2020-01-01T00:00&to=",
			"export/visits": "from=&to=&linkId=&country=&platform=&kind=&bot=&qr=&format=csv",
		} {
			good, err := url.ParseQuery(query + "&csrf=" + csrf)
			require.NoError(t, err)
			for name := range good {
				for _, bad := range []string{"a:\x00", "\xff", strings.Repeat("9", 9000)} {
					typed := maps.Clone(good)
					typed.Set(name, bad)
					answer := bob.In(t).Post("/-/settings/"+path, typed.Encode())
					assert.Less(t, answer.Status, http.StatusInternalServerError, "%s %s %.9q", path, name, bad)
					assert.NotContains(t, []int{http.StatusUnauthorized, http.StatusNotFound}, answer.Status, path)
				}
			}
		}
	})

	upload := func(token, content string, cut int) rig.Response {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		require.NoError(t, form.WriteField("csrf", token))
		file, err := form.CreateFormFile("file", "links.csv")
		require.NoError(t, err)
		_, err = file.Write([]byte(content))
		require.NoError(t, err)
		require.NoError(t, form.Close())
		body.Truncate(body.Len() - cut)
		return bob.With("Content-Type", form.FormDataContentType()).Post("/-/settings/import/upload", &body)
	}
	var rows strings.Builder
	for i := range 600 {
		fmt.Fprintf(&rows, "https://shop.example/%d/%s\n", i, strings.Repeat("x", 4000))
	}
	upload("another", "https://shop.example/\n", 0).Expect(http.StatusForbidden)
	assert.Contains(t, upload(csrf, rows.String(), 1000).Expect(http.StatusUnprocessableEntity).Body, "did not arrive whole")
	bob.Post("/-/settings/import/upload", "csrf="+csrf).Expect(http.StatusUnprocessableEntity)
	assert.NotContains(t, ada.Get("/api/v1/links").Body, "shop.example")

	report := upload(csrf, rows.String(), 0).Expect(http.StatusSeeOther).Header.Get("Location")
	rig.Eventually(t, "the report stops refreshing", func() bool { return !strings.Contains(bob.Get(report).Expect(http.StatusOK).Body, "data-refresh") })
	assert.Contains(t, bob.Get(report).Body, "<dd>600</dd>")
}
