package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"signpost/domain/link"
	"signpost/domain/transfer"
	"signpost/domain/transfer/linkfile"
	"signpost/e2e/rig"
)

// importFile sends a file as curl --data-binary does.
func importFile(member *rig.Client, query, file string) rig.Response {
	return member.With("Content-Type", "application/x-www-form-urlencoded").Post("/api/v1/imports?"+query, file)
}

func importReport(member *rig.Client, query, file string) transfer.Report {
	return rig.Decode[transfer.Report](importFile(member, query, file).Expect(http.StatusOK))
}

func importCounts(report transfer.Report) [3]int {
	return [3]int{report.Created, report.Existing, report.FailedCount}
}

func exportedLinks(t *testing.T, member *rig.Client) map[string]link.Link {
	t.Helper()
	links := map[string]link.Link{}
	for line := range strings.Lines(member.Get("/api/v1/exports/links?format=jsonl").Expect(http.StatusOK).Body) {
		var l link.Link
		require.NoError(t, json.Unmarshal([]byte(line), &l))
		links[l.Key] = l
	}
	return links
}

func TestOtherProductsExportsAreImported(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, visitor := server.Member("ada@example.com"), server.Visitor(rig.Curl)
	files, err := filepath.Glob("testdata/imports/*")
	require.NoError(t, err)
	for _, path := range files {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		first := importReport(member, "", string(file))
		assert.Empty(t, first.Failed, path)
		assert.Equal(t, [3]int{0, first.Created, 0}, importCounts(importReport(member, "", string(file))), path)
	}

	links, made := exportedLinks(t, member), time.Date(2024, time.August, 15, 19, 3, 56, 0, time.UTC)
	assert.Len(t, links, 18)
	for key, want := range map[string]struct {
		path   string
		clicks int64
		dated  bool
	}{
		"Shl1": {"shlink?a=1,2", 42, true}, "shl1": {"shlink/lower", 1234, false}, "form1": {"form", 0, false},
		"dub1": {"dub", 42, true}, "dub/two": {"dub/2", 1500, false}, "you1": {"yourls", 42, true}, "plug1": {"plugin", 42, false},
		"kutt1": {"kutt", 42, true}, "ShortIO1": {"shortio", 42, true}, "re1": {"rebrandly", 0, true},
		"bitly-sale": {"bitly", 42, true}, "3xYz9Ab": {"bitly", 0, true}, "bitlink-sale": {"bitlink", 42, false}, "5dEf": {"bitlink", 0, false},
	} {
		assert.Equal(t, "https://shop.example/"+want.path, visitor.Get("/"+key).Location())
		assert.Equal(t, want.clicks, links[key].Clicks, key)
		assert.Equal(t, want.dated, made.Equal(links[key].CreatedAt), key)
	}
	assert.Equal(t, link.Spec{URL: "https://shop.example/shlink?a=1,2", Title: `Café, "spring"`, Tags: []string{"spring", "mail"}, ForwardQuery: new(true)}, links["Shl1"].Spec)
	assert.Equal(t, link.Spec{URL: "https://shop.example/dub", Tags: []string{"+plus", "mail"}, Archived: true}, links["dub1"].Spec)
	assert.Equal(t, 2099, links["kutt1"].ExpiresAt.Year())
	assert.True(t, links["4aBc"].Archived)

	firebase := links["go/Fire1"]
	assert.Equal(t, made, firebase.CreatedAt)
	assert.Equal(t, []string{"Fire", "example.shop", "https://shop.example/get", "shop", "Half price", "spring"}, []string{
		firebase.Title, firebase.Android.Package, firebase.Android.FallbackURL, firebase.IOS.Scheme, firebase.Preview.Description, firebase.UTM.Campaign,
	})
}

func TestAnImportReportsWhatItDid(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, stranger := server.Member("ada@example.com"), server.Member("bob@example.com")
	stranger.CreateLink(rig.JSON{"url": "https://shop.example/b", "key": "taken"})

	t.Run("bad rows fail alone, as a dry run foretells", func(t *testing.T) {
		member := member.In(t)
		var file strings.Builder
		file.WriteString("Spring links\n\nShort link,URL,Clicks,Owner\nold.example/one,https://shop.example/1,42,Ada\n\n" +
			"two,javascript:alert(1)\ntaken,https://shop.example/b\nthree,https://shop.example/3,many\n,https://shop.example/keyless\n")
		for i := range 1100 {
			fmt.Fprintf(&file, "fill-%d,https://shop.example/fill/%d\n", i, i)
		}
		file.WriteString("one,https://shop.example/other\none,https://shop.example/1\n,https://shop.example/keyless\n")

		dry := importReport(member, "dryRun=true", file.String())
		assert.Empty(t, exportedLinks(t, member))
		report := importReport(member, "", file.String())
		assert.Equal(t, [3]int{1102, 2, 4}, importCounts(report))
		assert.Equal(t, []transfer.Failure{
			{Row: 6, Reason: "url: must not use the javascript: scheme"},
			{Row: 7, Reason: `key: "taken" is taken in another workspace`},
			{Row: 8, Reason: `Clicks: "many" is not a whole number of 0 or more`},
			{Row: 1110, Reason: `key: "one" is taken by an earlier row or another link of this workspace`},
		}, report.Failed)
		assert.Equal(t, importCounts(report), importCounts(dry))
		assert.Equal(t, report.Failed, dry.Failed)
		assert.Equal(t, []transfer.Move{{From: "old.example", To: "127.0.0.1", Links: 1}}, dry.Moved)
		assert.Equal(t, []linkfile.Column{
			{Name: "Short link", Field: "shortUrl", Samples: []string{"old.example/one", "two", "taken"}},
			{Name: "URL", Field: "url", Samples: []string{"https://shop.example/1", "javascript:alert(1)", "https://shop.example/b"}},
			{Name: "Clicks", Field: "clicks", Samples: []string{"42", "many"}}, {Name: "Owner", Samples: []string{"Ada"}},
		}, dry.Columns)
		assert.Equal(t, 9, dry.Sample[1].Row, "the sample passes over rows that fail")
		// The row whose key another workspace has for the same URL fails, but its short URL works.
		assert.Equal(t, transfer.OldURLs{Checked: 1106, Working: 1103, Moved: 1}, report.OldURLs)
		assert.Equal(t, transfer.Sample{Row: 4, Domain: "127.0.0.1", Key: "one", URL: "https://shop.example/1", Clicks: 42}, dry.Sample[0])
		assert.Len(t, exportedLinks(t, member), 1102)

		path := "/api/v1/imports/" + report.ID.String()
		assert.Equal(t, report.Failed, rig.Decode[transfer.Report](member.Get(path).Expect(http.StatusOK)).Failed)
		stranger.In(t).Get(path).Expect(http.StatusNotFound)
		older := rig.Decode[rig.Page[transfer.Report]](member.Get("/api/v1/imports?after=" + report.ID.String())).Items
		require.Len(t, older, 1)
		assert.Equal(t, dry.ID, older[0].ID)
	})

	t.Run("only the first failures are kept", func(t *testing.T) {
		report := importReport(member.In(t), "", "url\n"+strings.Repeat("nothing\n", 1200))
		assert.Equal(t, 1200, report.FailedCount)
		assert.Len(t, report.Failed, transfer.MaxFailuresKept)
	})

	t.Run("a password is hashed once", func(t *testing.T) {
		// Hashing for each row would take minutes, and the answer would be 202.
		report := importReport(member.In(t), "dryRun=true", "url,password\n"+strings.Repeat("https://shop.example/p,secret\n", 2000))
		assert.Equal(t, [3]int{1, 1999, 0}, importCounts(report))
	})

	t.Run("a disabled row takes no key", func(t *testing.T) {
		report := importReport(member.In(t), "", "key,url,banned\nfree.,https://shop.example/f,true\n")
		require.Len(t, report.Failed, 1)
		assert.Contains(t, report.Failed[0].Reason, "disabled or banned")
		stranger.In(t).CreateLink(rig.JSON{"url": "https://shop.example/b", "key": "free"})
	})

	t.Run("an ambiguous date is not guessed", func(t *testing.T) {
		member, file := member.In(t), "url,date\nhttps://shop.example/d,01/02/2024\n"
		unsettled := importReport(member, "dryRun=true", file)
		require.Len(t, unsettled.Failed, 1)
		assert.Contains(t, unsettled.Failed[0].Reason, "dmy or mdy")
		assert.Equal(t, time.January, importReport(member, "dryRun=true&dateOrder=mdy", file).Sample[0].CreatedAt.Month())
		settled := importReport(member, "dryRun=true", file+"https://shop.example/e,15/02/2024\n")
		assert.Equal(t, time.February, settled.Sample[0].CreatedAt.Month())
		assert.Equal(t, []string{"Dates are read with the day first, as in row 3."}, settled.Notes)
	})

	t.Run("a clash names the move that caused it", func(t *testing.T) {
		report := importReport(member.In(t), "dryRun", "short url,url\na.example/s1,https://shop.example/a\nb.example/s1,https://shop.example/b\n")
		assert.True(t, report.DryRun)
		assert.Equal(t, []transfer.Failure{{Row: 3, Reason: `key: "s1" is taken by an earlier row or another link of this workspace; ` +
			"the row was moved to 127.0.0.1, since b.example is not a verified domain of this workspace"}}, report.Failed)
	})

	t.Run("a campaign sheet", func(t *testing.T) {
		member, rows := member.In(t), "fb,social,spring,https://shop.example/u\nnl,mail,spring,https://shop.example/u\n"
		report := importReport(member, "dryRun=true", "Source,Medium,Campaign,URL\n"+rows)
		assert.Equal(t, [3]int{2, 0, 0}, importCounts(report))
		assert.EqualValues(t, "utm.campaign", report.Columns[2].Field)
		report = importReport(member, "dryRun=true&column=Source:ignore", "Source,Owner,Campaign,URL\n"+rows)
		assert.Equal(t, [3]int{1, 1, 0}, importCounts(report))
		assert.Contains(t, strings.Join(report.Notes, " "), "Row 3 repeats row 2.")
	})

	t.Run("a row with no key is known after its link is relabelled", func(t *testing.T) {
		member := member.In(t)
		for i, c := range []struct {
			edit    rig.JSON
			created int
		}{
			{rig.JSON{"tags": []string{"z"}}, 0}, {rig.JSON{"title": "New"}, 0}, {rig.JSON{"archived": true}, 0},
			{rig.JSON{"title": "New", "url": "https://shop.example/else"}, 1},
		} {
			request := rig.JSON{"url": fmt.Sprintf("https://shop.example/relabelled/%d", i)}
			file := fmt.Sprintf("url\n%s\n", request["url"])
			importReport(member, "", file)
			made := rig.Decode[link.Link](member.Post("/api/v1/links", request).Expect(http.StatusOK))
			member.Patch("/api/v1/links/"+made.ID.String(), c.edit).Expect(http.StatusOK)
			assert.Equal(t, [3]int{c.created, 1 - c.created, 0}, importCounts(importReport(member, "dryRun=true", file)), c.edit)
			member.Post("/api/v1/links", request).Expect(http.StatusCreated)
			member.Post("/api/v1/links", request).Expect(http.StatusOK)
		}
	})

	t.Run("a workbook", func(t *testing.T) {
		member, book, made := member.In(t), excelize.NewFile(), time.Date(2024, time.February, 1, 9, 30, 0, 0, time.UTC)
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
		require.NoError(t, book.SetCellStr("Sheet1", "A1", "https://wiki.example/how-to"))
		_, err := book.NewSheet("Links")
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow("Links", "B3", &[]any{"Slug", "Landing page", "Created", "Clicks"}))
		require.NoError(t, book.SetSheetRow("Links", "B5", &[]any{2024, "https://shop.example/x", made, 42}))
		file, err := book.WriteToBuffer()
		require.NoError(t, err)

		report := importReport(member, "", file.String())
		assert.Equal(t, []transfer.Sample{{Row: 5, Domain: "127.0.0.1", Key: "2024", URL: "https://shop.example/x", Clicks: 42, CreatedAt: made}}, report.Sample)
		assert.Contains(t, report.Notes[0], `"Sheet1"`)
		assert.Equal(t, "https://wiki.example/how-to", importReport(member, "dryRun=true&sheet=sheet1", file.String()).Sample[0].URL)
		assert.Contains(t, importFile(member, "", file.String()[:file.Len()/2]).Expect(http.StatusUnprocessableEntity).Body, "no readable XLSX")
	})

	t.Run("refusals", func(t *testing.T) {
		member, file := member.In(t), "url\nhttps://shop.example/r\n"
		assert.Contains(t, importFile(member, "", "").Expect(http.StatusUnprocessableEntity).Body, "empty")
		assert.Contains(t, importFile(member, "domain=else.example", file).Expect(http.StatusUnprocessableEntity).Body, "query.domain")
		assert.Contains(t, importFile(member, "dry_run=true", file).Expect(http.StatusUnprocessableEntity).Body, "query.dry_run")
		form := member.With("Content-Type", "multipart/form-data; boundary=b").Post("/api/v1/imports", "--b\r\n\r\n"+file+"\r\n--b--\r\n")
		assert.Contains(t, form.Expect(http.StatusUnprocessableEntity).Body, "--data-binary")
		importFile(server.Member("ada@example.com", "--scopes", "create").In(t), "", file).Expect(http.StatusForbidden)
		importFile(server.Visitor(rig.Curl).In(t), "", file).Expect(http.StatusUnauthorized)
	})

	t.Run("the command works beside the server", func(t *testing.T) {
		visitor, path := server.Visitor(rig.Curl).In(t), filepath.Join(t.TempDir(), "links.csv")
		require.NoError(t, os.WriteFile(path, []byte("Kürzel,url\nby-command,https://shop.example/c\nbad,\n"), 0o600))
		failing := func(flags ...string) string {
			stdout, stderr, err := server.Run(append([]string{"import", path, "--email", "ada@example.com"}, flags...)...)
			require.Error(t, err)
			return stdout + stderr
		}
		assert.Contains(t, failing(), `use --column "Kürzel:key"`)
		assert.Contains(t, failing("--dry-run", "--column", "Kürzel:key"), "1 would be created")
		visitor.Get("/by-command").Expect(http.StatusNotFound)
		said := failing("--column", "Kürzel:key")
		assert.Contains(t, said, "Row 3: url: is empty\n1 created, 0 existing, 1 failed.\n1 of 2 old short URLs lead where")
		rig.Eventually(t, "the link works", func() bool { return visitor.Get("/by-command").Status == http.StatusFound })
		_, id, _ := strings.Cut(said, "--undo ")
		assert.Contains(t, server.MustRun("import", "--email", "ada@example.com", "--undo", strings.Fields(id)[0]), "1 removed, 0 kept")
	})

	left, err := os.ReadDir(filepath.Join(server.DataDir, "imports"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestALargeImportThatIsCutOffSaysSoAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	// Each different password is slow to hash, which keeps the import running; the notes make the file large.
	const plain, slow = 1000, 1000
	var start, rest strings.Builder
	start.WriteString("url,notes,password\n")
	for i := range plain {
		fmt.Fprintf(&start, "https://shop.example/%d,%s\n", i, strings.Repeat("n", 2500))
	}
	for i := range slow {
		fmt.Fprintf(&rest, "https://shop.example/slow/%[1]d,,secret%[1]d\n", i)
	}
	follow := func(path string, until func(transfer.Report) bool) (report transfer.Report) {
		rig.Eventually(t, "the import gets there", func() bool {
			report = rig.Decode[transfer.Report](member.Get(path).Expect(http.StatusOK))
			return until(report)
		})
		return report
	}

	path := importFile(member, "", start.String()+rest.String()).Expect(http.StatusAccepted).Header.Get("Location")
	assert.False(t, follow(path, func(r transfer.Report) bool { return r.Created >= plain }).Done)
	server.Stop()
	server.Start()
	cut := rig.Decode[transfer.Report](member.Get(path))
	assert.True(t, cut.Done)
	assert.Contains(t, cut.Error, "cut off")

	path = importFile(member, "", start.String()+"https://shop.example/last\n").Expect(http.StatusAccepted).Header.Get("Location")
	again := follow(path, func(r transfer.Report) bool { return r.Done })
	assert.Equal(t, [3]int{1, plain, 0}, importCounts(again))
	assert.Equal(t, 100, again.Percent)
	assert.Empty(t, again.Error)
}
