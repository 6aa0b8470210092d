package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/base/fault"
	"signpost/domain/transfer/linkfile"
)

const (
	sheetPart   = "xl/worksheets/a.xml"
	stringsPart = "xl/texts.xml"
	listPart    = "xl/_rels/workbook.xml.rels"
)

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// read returns the rows of a workbook that has these parts in place of empty ones.
func read(t *testing.T, method uint16, parts map[string]string) (rows []linkfile.RawRow, err error) {
	t.Helper()
	all := map[string]string{
		"_rels/.rels":     `<r><Relationship Id="1" Type="a/officeDocument" Target="xl/workbook.xml"/></r>`,
		"xl/workbook.xml": `<workbook><sheet name="Old" state="hidden" r:id="1"/><sheet name="A" r:id="1"/></workbook>`,
		listPart: `<r><Relationship Id="1" Type="a/worksheet" Target="worksheets/A.xml"/>` +
			`<Relationship Id="2" Type="a/sharedStrings" Target="/xl/texts.xml"/></r>`,
		sheetPart: "<worksheet/>",
	}
	maps.Copy(all, parts)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range all {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		require.NoError(t, err)
		_, err = part.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	book, err := Opener(t.TempDir())(memoryFile{bytes.NewReader(file.Bytes())})
	if err != nil {
		return nil, err
	}
	require.Equal(t, []string{"A"}, book.Sheets())
	for row, rowErr := range book.Rows("A") {
		row.Percent = 0
		rows, err = append(rows, row), rowErr
	}
	return rows, cmp.Or(err, book.Close())
}

func TestEachWayToWriteACell(t *testing.T) {
	rows, err := read(t, zip.Deflate, map[string]string{
		stringsPart: "<sst><si><t>a_x000D_b</t></si><si>\n<r><rPr><b/></rPr><t>東</t></r><r><t>京</t></r><rPh><t>とう</t></rPh></si></sst>",
		sheetPart: `<x:worksheet><x:sheetData><x:row r="3"><x:c r="B3" t="s"><x:v>0</x:v></x:c><x:c t="s"><x:v>1</x:v></x:c></x:row>` +
			`<x:row><x:c t="inlineStr"><x:is><x:t>Shop</x:t></x:is></x:c><x:c><x:f>1+1</x:f><x:v>2</x:v></x:c><x:c r="Z4" s="1"/></x:row>` +
			`</x:sheetData><x:hyperlink ref="A4:A5" r:id="h" location="top"/></x:worksheet>`,
		"xl/worksheets/_rels/a.xml.rels": `<r><Relationship Id="h" Type="a/hyperlink" Target="https://e.example/A"/></r>`,
	})
	require.NoError(t, err)
	assert.Equal(t, []linkfile.RawRow{
		{Number: 3, Cells: []string{"", "a\rb", "東京"}},
		{Number: 4, Cells: []string{"Shop", "2"}, Hyperlinks: map[int]string{0: "https://e.example/A#top"}},
	}, rows)
}

func TestWhatWouldFillMemoryIsRefused(t *testing.T) {
	long, deep := strings.Repeat("x", 2*linkfile.MaxRowBytes), strings.Repeat("<a>", 1000)
	for name, parts := range map[string]map[string]string{
		"an inline string":    {sheetPart: "<row><c><is><t>" + long},
		"many small runs":     {sheetPart: "<row><c><is>" + strings.Repeat("<t>"+long[:999]+"</t>", 3000)},
		"a shared string":     {stringsPart: "<si><t>" + long},
		"an attribute":        {listPart: `<r a="` + long},
		"nesting in a sheet":  {sheetPart: "<row>" + deep},
		"nesting in the list": {"xl/workbook.xml": deep},
		"one text many times": {
			stringsPart: "<si><t>" + long[:1<<20] + "</t></si>", sheetPart: "<row>" + strings.Repeat(`<c t="s"><v>0</v></c>`, 1000) + "</row>",
		},
		"a hyperlink on every row": {
			sheetPart:                        `<hyperlink ref="A1:A999999999" id="h"/>`,
			"xl/worksheets/_rels/a.xml.rels": `<Relationship Id="h" Type="hyperlink" Target="a"/>`,
		},
	} {
		_, err := read(t, zip.Store, parts)
		assert.True(t, fault.Is(err, fault.TooLarge), "%s: %v", name, err)
	}
	_, err := read(t, zip.Deflate, map[string]string{"xl/styles.xml": strings.Repeat("<xf/>", 2<<20)})
	assert.ErrorContains(t, err, "100 times its size")
}

func FuzzOnlyFaultsComeOfASheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="s"><v>0</v></c><c><f>HYPERLINK("a")</f></c></row>`, "<si><t>a</t></si>")
	f.Add(`<row><c r="ZZZ1" t="s"><v>-1</v>`, "</a>")
	f.Fuzz(func(t *testing.T, sheet, texts string) {
		if _, err := read(t, zip.Store, map[string]string{sheetPart: sheet, stringsPart: texts}); err != nil {
			assert.NotNil(t, fault.As(err), "%v", err)
		}
	})
}
