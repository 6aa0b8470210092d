package preview_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"signpost/domain/base/fault"
	"signpost/domain/link/preview"
)

var sanitised = map[string]string{
	"<TITLE>\n Tom &amp;\tJerry </TITLE><title>Second</title>":                  "<title>Tom &amp; Jerry</title>",
	`<title><script>alert(1)</script></title>`:                                  "<title>&lt;script&gt;alert(1)&lt;/script&gt;</title>",
	`<svg><title>Logo</title><title/></svg><title>Page</title>`:                 "<title>Page</title>",
	`<meta name=author content='"><b>' onload=alert(1)>`:                        `<meta name="author" content="&#34;&gt;&lt;b&gt;">`,
	`<meta name="OG:Title" content="A">`:                                        `<meta property="og:title" content="A">`,
	`<meta name="twitter:title" property="og:title" content="A">`:               "<meta name=\"twitter:title\" content=\"A\">\n<meta property=\"og:title\" content=\"A\">",
	`<meta property="og:image" content="https://e.example/a%2Fb?x=1&amp;y=2">`:  `<meta property="og:image" content="https://e.example/a%2Fb?x=1&amp;y=2">`,
	`<link rel="Shortcut Icon" href="//e.example/i.png" sizes=16x16 onerror=x>`: `<link rel="shortcut icon" href="https://e.example/i.png" sizes="16x16">`,

	`<meta http-equiv="refresh" name="x" content="0;url=https://e.example">`: "",
	`<meta name="Referrer" content="unsafe-url"><meta charset="utf-7">`:      "",
	`<meta property="og:image" content="javascript:alert(1)">`:               "",
	`<meta name='a" onload="x' content="y">`:                                 "",
	`<script>"<meta name=a content=b>"</script><style>*{}</style>`:           "",
	`<!-- <title>Old</title> --><iframe src="https://e.example"></iframe>`:   "",
	`<base href="https://e.example/"><link rel=icon href="favicon.ico">`:     "",
	`<link rel=icon href="data:image/png;base64,AA">`:                        "",
	`<link rel="icon stylesheet" href="https://e.example/a.css">`:            "",
	`<link rel=canonical href="https://e.example/">`:                         "",
}

func TestCleanKeepsOnlyHarmlessTags(t *testing.T) {
	for markup, want := range sanitised {
		cleaned, err := preview.Preview{HeadHTML: markup}.Clean()
		require.NoError(t, err)
		assert.Equal(t, want, cleaned.HeadHTML, markup)
	}
}

func TestCleanTrimsAndCountsCharacters(t *testing.T) {
	title, description := strings.Repeat("題", preview.MaxTitleChars), strings.Repeat("é", preview.MaxDescriptionChars)
	cleaned, err := preview.Preview{Title: " " + title, Description: description + "\n", Image: " e.example/a.png"}.Clean()
	require.NoError(t, err)
	assert.Equal(t, preview.Preview{Title: title, Description: description, Image: "https://e.example/a.png"}, cleaned)
}

func TestCleanNamesTheField(t *testing.T) {
	for _, c := range []struct {
		input        preview.Preview
		field, cause string
	}{
		{preview.Preview{Title: strings.Repeat("a", preview.MaxTitleChars+1)}, "preview.title", "300 characters"},
		{preview.Preview{Title: "a\x00"}, "preview.title", "NUL"},
		{preview.Preview{Description: strings.Repeat("a", preview.MaxDescriptionChars+1)}, "preview.description", "1000 characters"},
		{preview.Preview{Description: "\xff"}, "preview.description", "UTF-8"},
		{preview.Preview{Image: "shop://a.png"}, "preview.image", "http or https"},
		{preview.Preview{HeadHTML: strings.Repeat("a", preview.MaxHeadBytes+1)}, "preview.headHtml", "65536 bytes"},
		{preview.Preview{HeadHTML: "<title>" + strings.Repeat("&", preview.MaxHeadBytes/2)}, "preview.headHtml", "escaped"},
		{preview.Preview{HeadHTML: "<title>\x00"}, "preview.headHtml", "NUL"},
	} {
		_, err := c.input.Clean()
		require.ErrorContains(t, err, c.cause)
		assert.Equal(t, c.field, fault.As(err).Field)
	}
}

func FuzzSanitiser(f *testing.F) {
	for markup := range sanitised {
		f.Add(markup)
	}
	f.Fuzz(func(t *testing.T, markup string) {
		extracted := extract(t, markup)
		assert.LessOrEqual(t, len(extracted), preview.MaxFetchedHeadBytes)
		assertHarmless(t, extracted)
		if cleaned, err := (preview.Preview{HeadHTML: markup}).Clean(); err == nil {
			assertHarmless(t, cleaned.HeadHTML)
		}
	})
}

// assertHarmless reads head as a browser would, with the tree builder that the sanitiser does not use.
func assertHarmless(t *testing.T, head string) {
	t.Helper()
	assert.True(t, utf8.ValidString(head))
	again, err := preview.Preview{HeadHTML: head}.Clean()
	require.NoError(t, err)
	assert.Equal(t, head, again.HeadHTML, "the canonical form is stable")

	document, err := html.Parse(strings.NewReader(head))
	require.NoError(t, err)
	for node := range document.Descendants() {
		if node.Type == html.ElementNode {
			assert.Contains(t, []string{"html", "head", "body", "title", "meta", "link"}, node.Data)
		}
		for _, attr := range node.Attr {
			assert.Contains(t, []string{"name", "property", "content", "rel", "href", "type", "sizes"}, attr.Key)
			if attr.Key == "href" {
				assert.Regexp(t, `^https?://`, attr.Val)
			}
		}
	}
}
