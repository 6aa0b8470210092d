package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/japanese"

	"signpost/e2e/rig"
)

func waitForPreview(t *testing.T, server *rig.Server, shortURL, text string) (page string) {
	t.Helper()
	crawler := server.Visitor(rig.Slackbot)
	rig.Eventually(t, "the preview holds "+text, func() bool {
		page = crawler.Get(shortURL).Body
		return strings.Contains(page, text)
	})
	return page
}

func TestTheDestinationsPreviewIsFetchedInTheBackground(t *testing.T) {
	t.Parallel()
	var stalled atomic.Int64
	shiftJIS, err := japanese.ShiftJIS.NewEncoder().String(`<meta charset="shift_jis"><title>春のセール</title><meta property="og:image" content="../sale.png">`)
	require.NoError(t, err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch {
		case r.URL.Path == "/ja/sale":
			_, _ = io.WriteString(w, shiftJIS)
		case r.URL.Path == "/stalls-once" && stalled.Add(1) == 1:
			<-r.Context().Done()
		default:
			_, _ = io.WriteString(w, "<title>Title of "+r.URL.Path+"</title>")
		}
	}))
	t.Cleanup(site.Close)
	server := rig.Start(t, "SIGNPOST_FETCH_PREVIEWS=true")
	member := server.Member("ada@example.com")

	made := member.CreateLink(rig.JSON{"url": site.URL + "/ja/sale"})
	assert.Contains(t, waitForPreview(t, server, made.ShortURL, "春のセール"), `content="`+site.URL+`/sale.png"`)
	assert.Equal(t, site.URL+"/ja/sale", server.Visitor(rig.Windows).Get(made.ShortURL).Location())
	member.Patch("/api/v1/links/"+made.ID.String(), rig.JSON{"url": site.URL + "/other"}).Expect(http.StatusOK)
	waitForPreview(t, server, made.ShortURL, "Title of /other")

	// The link is made, and works, while its destination has not answered. The fetch outlives the process.
	waiting := member.CreateLink(rig.JSON{"url": site.URL + "/stalls-once"})
	rig.Eventually(t, "the fetch has begun", func() bool { return stalled.Load() == 1 })
	server.Visitor(rig.Windows).Get(waiting.ShortURL).Expect(http.StatusFound)
	server.Stop()
	waitForPreview(t, server.Start(), waiting.ShortURL, "Title of /stalls-once")
}

func TestAFetchCannotReachLoopbackUnlessAllowed(t *testing.T) {
	t.Parallel()
	var reached atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	t.Cleanup(site.Close)
	server := rig.Start(t, "SIGNPOST_FETCH_PREVIEWS=true", "SIGNPOST_OUTBOUND_ALLOW=", "SIGNPOST_LOG_LEVEL=debug")
	server.Member("ada@example.com").CreateLink(rig.JSON{"url": site.URL})
	rig.Eventually(t, "the fetch is refused", func() bool { return strings.Contains(server.Log(), "preview not fetched") })
	assert.Zero(t, reached.Load())
}
