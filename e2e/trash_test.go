package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/e2e/rig"
	"signpost/infra/store"
)

// openStores opens a server's database beside it, to move a clock that a test cannot wait for.
func openStores(t *testing.T, server *rig.Server) *store.Stores {
	stores, err := store.Open(t.Context(), server.StoreOptions())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, stores.Close()) })
	return stores
}

func TestTakingBackAMistake(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	type bulk struct {
		Failed  int
		Results []struct{ Link link.Link }
	}
	run := func(name string, test func(t *testing.T, member, visitor *rig.Client)) {
		t.Run(name, func(t *testing.T) {
			test(t, server.Member(name+"@example.com").In(t), server.Visitor(rig.Windows).In(t))
		})
	}

	run("whole", func(t *testing.T, member, visitor *rig.Client) {
		receiver := rig.NewReceiver(t)
		made := member.CreateLink(rig.JSON{"url": "https://shop.example/poster", "key": "poster", "tags": []string{"print"}})
		path := "/api/v1/links/" + made.ID.String()
		member.Patch(path, rig.JSON{"key": "placard"}).Expect(http.StatusOK)
		member.Do(http.MethodPut, path+"/star", nil).Expect(http.StatusNoContent)
		visitor.Get("/poster").Expect(http.StatusFound)
		member.WaitVisits(1)
		before, history := member.Link(made.ID), member.Get(path+"/history").Body
		endpoint := member.CreateEndpoint(rig.JSON{"url": receiver.URL, "events": []string{"link.created", "link.deleted"}})

		member.Delete(path).Expect(http.StatusNoContent)
		visitor.Get("/poster").Expect(http.StatusNotFound)
		member.Get(path).Expect(http.StatusNotFound)
		member.Delete(path).Expect(http.StatusNotFound)
		assert.Empty(t, listedKeys(member, "archived=all"))
		assert.NotContains(t, member.Get("/api/v1/tags").Body, "print")
		assert.Equal(t, []string{"placard"}, listedKeys(member, "deleted=true&tag=print&search=poster"))
		stranger := server.Member("stranger@example.com")
		stranger.Post(path+"/restore", nil).Expect(http.StatusNotFound)
		stranger.Post("/api/v1/links", rig.JSON{"url": "https://other.example/", "key": "poster"}).Expect(http.StatusConflict)

		member.Post(path+"/restore", nil).Expect(http.StatusOK)
		assert.Equal(t, before, member.Link(made.ID))
		assert.Equal(t, history, member.Get(path+"/history").Body)
		assert.Empty(t, listedKeys(member, "deleted=true"))
		assert.Equal(t, []string{"placard"}, listedKeys(member, "tag=print&search=poster"))
		for _, key := range []string{"/poster", "/placard"} {
			assert.Equal(t, made.URL, visitor.Get(key).Location())
		}
		assert.Len(t, receiver.WaitEvents(endpoint.Secret, 2), 2)
	})

	run("reused", func(t *testing.T, member, visitor *rig.Client) {
		request := rig.JSON{"url": "https://shop.example/old", "key": "menu"}
		old := "/api/v1/links/" + member.CreateLink(request).ID.String()
		member.Delete(old).Expect(http.StatusNoContent)
		newer := "/api/v1/links/" + member.CreateLink(request).ID.String()
		member.Patch(newer, rig.JSON{"url": "https://shop.example/new"}).Expect(http.StatusOK)
		assert.Contains(t, member.Post(old+"/restore", nil).Expect(http.StatusConflict).Body, "now belongs to another link")
		assert.Equal(t, "https://shop.example/new", visitor.Get("/menu").Location())

		member.Delete(newer + "?permanent=true").Expect(http.StatusNoContent)
		member.Post(newer+"/restore", nil).Expect(http.StatusNotFound)
		member.Post(old+"/restore", nil).Expect(http.StatusOK)
		assert.Equal(t, "https://shop.example/old", visitor.Get("/menu").Location())
	})

	run("expired", func(t *testing.T, member, _ *rig.Client) {
		stores := openStores(t, server)
		for key, age := range map[string]time.Duration{"day29": 29 * 24 * time.Hour, "day31": 31 * 24 * time.Hour} {
			made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "key": key})
			member.Delete("/api/v1/links/" + made.ID.String()).Expect(http.StatusNoContent)
			require.NoError(t, stores.Writer(t.Context()).
				Exec("UPDATE links SET trashed_at = ? WHERE id = ?", time.Now().Add(-age).UnixMilli(), made.ID).Error)
		}
		require.NoError(t, stores.Links.SweepTrash(t.Context()))
		assert.Equal(t, []string{"day29"}, listedKeys(member, "deleted=true"))
	})

	run("bulk", func(t *testing.T, member, visitor *rig.Client) {
		tagged := member.CreateLink(rig.JSON{"url": "https://shop.example/1", "key": "one", "tags": []string{"a"}})
		ended := member.CreateLink(rig.JSON{"url": "https://shop.example/2", "key": "two", "endedUrl": "https://shop.example/over"})
		ids := []link.ID{tagged.ID, ended.ID}
		call := func(action string, body rig.JSON) bulk {
			body["ids"] = ids
			return rig.Decode[bulk](member.Post("/api/v1/links/bulk/"+action, body).Expect(http.StatusOK))
		}
		at := call("tag", rig.JSON{"add": []string{"a", "b"}}).Results[0].Link.UpdatedAt
		assert.Zero(t, call("undo", rig.JSON{"at": at}).Failed)
		assert.Equal(t, []string{"a"}, member.Link(tagged.ID).Tags)
		assert.Empty(t, member.Link(ended.ID).Tags)
		assert.Equal(t, 2, call("undo", rig.JSON{"at": at}).Failed, "an undo is itself a later edit")

		call("pause", rig.JSON{})
		assert.Contains(t, visitor.Get("/one").Expect(http.StatusNotFound).Body, "paused")
		assert.Equal(t, ended.EndedURL, visitor.Get("/two").Location())
		call("pause", rig.JSON{"paused": false})
		assert.Equal(t, tagged.URL, visitor.Get("/one").Location())

		call("delete", rig.JSON{})
		assert.Zero(t, call("restore", rig.JSON{}).Failed)
		assert.Equal(t, []string{"two", "one"}, listedKeys(member, ""))
		call("delete?permanent=true", rig.JSON{})
		assert.Equal(t, 2, call("restore", rig.JSON{}).Failed)
	})
}
