package outbound

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signpost/domain/webhook"
)

func postTo(t *testing.T, timeout time.Duration, handler http.HandlerFunc) webhook.Reply {
	message := webhook.Message{URL: serve(t, handler) + "/hook?key=hidden", Secrets: []string{webhook.NewSecret()}, ID: "visit_1", Body: []byte("{}")}
	return NewPoster(allowing("127.0.0.0/8"), timeout).Post(t.Context(), message)
}

func TestPosterGivesUpOnAReceiverThatHangs(t *testing.T) {
	reply := postTo(t, 50*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	assert.Zero(t, reply.Status)
	assert.Contains(t, reply.Error, "no answer in time")
}

func TestPosterKeepsTheURLOutOfErrors(t *testing.T) {
	reply := postTo(t, time.Minute, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	assert.NotEmpty(t, reply.Error)
	assert.NotContains(t, reply.Error, "hidden")
}

func TestPosterFollowsNoRedirect(t *testing.T) {
	reply := postTo(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		if assert.Equal(t, "/hook", r.URL.Path) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
	})
	assert.Equal(t, http.StatusTemporaryRedirect, reply.Status)
}

func TestRetryAfter(t *testing.T) {
	assert.Equal(t, 2*time.Minute, retryAfter("120"))
	assert.InDelta(t, time.Hour, retryAfter(time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), float64(time.Minute))
	for _, header := range []string{"", "-5", "soon", strings.Repeat("9", 30), "Mon, 02 Jan 2006 15:04:05 GMT"} {
		assert.Zero(t, retryAfter(header), header)
	}
}
