package weburl_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/base/weburl"
	"signpost/e2e/seeded"
)

func TestAddQuery(t *testing.T) {
	for _, c := range []struct{ cleaned, query, want string }{
		{"https://e.example/?abc#123", "x=1", "https://e.example/?abc&x=1#123"},
		{"https://e.example/a%20b?k=x%2Fy", "", "https://e.example/a%20b?k=x%2Fy"},
		{"https://e.example/#/page?tab=1", "tab=2", "https://e.example/?tab=2#/page?tab=1"},
		{"https://e.example/?", "x=1", "https://e.example/?x=1"},
		{"https://e.example/?a=1&", "x=1&&x=2", "https://e.example/?a=1&x=1&x=2"},
		{"https://e.example/?ref=own", "ref=other&x", "https://e.example/?ref=own&x"},
		{"https://e.example/?ref=own", "r%65f=other", "https://e.example/?ref=own"},
		{"https://e.example/?a%5B%5D=1", "a[]=2", "https://e.example/?a%5B%5D=1"},
		{"https://e.example/", "=1&a=2", "https://e.example/?a=2"},
		{"https://e.example/?b", "=1&a=2", "https://e.example/?b&a=2"},
		{"shop://item", "q=é #\r\n", "shop://item?q=%C3%A9%20%23%0D%0A"},
	} {
		assert.Equal(t, c.want, weburl.AddQuery(c.cleaned, c.query))
	}
}

func TestAddQueryOnlyInserts(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		cleaned, query := validURLs().Draw(t, "url"), rapid.String().Draw(t, "query")
		got := weburl.AddQuery(cleaned, query)

		address, fragment, _ := strings.Cut(cleaned, "#")
		gotAddress, gotFragment, _ := strings.Cut(got, "#")
		assert.True(t, strings.HasPrefix(gotAddress, address))
		assert.Equal(t, fragment, gotFragment)
		assert.Equal(t, got, weburl.AddQuery(got, query), "adding twice adds nothing")
	})
}

func TestEscapeNeedsNoPlusDecoding(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		value := rapid.String().Draw(t, "value")
		escaped := weburl.Escape(value)
		decoded, err := url.PathUnescape(escaped)
		require.NoError(t, err)
		assert.Equal(t, value, decoded)
		assert.False(t, strings.ContainsAny(escaped, "+&;# "))
	})
}
