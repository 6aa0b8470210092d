package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/e2e/rig"
)

type bulkAnswer struct {
	Failed  int
	Results []struct {
		Status int
		Link   link.Link
		Error  struct{ Errors []struct{ Location string } }
	}
}

func bulkCall(member *rig.Client, action string, request rig.JSON) bulkAnswer {
	return rig.Decode[bulkAnswer](member.Post("/api/v1/links/bulk/"+action, request).Expect(http.StatusOK))
}

func (a bulkAnswer) outcomes() (outcomes []string) {
	for _, result := range a.Results {
		outcome := fmt.Sprint(result.Status)
		for _, detail := range result.Error.Errors {
			outcome += " " + detail.Location
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

func listedKeys(member *rig.Client, query string) (keys []string) {
	for _, l := range rig.Decode[rig.Page[link.Link]](member.Get("/api/v1/links?" + query).Expect(http.StatusOK)).Items {
		keys = append(keys, l.Key)
	}
	return keys
}

func TestLinksAreHandledInBulk(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, visitor := server.Member("ada@example.com"), server.Visitor(rig.Windows)

	made := bulkCall(member, "create", rig.JSON{"links": []any{
		rig.JSON{"url": "https://shop.example/a", "key": "a", "tags": []string{"old", "kept"}},
		rig.JSON{"url": "javascript:alert(1)"},
		rig.JSON{"url": "https://shop.example/", "maxClicks": "many"},
		rig.JSON{"url": "https://shop.example/", "colour": "red"},
		rig.JSON{"title": "no URL"},
		nil,
		rig.JSON{"url": "https://shop.example/other", "key": "A"},
		rig.JSON{"url": "https://shop.example/b", "key": "b"},
		rig.JSON{"url": "https://shop.example/b", "key": "b"},
	}})
	require.Equal(t, []string{
		"201", "422 body.url", "422 body.maxClicks", "422 body.colour", "422", "422", "409 body.key", "201", "200",
	}, made.outcomes())
	assert.Equal(t, 6, made.Failed)
	a, b := made.Results[0].Link.ID, made.Results[7].Link.ID
	assert.Equal(t, "https://shop.example/a", visitor.Get("/a").Location())

	assert.Equal(t, []string{"200", "422 body.title", "422 body.id", "404"}, bulkCall(member, "edit", rig.JSON{"links": []rig.JSON{
		{"id": a, "url": "https://shop.example/new"}, {"id": b, "title": 7}, {"title": "no id"}, {"id": "999"},
	}}).outcomes())
	assert.Equal(t, "https://shop.example/new", visitor.Get("/a").Location())

	tagged := bulkCall(member, "tag", rig.JSON{"ids": []any{a, "nonsense", b}, "add": []string{"new"}, "remove": []string{"old"}})
	assert.Equal(t, []string{"200", "404", "200"}, tagged.outcomes())
	assert.Equal(t, []string{"kept", "new"}, member.Link(a).Tags)
	assert.JSONEq(t, `{"items": [{"name": "kept"}, {"name": "new"}], "next": "new"}`, member.Get("/api/v1/tags").Body)

	bulkCall(member, "archive", rig.JSON{"ids": []link.ID{a}})
	assert.Equal(t, []string{"b"}, listedKeys(member, "tag=new"))
	assert.Equal(t, []string{"a", "b"}, listedKeys(member, "archived=all&sort=oldest"))
	visitor.Get("/a").Expect(http.StatusFound)
	bulkCall(member, "archive", rig.JSON{"ids": []link.ID{a}, "archived": false})
	member.WaitVisits(3)
	assert.Equal(t, []string{"a", "b"}, listedKeys(member, "sort=clicks"))

	assert.Zero(t, bulkCall(member, "delete", rig.JSON{"ids": []link.ID{a, b}}).Failed)
	visitor.Get("/a").Expect(http.StatusNotFound)

	most := make([]rig.JSON, link.MaxBulk+1)
	for i := range most {
		most[i] = rig.JSON{"url": fmt.Sprint("https://shop.example/item/", i), "key": fmt.Sprint("k", i)}
	}
	for _, request := range []any{rig.JSON{"links": most}, rig.JSON{}, rig.JSON{"links": "all"}, "[]"} {
		member.Post("/api/v1/links/bulk/create", request).Expect(http.StatusUnprocessableEntity)
	}
	var ids []link.ID
	for _, result := range bulkCall(member, "create", rig.JSON{"links": most[:link.MaxBulk]}).Results {
		ids = append(ids, result.Link.ID)
	}
	assert.Zero(t, bulkCall(member, "tag", rig.JSON{"ids": ids, "add": []string{"all"}}).Failed)
	assert.Equal(t, []string{"k777"}, listedKeys(member, "tag=all&search="+url.QueryEscape("ITEM/777")))
}

func TestCampaignTools(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	ada, stranger := server.Member("ada@example.com"), server.Member("bob@example.com")

	t.Run("a star is the member's own", func(t *testing.T) {
		member := ada.In(t)
		made := member.CreateLink(rig.JSON{"url": "https://shop.example/starred"})
		star := "/api/v1/links/" + made.ID.String() + "/star"
		stranger.In(t).Do(http.MethodPut, star, nil).Expect(http.StatusNotFound)
		server.Member("ada@example.com", "--scopes", "read").In(t).Do(http.MethodPut, star, nil).Expect(http.StatusNoContent)
		assert.True(t, member.Link(made.ID).Starred)
		assert.Equal(t, []string{made.Key}, listedKeys(member, "starred=true"))
		member.Delete(star).Expect(http.StatusNoContent)
		assert.Empty(t, listedKeys(member, "starred=true"))
	})

	t.Run("an edit is listed without its password, and undone", func(t *testing.T) {
		member := ada.In(t)
		made := member.CreateLink(rig.JSON{"url": "https://shop.example/printed", "password": "first secret"})
		path := "/api/v1/links/" + made.ID.String()
		member.Patch(path, rig.JSON{"url": "https://shop.example/typo", "password": nil}).Expect(http.StatusOK)
		assert.Equal(t, "https://shop.example/typo", server.Visitor(rig.Windows).In(t).Get(made.ShortURL).Location())

		history := member.Get(path + "/history").Expect(http.StatusOK)
		assert.NotRegexp(t, `secret|\$2a\$`, history.Body)
		edit := rig.Decode[rig.Page[link.Record]](history).Items[0]
		assert.Equal(t, []string{"ada@example.com", "Command line"}, []string{edit.Editor, edit.Token})
		undo := path + "/history/" + edit.ID.String() + "/undo"
		stranger.In(t).Post(undo, nil).Expect(http.StatusNotFound)
		assert.Equal(t, made.Spec, rig.Decode[link.Link](member.Post(undo, nil).Expect(http.StatusOK)).Spec)
		assert.Contains(t, server.Visitor(rig.Windows).In(t).Get(made.ShortURL).Body, `type="password"`)

		newest := rig.Decode[rig.Page[link.Record]](member.Get(path + "/history?limit=1"))
		assert.Equal(t, []link.Record{edit}, rig.Decode[rig.Page[link.Record]](member.Get(path+"/history?after="+newest.Next)).Items)
	})

	t.Run("a template fills in UTM values", func(t *testing.T) {
		const templates = "/api/v1/utm-templates"
		member := ada.In(t)
		newsletter := rig.JSON{"name": "Newsletter", "utm": rig.JSON{"source": "news", "campaign": "weekly"}}
		path := templates + "/" + rig.Decode[link.Template](member.Post(templates, newsletter).Expect(http.StatusCreated)).ID.String()
		member.Post(templates, rig.JSON{"name": "newsletter", "utm": rig.JSON{"source": "x"}}).Expect(http.StatusConflict)
		member.Post(templates, rig.JSON{"name": "ads", "utm": rig.JSON{"source": "x"}}).Expect(http.StatusCreated)
		assert.Equal(t, "Newsletter", rig.Decode[rig.Page[link.Template]](member.Get(templates + "?after=ads")).Items[0].Name)

		request := rig.JSON{"url": "https://shop.example/", "utmTemplate": "newsletter", "utm": rig.JSON{"campaign": "spring"}}
		made := member.CreateLink(request)
		assert.Equal(t, link.UTM{Source: "news", Campaign: "spring"}, made.UTM)
		assert.Equal(t, []string{made.Key}, listedKeys(member, "campaign=spring"))
		assert.Contains(t, member.Get("/api/v1/campaigns").Body, `"spring"`)
		assert.Contains(t, stranger.In(t).Post("/api/v1/links", request).Expect(http.StatusUnprocessableEntity).Body, "body.utmTemplate")

		newsletter["utm"] = rig.JSON{"source": "letter"}
		stranger.In(t).Do(http.MethodPut, path, newsletter).Expect(http.StatusNotFound)
		member.Do(http.MethodPut, path, newsletter).Expect(http.StatusOK)
		assert.Equal(t, link.UTM{Source: "letter"}, rig.Decode[link.Template](member.Get(path)).UTM)
		member.Delete(path).Expect(http.StatusNoContent)
		member.Get(path).Expect(http.StatusNotFound)
		assert.Equal(t, made.UTM, member.Link(made.ID).UTM)
	})

	t.Run("a country rule warns only where countries are unknown", func(t *testing.T) {
		member := ada.In(t)
		request := rig.JSON{"url": "https://shop.example/", "rules": []rig.JSON{
			{"languages": []string{"de"}, "url": "https://shop.example/de"}, {"countries": []string{"AT"}, "url": "https://shop.example/at"},
		}}
		made := member.CreateLink(request)
		require.Len(t, made.Warnings, 1)
		assert.Equal(t, "rules[1].countries", made.Warnings[0].Field)
		path := "/api/v1/links/" + made.ID.String()
		assert.Equal(t, made.Warnings, rig.Decode[link.Link](member.Patch(path, member.Get(path).Body).Expect(http.StatusOK)).Warnings)

		knowing := rig.Start(t, "SIGNPOST_COUNTRY_HEADER=CF-IPCountry", "SIGNPOST_TRUSTED_PROXIES=127.0.0.0/8")
		assert.Empty(t, knowing.Member("ada@example.com").CreateLink(request).Warnings)
	})
}
