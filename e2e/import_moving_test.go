package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/crypto/bcrypt"

	"signpost/domain/transfer"
	"signpost/e2e/rig"
)

func TestMovingIn(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	leadsTo := func(t *testing.T, path string) string {
		t.Helper()
		return server.Visitor(rig.Windows).In(t).Get(path).Location()
	}

	t.Run("nothing is stored until a doubtful column is mapped", func(t *testing.T) {
		member, file := member.In(t), "Kürzel;Ziel;Limit, total;passcode\nmapped;https://shop.example/m;50;hunter2\n"
		assert.Contains(t, importFile(member, "", file).Expect(http.StatusUnprocessableEntity).Body, "Kürzel")
		dry := importReport(member, "dryRun", file)
		assert.True(t, dry.NeedsMapping)
		assert.EqualValues(t, "maxClicks", dry.Columns[2].LooksLike)
		assert.NotContains(t, member.Get("/api/v1/imports").Body, "hunter2")
		assert.NotContains(t, exportedLinks(t, member), "mapped")
		importReport(member, url.Values{"column": {"Kürzel:key", "Limit, total:maxClicks", "passcode:ignore"}}.Encode(), file)
		assert.EqualValues(t, 50, exportedLinks(t, member)["mapped"].MaxClicks)
	})

	t.Run("odd keys keep their old URLs", func(t *testing.T) {
		file := "key,url\n"
		paths := map[string]string{"caf%C3%A9": "caf%C3%A9", "🥐": "%F0%9F%A5%90", "a+b": "a+b", "two words": "two%20words", "c++": "c++", "5%": "5%25"}
		for key, path := range paths {
			file += key + ",https://shop.example/" + path + "\n"
		}
		assert.Equal(t, transfer.OldURLs{Checked: 6, Working: 6}, importReport(member.In(t), "", file).OldURLs)
		for _, path := range paths {
			assert.Equal(t, "https://shop.example/"+path, leadsTo(t, "/"+path))
		}
		shadowed := importReport(member.In(t), "", "key,url\na+b+,https://shop.example/x").OldURLs
		assert.Zero(t, shadowed.Working)
		assert.Len(t, shadowed.Broken, 1)
	})

	t.Run("a damaged path still finds its link", func(t *testing.T) {
		member.In(t).CreateLink(rig.JSON{"url": "https://shop.example/p", "key": "v1.2"})
		for _, tail := range []string{"%C2%A0", "%E2%80%8B", "%E2%80%8B."} {
			assert.Equal(t, "https://shop.example/p", leadsTo(t, "/v1.2"+tail))
		}
		assert.Equal(t, "https://shop.example/p?utm_source=a%20b&gclid=1", leadsTo(t, "/v1.2&utm_source=a%20b?gclid=1"))
	})

	t.Run("an alias leads where its target does", func(t *testing.T) {
		member := member.In(t)
		member.CreateLink(rig.JSON{"url": "https://shop.example/here", "key": "here"})
		server.Member("bob@example.com").In(t).CreateLink(rig.JSON{"url": "https://shop.example/bob", "key": "bobs"})
		file := strings.ReplaceAll("git,@/gh\ncode,https://shop.example/c\ngh,@/Code?tab=1\nrel,/code\nthere,@/here\n"+
			"ping,@/pong\npong,@/ping\nlost,/nothing\npage,@/about\nstolen,@/bobs\n", "@", server.URL)
		assert.Equal(t, [3]int{6, 0, 4}, importCounts(importReport(member, "dryRun", file)))
		assert.Equal(t, [3]int{6, 0, 4}, importCounts(importReport(member, "", file)))
		assert.Equal(t, [3]int{0, 6, 4}, importCounts(importReport(member, "", file)))
		for path, want := range map[string]string{"/git": "c?tab=1", "/rel": "c", "/there": "here"} {
			assert.Equal(t, "https://shop.example/"+want, leadsTo(t, path))
		}
		assert.Equal(t, server.URL+"/about", leadsTo(t, "/page"), "a page that is no short link is no loop")
		firebase := "short_link,link,apn\n" + server.URL + "/links/fb4," + server.URL + "/about,com.shop.app\n"
		assert.Equal(t, [3]int{1, 0, 0}, importCounts(importReport(member, "", firebase)))
	})

	t.Run("a bcrypt hash keeps the old password, also behind an alias", func(t *testing.T) {
		hash, err := bcrypt.GenerateFromPassword([]byte("sesame"), bcrypt.MinCost)
		require.NoError(t, err)
		slow := strings.Replace(string(hash), "$04$", "$20$", 1)
		file := "key,url,password\nhashed,https://shop.example/h," + string(hash) + "\ndoor,/hashed,\nslow,https://shop.example/h," + slow
		assert.Equal(t, [3]int{2, 0, 1}, importCounts(importReport(member.In(t), "", file)))
		for _, path := range []string{"/hashed", "/door"} {
			form := server.Visitor(rig.Windows).In(t).With("Content-Type", "application/x-www-form-urlencoded")
			assert.Empty(t, form.Get(path).Header.Get("Location"))
			assert.Equal(t, "https://shop.example/h", form.Post(path, "password=sesame").Header.Get("Location"))
		}
	})

	t.Run("a cell's hyperlink is its URL", func(t *testing.T) {
		book := excelize.NewFile()
		for cell, text := range map[string]string{"A1": "Slug", "B1": "Page", "A2": "label", "B2": "Shop", "A3": "formula"} {
			require.NoError(t, book.SetCellStr("Sheet1", cell, text))
		}
		require.NoError(t, book.SetCellHyperLink("Sheet1", "B2", "https://shop.example/l?a&b", "External"))
		require.NoError(t, book.SetCellFormula("Sheet1", "B3", `HYPERLINK("https://shop.example/f","Fair")`))
		file, err := book.WriteToBuffer()
		require.NoError(t, err)
		importReport(member.In(t), "", file.String())
		assert.Equal(t, "https://shop.example/l?a&b", leadsTo(t, "/label"))
		assert.Equal(t, "https://shop.example/f", leadsTo(t, "/formula"))
	})

	t.Run("an export moves to another workspace's domain, and a used link stays used", func(t *testing.T) {
		from, to := server.Member("cy@example.com").In(t), server.Member("di@example.com").In(t)
		from.CreateLink(rig.JSON{"url": "https://shop.example/o", "key": "once", "maxClicks": 1})
		server.Visitor(rig.Windows).In(t).Post("/once", "").Expect(http.StatusSeeOther)
		to.Post("/api/v1/domains", rig.JSON{"host": "di.example"}).Expect(http.StatusCreated)
		server.MustRun("domain", "verify", "di.example", "--email", "di@example.com")
		file := from.Get("/api/v1/exports/links").Body
		rig.Eventually(t, "the domain is served", func() bool { return importFile(to, "domain=di.example", file).Status == http.StatusOK })
		assert.Equal(t, "di.example", exportedLinks(t, to)["once"].Domain)
		server.Visitor(rig.Windows).In(t).With("Host", "di.example").Post("/once", "").Expect(http.StatusGone)
	})

	t.Run("an undo removes what the import made and nobody edited", func(t *testing.T) {
		member := server.Member("eve@example.com").In(t)
		member.CreateLink(rig.JSON{"url": "https://shop.example/1", "key": "before"})
		file := "before,https://shop.example/1\nedited,https://shop.example/2\nplain,https://shop.example/3\n"
		undo := "/api/v1/imports/" + importReport(member, "", file).ID.String() + "/undo"
		member.CreateLink(rig.JSON{"url": "https://shop.example/4", "key": "after"})
		member.Patch("/api/v1/links/"+exportedLinks(t, member)["edited"].ID.String(), rig.JSON{"title": "Mine"}).Expect(http.StatusOK)
		assert.NotEmpty(t, leadsTo(t, "/plain"))

		server.Member("bob@example.com").In(t).Post(undo, nil).Expect(http.StatusNotFound)
		for range 2 {
			undone := rig.Decode[transfer.Report](member.Post(undo, nil).Expect(http.StatusOK)).Undone
			assert.Equal(t, transfer.Undone{At: undone.At, Removed: 1, Kept: 1}, undone)
		}
		server.Visitor(rig.Windows).In(t).Get("/plain").Expect(http.StatusNotFound)
		assert.Len(t, exportedLinks(t, member), 3)
		assert.Equal(t, [3]int{1, 2, 0}, importCounts(importReport(member, "", file)))
	})
}
