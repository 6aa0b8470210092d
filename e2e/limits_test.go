package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
)

// numbered returns count items, each made from its index.
func numbered[Item any](count int, item func(i int) Item) []Item {
	items := make([]Item, count)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// peakMemory returns the most that the server has had resident, in bytes.
func peakMemory(t *testing.T, server *rig.Server) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID()))
	if os.IsNotExist(err) {
		t.Skip("only Linux tells a process's peak memory")
	}
	require.NoError(t, err)
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	return kilobytes << 10
}

func TestEachLimitHoldsAtItsEdgeAndAtTenTimesThat(t *testing.T) {
	t.Parallel()
	member := rig.Start(t).Member(operatorEmail)
	const site = "https://shop.example/"
	text := func(count int) string { return strings.Repeat("x", count) }
	texts := func(count int, text string) []string { return numbered(count, func(int) string { return text }) }
	pairs := func(count int) rig.JSON {
		all := rig.JSON{}
		for i := range count {
			all[fmt.Sprint("X-", i)] = "x"
		}
		return all
	}
	for _, limit := range []struct {
		path, field string
		most        int
		value       func(count int) any
	}{
		{"links", "url", 8 << 10, func(n int) any { return site + text(n-len(site)) }},
		{"links", "key", 200, func(n int) any { return strings.Repeat("é", n) }},
		{"links", "title", 300, func(n int) any { return strings.Repeat("題", n) }},
		{"links", "password", 72, func(n int) any { return text(n) }},
		{"links", "tags", 20, func(n int) any { return numbered(n, strconv.Itoa) }},
		{"links", "tags", 60, func(n int) any { return []string{text(n)} }},
		{"links", "utm", 200, func(n int) any { return rig.JSON{"campaign": text(n)} }},
		{"links", "preview", 300, func(n int) any { return rig.JSON{"title": text(n)} }},
		{"links", "preview", 1000, func(n int) any { return rig.JSON{"description": text(n)} }},
		{"links", "preview", 64 << 10, func(n int) any { return rig.JSON{"headHtml": "<title>a</title>" + text(n-16)} }},
		{"links", "data", 50, func(n int) any { return pairs(n) }},
		{"links", "data", 4 << 10, func(n int) any { return rig.JSON{"a": text(n - 1)} }},
		{"links", "split", 26, func(n int) any { return numbered(n, func(int) rig.JSON { return rig.JSON{"url": site, "weight": 1} }) }},
		{"links", "split", 10_000, func(n int) any { return []rig.JSON{{"url": site, "weight": n}} }},
		{"links", "rules", 250, func(n int) any { return []rig.JSON{{"url": site, "countries": texts(n, "DE")}} }},
		{"links", "rules", 50, func(n int) any {
			return numbered(n, func(int) rig.JSON { return rig.JSON{"url": site, "countries": texts(50, "DE")} })
		}},
		{"links/bulk/create", "links", 1000, func(n int) any {
			return numbered(n, func(i int) rig.JSON { return rig.JSON{"url": site + strconv.Itoa(i)} })
		}},
		{"webhooks", "batchSize", 1000, func(n int) any { return n }},
		{"webhooks", "headers", 20, func(n int) any { return pairs(n) }},
		{"webhooks", "headers", 4096, func(n int) any { return rig.JSON{"X-Key": text(n)} }},
	} {
		send := func(count int) rig.Response {
			request := rig.JSON{limit.field: limit.value(count)}
			if limit.field != "url" && limit.field != "links" {
				request["url"] = fmt.Sprint("http://127.0.0.1:9/", count)
			}
			if limit.path == "webhooks" {
				request["events"] = []string{"link.installed"}
			}
			return member.Post("/api/v1/"+limit.path, request)
		}
		accepted := send(limit.most)
		assert.Less(t, accepted.Status, http.StatusMultipleChoices, "%s at %d: %.200s", limit.field, limit.most, accepted.Body)
		for _, count := range []int{limit.most + 1, 10 * limit.most} {
			refused := send(count)
			assert.Equal(t, http.StatusUnprocessableEntity, refused.Status, "%s at %d: %.200s", limit.field, count, refused.Body)
			assert.Contains(t, refused.Body, limit.field)
			assert.Less(t, len(refused.Body), 1000, "a refusal does not repeat the input")
		}
	}
}

func TestWastefulBodiesTakeLittleMemory(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, visitor := server.Member(operatorEmail), server.Visitor(rig.Curl)
	member.CreateLink(rig.JSON{"url": "https://shop.example"})
	before := peakMemory(t, server)
	zeros := func(count int) string {
		return `{"url": "shop.example", "tags": [` + strings.Repeat("0,", count) + "0]}"
	}

	unknownFields := strings.Join(numbered(10_000, func(i int) string { return fmt.Sprintf(`"f%d": 0`, i) }), ",")
	assert.Less(t, len(visitor.Post("/api/v1/links", "{"+unknownFields+"}").Expect(http.StatusUnprocessableEntity).Body), 4000)
	assert.Contains(t, visitor.Post("/api/v1/links", zeros(500_000)).Expect(http.StatusUnprocessableEntity).Body, "JSON values")
	assert.Contains(t, member.Post("/api/v1/links/bulk/create", `{"links": [`+zeros(2_000_000)+"]}").Expect(http.StatusUnprocessableEntity).Body, "JSON values")
	member.Post("/api/v1/links/bulk/create", `{"links": [{"url": "shop.example/?`+strings.Repeat(`\",`, 800_000)+`"}]}`).Expect(http.StatusOK)

	large := strings.Repeat(" ", 16<<20)
	var strangers sync.WaitGroup
	for range 20 {
		strangers.Go(func() {
			// On a busy machine the server may hang up before the client has sent it all.
			if response, err := visitor.Try(http.MethodPost, "/api/v1/links/bulk/create", large); err == nil {
				assert.Equal(t, http.StatusUnauthorized, response.Status)
			}
		})
	}
	strangers.Wait()
	// This leaves room for the race detector, which multiplies what the server takes.
	assert.Less(t, peakMemory(t, server)-before, 500<<20)
}
