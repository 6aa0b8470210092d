package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/money"
	"signpost/domain/link"
	"signpost/e2e/rig"
)

func TestALinkIsMadeReadEditedAndDeleted(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, visitor := server.Member("ada@example.com"), server.Visitor(rig.Windows)

	made := member.CreateLink(rig.JSON{
		"url": "https://shop.example/sale", "title": "Sale", "tags": []string{"spring"},
		"ios": rig.JSON{"deepLink": "shop://sale", "fallbackUrl": "https://store.example/shop"},
	})
	path := "/api/v1/links/" + made.ID.String()
	assert.Regexp(t, `^a[A-Za-z0-9]{4}$`, made.Key)
	assert.Equal(t, server.URL+"/"+made.Key, made.ShortURL)
	assert.Equal(t, made, member.Link(made.ID))
	first := visitor.Get(made.ShortURL)
	assert.Equal(t, "https://shop.example/sale", first.Location())
	assert.Equal(t, "no-store", first.Header.Get("Cache-Control"))

	edited := rig.Decode[link.Link](member.Patch(path, rig.JSON{
		"url": "https://shop.example/new", "title": nil, "ios": rig.JSON{"deepLink": ""},
	}).Expect(http.StatusOK))
	assert.Equal(t, link.Spec{URL: "https://shop.example/new", Tags: []string{"spring"}, IOS: link.IOS{FallbackURL: "https://store.example/shop"}}, edited.Spec)
	assert.Equal(t, "https://shop.example/new", visitor.Get(made.ShortURL).Location())
	assert.Equal(t, edited.IOS, rig.Decode[link.Link](member.Patch(path, rig.JSON{"ios": rig.JSON{}})).IOS, "an object is merged")
	member.Patch(path, member.Get(path).Body).Expect(http.StatusOK)

	visits := member.WaitVisits(2)
	assert.Equal(t, made.ShortURL, visits[0].ShortURL)
	assert.Equal(t, rig.Windows, visits[0].UserAgent)
	assert.EqualValues(t, 2, member.Link(made.ID).Clicks)
	for _, by := range dimension.Names() {
		report := rig.Decode[stats.Report](member.Get("/api/v1/stats?by=" + string(by)).Expect(http.StatusOK))
		assert.Equal(t, stats.Counts{Clicks: 2, Visitors: 1, Revenue: money.Sums{}}, report.Counts)
		assert.NotEmpty(t, report.Breakdown, by)
	}

	member.Delete(path).Expect(http.StatusNoContent)
	member.Get(path).Expect(http.StatusNotFound)
	visitor.Get(made.ShortURL).Expect(http.StatusNotFound)
	server.Stop()
}

func TestEachSchemeMakesAWorkingKey(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	for scheme, form := range map[string]string{
		"sequence": `^[A-Za-z0-9]{5}$`, "print": `^[a-hjkmnp-tv-z0-9]{5}$`, "tiny": `^[a-z0-9]{4}$`,
		"snowflake": `^[A-Za-z0-9]{9,11}$`, "uuid": `^[0-9a-f]{8}$`, "unguessable": `^[A-Za-z0-9]{17}$`,
	} {
		made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "keyScheme": scheme})
		assert.Regexp(t, form, made.Key)
		assert.Equal(t, "https://shop.example/", server.Visitor(rig.Curl).Get(made.ShortURL).Location())
		if scheme == "print" {
			misread := strings.NewReplacer("0", "O", "1", "l").Replace(strings.ToUpper(made.Key))
			server.Visitor(rig.Curl).Get("/" + misread).Expect(http.StatusFound)
		}
	}
}

// together sends count creates at once, and returns how many got each status and each key.
func together(t *testing.T, member *rig.Client, count int, request func(i int) rig.JSON) (statuses map[int]int, keys map[string]int) {
	t.Helper()
	responses, errs := make([]rig.Response, count), make([]error, count)
	var senders sync.WaitGroup
	for i := range count {
		senders.Go(func() { responses[i], errs[i] = member.Try(http.MethodPost, "/api/v1/links", request(i)) })
	}
	senders.Wait()
	statuses, keys = map[int]int{}, map[string]int{}
	for i, response := range responses {
		require.NoError(t, errs[i])
		statuses[response.Status]++
		if response.Status < http.StatusBadRequest {
			keys[rig.Decode[link.Link](response).Key]++
		}
	}
	return statuses, keys
}

func TestRacingCreates(t *testing.T) {
	t.Parallel()
	member := rig.Start(t).Member("ada@example.com")

	statuses, keys := together(t, member, 50, func(int) rig.JSON { return rig.JSON{"url": "https://shop.example/same"} })
	assert.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusOK: 49}, statuses)
	assert.Len(t, keys, 1)

	statuses, _ = together(t, member, 50, func(i int) rig.JSON {
		return rig.JSON{"url": fmt.Sprint("https://shop.example/", i), "key": []string{"promo", "PROMO"}[i%2]}
	})
	assert.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusConflict: 49}, statuses)

	statuses, keys = together(t, member, 50, func(int) rig.JSON { return rig.JSON{"url": "https://shop.example/same", "reuse": false} })
	assert.Equal(t, map[int]int{http.StatusCreated: 50}, statuses)
	assert.Len(t, keys, 50)
}
