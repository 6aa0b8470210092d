package e2e

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/e2e/rig"
)

func TestAnExportImportsBackAsTheSameLinks(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	member.CreateLink(rig.JSON{
		"url": "https://shop.example/a%20b?k=x%2Fy,z", "key": "-minus", "title": `=HYPERLINK("https://e.example")`, "tags": []string{"a, b", "c|d"},
		"desktopUrl": "https://shop.example/wide", "forwardQuery": true, "archived": true, "data": rig.JSON{"code": "<1>"},
		"ios": rig.JSON{"deepLink": "shop://sale"}, "android": rig.JSON{"deepLink": "shop://sale", "package": "example.shop"},
		"preview": rig.JSON{"title": "Sale"}, "utm": rig.JSON{"campaign": "spring"}, "webhookUrl": "http://" + rig.FreeAddress(t) + "/hook",
		"rules":    []rig.JSON{{"languages": []string{"de"}, "url": "https://shop.example/de"}},
		"split":    []rig.JSON{{"url": "https://shop.example/a", "weight": 70}, {"url": "https://shop.example/b", "weight": 30}},
		"startsAt": "2024-01-01T00:00:00Z", "expiresAt": "2099-01-01T00:00:00.5Z", "maxClicks": 100, "endedUrl": "https://shop.example/over",
	})
	member.CreateLink(rig.JSON{"url": "mailto:ada@example.com", "title": "'@quoted", "tags": []string{"봄", "mail"}})
	importReport(member, "", "key,url,clicks,created\nold,https://shop.example/old,42,2020-03-04\n")
	member.CreateLink(rig.JSON{"url": "https://shop.example/secret", "key": "locked", "password": "open-sesame"})
	server.Member("bob@example.com").CreateLink(rig.JSON{"url": "https://shop.example/bobs"})

	portable := func(member *rig.Client) map[string]link.Link {
		links := exportedLinks(t, member)
		for key, l := range links {
			links[key] = link.Link{Spec: l.Spec, Clicks: l.Clicks, CreatedAt: l.CreatedAt}
		}
		return links
	}
	want := portable(member)
	delete(want, "locked")
	require.Len(t, want, 3)

	for format, lockedRow := range map[string]int{"csv": 5, "jsonl": 4} {
		file := member.Get("/api/v1/exports/links?format=" + format).Expect(http.StatusOK).Body
		assert.NotRegexp(t, `open-sesame|\$2a\$`, file)
		assert.Equal(t, [3]int{0, 3, 1}, importCounts(importReport(member, "", file)), "into the same workspace")

		elsewhere := rig.Start(t).Member("eve@example.com")
		failed := importReport(elsewhere, "", file).Failed
		assert.Equal(t, want, portable(elsewhere), format)
		require.Len(t, failed, 1)
		assert.Equal(t, lockedRow, failed[0].Row)
		assert.Contains(t, failed[0].Reason, "had a password")

		importReport(elsewhere, "", `{"key":"locked","url":"https://shop.example/secret","hasPassword":true,"password":"new"}`)
		assert.True(t, exportedLinks(t, elsewhere)["locked"].HasPassword)
	}

	rows, err := csv.NewReader(strings.NewReader(member.Get("/api/v1/exports/links").Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 5)
	for _, row := range rows {
		for _, cell := range row {
			assert.NotRegexp(t, `^[=+@-]`, cell)
		}
	}
}
