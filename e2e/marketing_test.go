package e2e

import (
	"archive/zip"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"signpost/domain/link"
	"signpost/domain/transfer"
	"signpost/e2e/rig"
)

func TestACampaignGetsALinkForEachChannel(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("owner@example.com")
	for name, source := range map[string]string{"Mail": "Newsletter", "Poster": "print"} {
		member.Post("/api/v1/utm-templates", rig.JSON{"name": name, "utm": rig.JSON{"source": source, "campaign": "old"}}).Expect(http.StatusCreated)
	}
	member.CreateLink(rig.JSON{"url": "https://shop.example/?utm_source=newsletter", "utm": rig.JSON{"campaign": "Spring Sale"}})
	assert.Equal(t, []string{"Newsletter", "newsletter", "print"}, rig.Decode[link.UTMValues](member.Get("/api/v1/utm-values")).Source)

	request := rig.JSON{"url": "https://shop.example/sale", "campaign": "spring_sale", "channels": []string{"Mail", "radio"}}
	assert.Contains(t, member.Post("/api/v1/campaigns", request).Expect(http.StatusUnprocessableEntity).Body, "radio")
	assert.Empty(t, listedKeys(member, "campaign=spring_sale"))

	request["channels"] = []string{"poster", "Mail", "Poster"}
	launched := rig.Decode[link.Campaign](member.Post("/api/v1/campaigns", request).Expect(http.StatusCreated))
	require.Len(t, launched.Links, 2)
	assert.Equal(t, "Poster", launched.Links[0].Channel)
	assert.Equal(t, "https://shop.example/sale?utm_source=print&utm_campaign=spring_sale",
		server.Visitor(rig.Windows).Get("/"+launched.Links[0].Link.Key).Location())
	require.Len(t, launched.Warnings, 2)
	assert.Contains(t, launched.Warnings[0].Message, "“Spring Sale”")
	assert.Contains(t, launched.Warnings[1].Message, "“newsletter”")

	member.Post("/api/v1/campaigns", request).Expect(http.StatusCreated)
	assert.Len(t, listedKeys(member, "campaign=spring_sale"), 2)
}

func TestEachRecipientGetsALinkAndTheSheetComesBack(t *testing.T) {
	t.Parallel()
	const recipients = 500
	server := rig.Start(t)
	member := server.Member("owner@example.com")
	sheet := "Name,Email,Code,Status,Last IP,Note,URL\n"
	for i := range recipients {
		sheet += fmt.Sprintf("ada%[1]d,ada%[1]d@private.example,X%[1]d,lead,192.0.2.1,\"=1+1, <&>\",https://shop.example/offer\n", i)
	}
	sheet += "bo,bo@private.example,Y,lead,,,no address\n"
	assert.Equal(t, recipients, rig.Decode[transfer.Report](member.Post("/api/v1/imports?reuse=false&dryRun=true", sheet)).Created)
	report := rig.Decode[transfer.Report](member.Post("/api/v1/imports?reuse=false", sheet).Expect(http.StatusOK))
	assert.Equal(t, recipients, report.Created)
	assert.NotZero(t, report.ResultUntil)
	result := "/api/v1/imports/" + report.ID.String() + "/result"

	rows, err := csv.NewReader(strings.NewReader(member.Get(result + "?format=csv").Expect(http.StatusOK).Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, recipients+2)
	assert.Equal(t, []string{"Name", "Email", "Code", "Status", "Last IP", "Note", "URL", "shortUrl", "problem"}, rows[0])
	shortURLs := map[string]bool{}
	for i, row := range rows[1 : recipients+1] {
		assert.Equal(t, []string{fmt.Sprintf("X%d", i), "lead", "", "'=1+1, <&>"}, row[2:6])
		shortURLs[row[7]] = true
	}
	assert.Len(t, shortURLs, recipients)
	assert.Equal(t, "https://shop.example/offer", server.Visitor(rig.Windows).Get(strings.TrimPrefix(rows[9][7], server.URL)).Location())
	assert.Empty(t, rows[recipients+1][7])
	assert.NotEmpty(t, rows[recipients+1][8])

	book, err := excelize.OpenReader(strings.NewReader(member.Get(result + "?format=xlsx").Expect(http.StatusOK).Body))
	require.NoError(t, err)
	cells, err := book.GetRows("Sheet1")
	require.NoError(t, err)
	assert.Equal(t, []string{"ada0", "ada0@private.example", "X0", "lead", "", "=1+1, <&>", "https://shop.example/offer", rows[1][7]}, cells[1][:8])
	assert.NotContains(t, member.Get("/api/v1/exports/links").Body, "ada0", "no link keeps a recipient's name")

	stores := openStores(t, server)
	require.NoError(t, stores.Writer(t.Context()).Exec("UPDATE import_sheets SET expires_at = 1").Error)
	member.Get(result).Expect(http.StatusGone)
	assert.NotContains(t, member.Get("/api/v1/imports").Body, "private.example")
	require.NoError(t, stores.Links.SweepSheets(t.Context()))
	var left int64
	require.NoError(t, stores.Read(t.Context()).Table("import_rows").Count(&left).Error)
	assert.Zero(t, left)
	files, err := filepath.Glob(filepath.Join(server.DataDir, "signpost.db*"))
	require.NoError(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.False(t, strings.Contains(string(content), "private.example"), "%s still holds a recipient", file)
	}
}

func TestQRCodesComeAsOneZipInTheSavedStyle(t *testing.T) {
	t.Parallel()
	member := rig.Start(t).Member("owner@example.com")
	var made []link.Link
	for _, key := range []string{"menu", "table/1", "table_1"} {
		made = append(made, member.CreateLink(rig.JSON{"url": "https://shop.example/", "key": key, "tags": []string{"print"}}))
	}
	untagged := member.CreateLink(rig.JSON{"url": "https://shop.example/", "key": "web"})
	unzip := func(query string) map[string]string {
		body := member.Get("/api/v1/exports/qr?" + query).Expect(http.StatusOK).Body
		archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
		require.NoError(t, err)
		files := map[string]string{}
		for _, file := range archive.File {
			opened, err := file.Open()
			require.NoError(t, err)
			content, err := io.ReadAll(opened)
			require.NoError(t, err)
			files[file.Name] = string(content)
		}
		return files
	}
	code := func(l link.Link, query string) string {
		return member.Get("/api/v1/links/" + l.ID.String() + "/qr?" + query).Expect(http.StatusOK).Body
	}
	plain, styled := code(untagged, "format=svg"), code(made[0], "color=003366&size=300&margin=0")

	member.Do(http.MethodPut, "/api/v1/qr-style", rig.JSON{"color": "eee"}).Expect(http.StatusUnprocessableEntity)
	member.Do(http.MethodPut, "/api/v1/qr-style", rig.JSON{"color": "036", "size": 300, "margin": 0}).Expect(http.StatusOK)
	assert.Equal(t, map[string]string{
		"menu.png": styled, "table_1.png": code(made[1], ""), "table_1-" + made[2].ID.String() + ".png": code(made[2], ""),
	}, unzip("tag=print"))
	assert.Equal(t, map[string]string{"web.svg": plain}, unzip("format=svg&color=000&size=512&margin=4&id="+untagged.ID.String()))
	assert.Empty(t, unzip("tag=none"))

	pattern := member.CreateLink(rig.JSON{"url": "https://shop.example/p/{id}", "key": "p/{id}", "tags": []string{"print"}})
	withPattern := unzip("tag=print")
	assert.Len(t, withPattern, 4)
	assert.Contains(t, withPattern["PATTERNS-LEFT-OUT.txt"], "\n"+strings.TrimSuffix(untagged.ShortURL, "web")+pattern.Key+"\n")
	member.Get("/api/v1/exports/qr?size=64&margin=16").Expect(http.StatusUnprocessableEntity)
}
