package linkfile

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"signpost/domain/base/fault"
	"signpost/e2e/seeded"
)

type textFile struct{ *strings.Reader }

func (textFile) Close() error { return nil }

func noWorkbook(File) (Workbook, error) { return nil, unreadable("no workbook") }

func readRows(content string, mapping ...string) (all []Row, err error) {
	reader, err := Open(textFile{strings.NewReader(content)}, noWorkbook, Options{Mapping: mapping})
	if err != nil {
		return nil, err
	}
	plan, err := reader.Plan(context.Background())
	if err := cmp.Or(err, plan.Undecided); err != nil {
		return nil, err
	}
	for r, err := range reader.Rows() {
		if err != nil {
			return all, err
		}
		all = append(all, r)
	}
	return all, nil
}

func mustRead(t *testing.T, content string, mapping ...string) []Row {
	t.Helper()
	all, err := readRows(content, mapping...)
	require.NoError(t, err, content)
	require.NotEmpty(t, all, content)
	return all
}

// readAll describes each row as "NUMBER key url title", or "NUMBER! reason".
func readAll(content string) (described []string, err error) {
	all, err := readRows(content)
	for _, r := range all {
		if r.Err != nil {
			described = append(described, fmt.Sprintf("%d! %s", r.Number, r.Err))
		} else {
			described = append(described, strings.Join(strings.Fields(fmt.Sprintln(r.Number, r.Addresses()[0].Key, r.URL, r.Title)), " "))
		}
	}
	return described, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Key\tNotes\tURL\tTitle\r\na\t\thttps://e.example\t\"Café\"\r\n")
	require.NoError(t, err)
	for name, c := range map[string]struct{ file, want string }{
		"saved in Europe":           {"\ufeffLinks, spring;;\r\n;;\r\nKEY;Long URL ;title\r\na;https://e.example/a,b;Café\r\n;;\r\n", "4 a https://e.example/a,b Café"},
		"Unicode text":              {utf16, "2 a https://e.example Café"},
		"Excel for Mac":             {"key,url\ra,https://e.example\r\rb,https://e.example\r", "2 a https://e.example|4 b https://e.example"},
		"a title in brackets":       {"[Spring] links\nurl\nhttps://e.example", "3 https://e.example"},
		"a plain list":              {"https://e.example/a,b\nhttps://e.example/c\n", "1 https://e.example/a,b|2 https://e.example/c"},
		"a list with remarks":       {"https://e.example/a,Spring sale\nhttps://e.example/b,Book fair\n", "1 https://e.example/a|2 https://e.example/b"},
		"a list with tabs":          {"https://e.example/a\tBook fair\n", "1 https://e.example/a"},
		"no count and no date":      {"url,clicks,created,expires,title\nhttps://e.example,N/A,0000-00-00 00:00:00,Never,None\n", "2 https://e.example"},
		"a deleted link":            {"url,Status\nhttps://e.example,Deleted\nhttps://e.example,Active\n", `2! Status: "Deleted" ` + errStopped.Error() + "|3 https://e.example"},
		"one named column":          {"URL\nhttps://e.example/a,b;c\n", "2 https://e.example/a,b;c"},
		"names of its own":          {"Kampagne;Ziel\nIm Frühling;https://e.example\n", "2 https://e.example"},
		"a title and no header":     {"Our links\nSpring,https://e.example\n", "2 Spring https://e.example"},
		"a target audience":         {"Target,Source,URL\nstudents,mail,https://e.example\nstudents,mail,https://e.example/2", "2 https://e.example|3 https://e.example/2"},
		"a link's name":             {"Link,Destination\nSpring sale,https://e.example\n", "2 https://e.example"},
		"a column called iOS":       {"url,iOS\nhttps://e.example,yes\n", "2 https://e.example"},
		"a break in a cell":         {"url,title\nhttps://e.example,\"a\n\nb\"\nhttps://e.example,c\n", "2 https://e.example a b|3 https://e.example c"},
		"a control character":       {"url,title\nhttps://e.example,a\x00b\n", "2 https://e.example a b"},
		"inches":                    {"url,title\nhttps://e.example,5\" nail\nhttps://e.example,6\" nail\n", `2 https://e.example 5" nail|3 https://e.example 6" nail`},
		"a quote left open":         {"url,title\nhttps://e.example,\"a\nhttps://e.example,\"b\"\n", "2! " + errQuote.Error() + "|3 https://e.example b"},
		"an unquoted comma":         {"url,title\nhttps://e.example/a,b,Title\n", "2! " + errExtraCells.Error()},
		"a cut that leaves a blank": {"url,key,title\nhttps://e.example/?ids=1,2,sale,\n", "2! " + errExtraCells.Error()},
		"a cut under unknown names": {"Kampagne,Ziel\nDie Karte,https://e.example/?q=52,13\nDas Buch,https://e.example/b\n", "2! " + errExtraCells.Error() + "|3 https://e.example/b"},
		"a remark with no name":     {"Kampagne,Ziel\nIm Mai,https://e.example,ask Ada\n", "2 https://e.example"},
		"a comma after every row":   {"url,key\nhttps://e.example,a,\nhttps://e.example,b,\n", "2 a https://e.example|3 b https://e.example"},
		"_redirects": {
			"# a note, with a comma\n\n/a   https://e.example/a,b   301!\n/b\thttps://e.example # why\n/c/* https://e.example/:splat\n" +
				"/d-*/:id https://e.example\n/e https://e.example 302 Country=de\n/f https://e.example 200\n/g https://e.example 410",
			`3 a https://e.example/a,b|4 b https://e.example|5 c/{splat...} https://e.example/{splat}|6! from: "/d-*/:id" ` + errPattern.Error() +
				"|7! " + errConditional.Error() + `|8! status: "200" ` + errRewrite.Error() + `|9! status: "410" ` + errStopped.Error(),
		},
		"groups of links":        {`[{"group":"x","links":[{"slug":"a","url":"https://e.example"}]},{"links":[{"slug":"b","url":"https://e.example"}]}]`, "1 a https://e.example|1 b https://e.example"},
		"one link with rules":    {`{"key":"a","url":"https://e.example","rules":[{"url":"https://e.example/1"},{"url":"https://e.example/2"}]}`, "1 a https://e.example"},
		"a note below the table": {"url\nNote: ask Ada\n", `2! url: "Note: ask Ada" ` + errProse.Error()},
		"an encoded key":         {"short url,url\nhttps://s.example/caf%C3%A9/?x,https://e.example\n", "2 café https://e.example"},
		"JSON on one line":       {`{"items":[{"url":"https://e.example"},7,{"key":"b","url":"https:\/\/e.example"}],"next":"3"}`, "1 https://e.example|2! " + errNotAnObject.Error() + "|3 b https://e.example"},
		"JSON over lines":        {"[\n{\"url\":\n\"https://e.example\"},\n\n\"https://e.example/2\"\n]", "2 https://e.example|5 https://e.example/2"},
		"objects from jq":        {"{\n\"url\": \"https://e.example\"\n}\n{\n\"url\": \"https://e.example/2\"\n}\n", "1 https://e.example|4 https://e.example/2"},
		"a broken JSON line":     {"{\"url\":\n\n{\"url\":\"https://e.example\",\"data\":{\"a\":\"b\"}}\n", "1! " + errNotAnObject.Error() + "|3 https://e.example"},
		"Kutt's password":        {`{"data":[{"address":"a","target":"https://e.example","password":true}]}`, "1! " + errProtected.Error()},
	} {
		got, err := readAll(c.file)
		if assert.NoError(t, err, name) {
			assert.Equal(t, c.want, strings.Join(got, "|"), name)
		}
	}
}

func TestAnUnreadableFileIsRefusedWithTheCause(t *testing.T) {
	for _, c := range [][2]string{
		{" \n", "is empty"},
		{"url,title\nhttps://e.example,a\nhttps://e.example,Caf\xe9\n", "line 3 is not UTF-8"},
		{"h\x00t\x00t\x00p\x00:\x00/\x00/\x00e\x00", "no column of URLs"},
		{"-- dump\nINSERT INTO `url` VALUES ('a','https://e.example');", "SQL dump or database; export the table of links as CSV"},
		{strings.Repeat("[", 1000), "nested more than"},
		{"\xd0\xcf\x11\xe0", ".xls"},
		{"name,age\nAda,36\n", "no column of URLs"},
		{"a,b\nhttps://e.example/1,https://e.example/2\n", `"a" may be url, "b" may be url`},
		{"https://e.example/map?q=52.6,13.5\nhttps://e.example/map?q=1.5,2.5\n", "the ',' in each line could be part of its URL"},
		{"Our maps\nhttps://e.example/map;z=3\n", "the ';' in each line could be part of its URL"},
		{`[{"name":"Ada"}]`, "holds no links"},
		{"[\n{\"url\":\"https://e.example\"}\n", "breaks off"},
		{"[\n{\"url\":\"https://e.example\"},\n{\"url\":NaN}]", "not valid JSON at or after line 3"},
		{strings.Repeat(`{"items":[{"url":"https://e.example"}]}`+"\n", 2), "more follows"},
		{"url\n" + strings.Repeat("x", MaxRowBytes+1), "row 2 is longer than"},
		{`["` + strings.Repeat("x", 3*MaxRowBytes), "row 1 is longer than"},
	} {
		_, err := readAll(c[0])
		assert.ErrorContains(t, err, c[1])
		assert.True(t, fault.Is(err, fault.Invalid), c[1])
	}
}

func TestWhatEncodingCSVWritesIsReadBack(t *testing.T) {
	cell := rapid.StringMatching(`a[a,;"\n\té ]{0,8}`)
	seeded.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.SliceOfN(cell, 1, 4), 1, 5).Draw(t, "rows")
		var file strings.Builder
		writer := csv.NewWriter(&file)
		writer.Comma, writer.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		require.NoError(t, writer.WriteAll(want))
		got, err := firstRows(csvRows(textFile{strings.NewReader(file.String())}, writer.Comma), headRows)
		require.NoError(t, err)
		require.Len(t, got, len(want))
		for i, r := range got {
			assert.Equal(t, want[i], r.Cells)
			assert.Equal(t, i+1, r.Number)
		}
	})
}

func FuzzOnlyFaultsComeOfAFile(f *testing.F) {
	f.Add("Link;Custom Link;Long URL;Date;Clicks\nb.example/a;b.example/b;\"https://e.example\";1/2/24 3:04 PM;1.234\n")
	f.Add(`{"data":[{"address":"a","target":"https://e.example","tags":["a"],"rules":[{}]}]}`)
	f.Add("link,apn\nhttps://e.example,a.b\n")
	f.Fuzz(func(t *testing.T, file string) {
		if _, err := readAll(file); err != nil {
			assert.True(t, fault.Is(err, fault.Invalid), "%v", err)
		}
	})
}
