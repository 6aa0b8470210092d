package outbound

import (
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
)

func fetch(t *testing.T, handler http.HandlerFunc) (string, error) {
	t.Helper()
	return NewPageFetcher(allowing("127.0.0.1/32")).FetchHead(t.Context(), serve(t, handler))
}

func page(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

func TestFetchHeadDecodesTheCharset(t *testing.T) {
	for _, c := range []struct {
		encoding                 encoding.Encoding
		contentType, meta, title string
	}{
		{japanese.ShiftJIS, "text/html; charset=Shift_JIS", "", "日本語の表題"},
		{japanese.ShiftJIS, "text/html", `<meta charset="shift_jis">`, "日本語の表題"},
		{korean.EUCKR, "text/html", `<meta http-equiv="Content-Type" content="text/html; charset=euc-kr">`, "한국어 제목"},
		{encoding.Nop, "TEXT/HTML; charset=utf-8", "", "Café ☕"},
		{encoding.Nop, "application/xhtml+xml", "", "Café ☕"},
	} {
		want := "<title>" + c.title + "</title>"
		body, err := c.encoding.NewEncoder().String(c.meta + want)
		require.NoError(t, err)
		head, err := fetch(t, page(c.contentType, body))
		require.NoError(t, err)
		assert.Equal(t, want, head)
	}
}

func TestFetchHeadTakesAnEmptyPage(t *testing.T) {
	head, err := fetch(t, page("text/html", ""))
	require.NoError(t, err)
	assert.Empty(t, head)
}

func TestFetchHeadRefusesWhatIsNotAPage(t *testing.T) {
	_, err := fetch(t, page("application/pdf", "<title>No</title>"))
	require.ErrorContains(t, err, "not HTML")
	_, err = fetch(t, http.NotFound)
	assert.ErrorContains(t, err, "404")
}

func TestFetchHeadFollowsFiveRedirects(t *testing.T) {
	redirecting := func(hops int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if hop, _ := strconv.Atoi(strings.Trim(r.URL.Path, "/")); hop < hops {
				http.Redirect(w, r, "/"+strconv.Itoa(hop+1)+"/", http.StatusFound)
				return
			}
			page("text/html", `<link rel=icon href=i.png>`)(w, r)
		}
	}
	head, err := fetch(t, redirecting(5))
	require.NoError(t, err)
	assert.Contains(t, head, "/5/i.png", "URLs are relative to the last hop")

	_, err = fetch(t, redirecting(6))
	assert.ErrorContains(t, err, "more than 5 redirects")
}

func TestFetchHeadGuardsEveryHop(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0")
	if err != nil {
		t.Skipf("this machine has no second loopback address: %v", err)
	}
	forbidden := &httptest.Server{Listener: listener, Config: &http.Server{Handler: page("text/html", "<title>Private</title>")}}
	forbidden.Start()
	defer forbidden.Close()

	_, err = fetch(t, http.RedirectHandler(forbidden.URL, http.StatusFound).ServeHTTP)
	assert.ErrorContains(t, err, setting)
}

func TestFetchHeadStopsAfterAMegabyteOfDecompressedText(t *testing.T) {
	head, err := fetch(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, "<title>Early</title>"+strings.Repeat(" ", maxPageBytes)+"<meta name=late content=x>")
		_ = zipped.Close()
	})
	require.NoError(t, err)
	assert.Equal(t, "<title>Early</title>", head)
}

func TestFetchHeadGivesUpOnASilentPage(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	fetcher := NewPageFetcher(allowing("127.0.0.1/32"))
	fetcher.client.Timeout /= 200

	_, err := fetcher.FetchHead(t.Context(), url)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
