package preview_test

import (
	"io"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link/preview"
)

func extract(t *testing.T, page string) string {
	t.Helper()
	head, err := preview.Extract(strings.NewReader(page), &url.URL{Scheme: "http", Host: "e.example", Path: "/shop/item"})
	require.NoError(t, err)
	return head
}

func TestExtract(t *testing.T) {
	for page, want := range map[string]string{
		`<meta property=og:image content="a.png">`:                  `<meta property="og:image" content="http://e.example/shop/a.png">`,
		`<meta name=twitter:image content="//cdn.example/a.png">`:   `<meta name="twitter:image" content="http://cdn.example/a.png">`,
		`<link rel=icon href="i.png"><base href="/static/">`:        `<link rel="icon" href="http://e.example/static/i.png">`,
		`<base href="javascript:x"><link rel=icon href="../i.png">`: `<link rel="icon" href="http://e.example/i.png">`,
		`<head></head><body><p>Hi<title>Streamed</title>`:           `<title>Streamed</title>`,
		"<title>a\x00b\xff</title>":                                 "<title>a\uFFFDb\uFFFD</title>",
		strings.Repeat("<div>", 5000) + "<title>Deep":               "<title>Deep</title>",
		"<title>" + strings.Repeat("題", 400):                        "<title>" + strings.Repeat("題", 299) + "…</title>",

		`<meta property=og:image content=""><link rel=icon href="tel:1">`:             "",
		`<meta name=csrf-token content=x><meta property=al:ios:url content=shop://x>`: "",
		"<<<meta <": "",
	} {
		assert.Equal(t, want, extract(t, page))
	}
}

func TestExtractDropsTheLeastUsefulTagsFirst(t *testing.T) {
	page := strings.Repeat(`<meta name=keywords content="`+strings.Repeat("k", 200)+`">`, 200) +
		strings.Repeat(`<meta property=og:image content=/a.png>`, 1000) +
		`<link rel=icon href=/i.png><meta property=og:site_name content=Shop><meta property=og:title content=Last>`
	head := extract(t, page)

	assert.LessOrEqual(t, len(head), preview.MaxFetchedHeadBytes)
	for _, kept := range []string{"/a.png", "/i.png", "Shop", "Last"} {
		assert.Contains(t, head, kept)
	}
}

func TestExtractReportsABrokenRead(t *testing.T) {
	_, err := preview.Extract(iotest.ErrReader(io.ErrUnexpectedEOF), &url.URL{})
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
