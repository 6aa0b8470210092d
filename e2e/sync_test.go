package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/domain/transfer"
	"signpost/e2e/rig"
)

// race sends a request from 20 goroutines at once, over two replicas where the database allows that.
func race(t *testing.T, clients []*rig.Client, send func(client *rig.Client) (rig.Response, error)) []rig.Response {
	responses := make([]rig.Response, 20)
	var sending sync.WaitGroup
	for i := range responses {
		sending.Go(func() {
			var err error
			responses[i], err = send(clients[i%len(clients)])
			assert.NoError(t, err)
		})
	}
	sending.Wait()
	return responses
}

func onEveryReplica(server *rig.Server) []*rig.Client {
	token := server.MustRun("token", "--email", "job@example.com")
	if server.StoreOptions().DatabaseURL == "" {
		return []*rig.Client{server.Bearer(token)}
	}
	return []*rig.Client{server.Bearer(token), server.Replica().Start().Bearer(token)}
}

func TestANightlyJobKeepsOneLinkForEachProduct(t *testing.T) {
	t.Parallel()
	const product = "gid://shop/Product/7 ü"
	server := rig.Start(t)
	clients := onEveryReplica(server)
	job, path := clients[0], "/api/v1/external-links/"+url.PathEscape(product)
	put := func(status int, body rig.JSON) link.Link {
		return rig.Decode[link.Link](job.Do(http.MethodPut, path, body).Expect(status))
	}

	job.Get(path).Expect(http.StatusNotFound)
	statuses := map[int]int{}
	for _, response := range race(t, clients, func(c *rig.Client) (rig.Response, error) {
		return c.Try(http.MethodPut, path, rig.JSON{"url": "https://shop.example/7", "title": "Old", "reuse": false})
	}) {
		statuses[response.Status]++
	}
	assert.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusOK: 19}, statuses)
	first := rig.Decode[link.Link](job.Get(path).Expect(http.StatusOK))
	assert.Equal(t, product, first.ExternalID)
	server.Member("other@example.com").Get(path).Expect(http.StatusNotFound)

	wanted := rig.JSON{"url": "https://shop.example/seven", "key": "ignored", "password": "secret"}
	changed := put(http.StatusOK, wanted)
	assert.Equal(t, []string{first.Key, "https://shop.example/seven", ""}, []string{changed.Key, changed.URL, changed.Title})
	assert.Equal(t, changed, put(http.StatusOK, wanted), "the same body edits nothing")

	taken := rig.JSON{"url": "https://shop.example/8", "externalId": product}
	job.Post("/api/v1/links", taken).Expect(http.StatusConflict)
	request := rig.JSON{"url": "https://shop.example/8", "externalId": "sku-8"}
	other := job.CreateLink(request)
	job.Post("/api/v1/links", request).Expect(http.StatusOK)
	job.Patch("/api/v1/links/"+other.ID.String(), taken).Expect(http.StatusConflict)

	job.Delete("/api/v1/links/" + first.ID.String()).Expect(http.StatusNoContent)
	job.Get(path).Expect(http.StatusNotFound)
	assert.Equal(t, first.Key, put(http.StatusCreated, rig.JSON{"url": "https://shop.example/back"}).Key)
	assert.Equal(t, "https://shop.example/back", server.Visitor(rig.Windows).Get("/"+first.Key).Location())

	job.Delete("/api/v1/links/" + other.ID.String()).Expect(http.StatusNoContent)
	job.CreateLink(request)
	job.Post("/api/v1/links/"+other.ID.String()+"/restore", nil).Expect(http.StatusConflict)

	bulk := rig.Decode[struct{ Results []struct{ Status int } }](job.Post("/api/v1/links/bulk/upsert", rig.JSON{"links": []rig.JSON{
		{"externalId": "sku-8", "url": "https://shop.example/eight", "title": "Kept"},
		{"externalId": "sku-9", "url": "https://shop.example/9"},
		{"externalId": "sku-9", "url": "https://shop.example/nine"},
		{"url": "https://shop.example/10"},
	}}).Expect(http.StatusOK))
	assert.Equal(t, "[{200} {201} {200} {422}]", fmt.Sprint(bulk.Results))

	const file = "External ID,URL\nsku-8,https://shop.example/acht\nsku-9,https://shop.example/nine\nsku-10,https://shop.example/10\n"
	for _, query := range []string{"?dryRun=true", ""} {
		report := rig.Decode[transfer.Report](job.Post("/api/v1/imports"+query, file).Expect(http.StatusOK))
		assert.Equal(t, []int{1, 1, 1}, []int{report.Updated, report.Existing, report.Created}, query)
	}
	imported := rig.Decode[link.Link](job.Get("/api/v1/external-links/sku-8"))
	assert.Equal(t, []string{"https://shop.example/acht", "Kept"}, []string{imported.URL, imported.Title})
	exported := job.Get("/api/v1/exports/links").Body
	assert.Contains(t, exported, "sku-10")
	assert.Equal(t, 4, rig.Decode[transfer.Report](job.Post("/api/v1/imports", exported)).Existing)
	assert.Len(t, listedKeys(job, ""), 4)
}

func TestAnIdempotencyKeyMakesAThingOnce(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	clients := onEveryReplica(server)
	for path, body := range map[string]string{
		"/links":               `{"url": "https://shop.example/", "reuse": false}`,
		"/links/bulk/create":   `{"links": [{"url": "https://shop.example/", "maxClicks": 1}]}`,
		"/tokens":              `{"name": "https://shop.example/"}`,
		"/imports?reuse=false": "URL\nhttps://shop.example/\n",
	} {
		post := func(c *rig.Client, body string) (rig.Response, error) {
			return c.With("Idempotency-Key", path).With("Content-Type", "application/json").Try(http.MethodPost, "/api/v1"+path, body)
		}
		refused, err := post(clients[0], "")
		require.NoError(t, err)
		require.GreaterOrEqual(t, refused.Status, http.StatusBadRequest, "a refusal leaves the key free")
		responses := race(t, clients, func(c *rig.Client) (rig.Response, error) { return post(c, body) })
		require.Less(t, responses[0].Status, http.StatusMultipleChoices, responses[0].Body)
		for _, response := range responses {
			assert.Equal(t, responses[0].Body, response.Expect(responses[0].Status).Body)
			assert.Equal(t, responses[0].Header.Get("Location"), response.Header.Get("Location"))
		}
		other, err := post(clients[0], strings.Replace(body, "shop", "mall", 1))
		require.NoError(t, err)
		assert.Contains(t, other.Expect(http.StatusUnprocessableEntity).Body, "Idempotency-Key")
	}
	assert.Len(t, listedKeys(clients[0], ""), 3)

	request := rig.JSON{"url": "https://shop.example/", "reuse": false}
	server.Member("other@example.com").With("Idempotency-Key", "/links").CreateLink(request)
	clients[0].With("Idempotency-Key", strings.Repeat("k", 256)).Post("/api/v1/links", request).Expect(http.StatusUnprocessableEntity)
}
