package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/visit"
	"signpost/domain/webhook"
	"signpost/e2e/rig"
)

// hookStream reads server-sent events.
type hookStream struct {
	t     *testing.T
	lines *bufio.Scanner
}

// openStream returns the stream and the id at which it starts.
func (c *hookCase) openStream(query, lastEventID string) (hookStream, string) {
	ctx, cancel := context.WithTimeout(c.t.Context(), rig.Timeout)
	c.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.server.URL+"/api/v1/visits/stream"+query, nil)
	require.NoError(c.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + c.member.Token}, "Last-Event-Id": {lastEventID}}
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // it ends with the context
	require.NoError(c.t, err)
	require.Equal(c.t, "text/event-stream", response.Header.Get("Content-Type"))
	stream := hookStream{c.t, bufio.NewScanner(response.Body)}
	return stream, stream.field("id")
}

func (s hookStream) field(name string) string {
	for s.lines.Scan() {
		if value, ok := strings.CutPrefix(s.lines.Text(), name+": "); ok {
			return value
		}
	}
	require.FailNow(s.t, "the stream has ended", s.lines.Err())
	return ""
}

func (s hookStream) visit() (next visit.Visit) {
	require.NoError(s.t, json.Unmarshal([]byte(s.field("data")), &next))
	return next
}

func (s hookStream) expectEnd() {
	for s.lines.Scan() {
		assert.NotContains(s.t, s.lines.Text(), "data:")
	}
	assert.NoError(s.t, s.lines.Err())
}

func TestTheVisitStreamResumesAndEnds(t *testing.T) {
	t.Parallel()
	c := newHookCase(t, rig.Start(t), "ada")
	other := newHookCase(t, c.server, "bob")
	c.click(1)
	before := c.member.WaitVisits(1)[0]
	live, start := c.openStream("", "")
	bots, _ := c.openStream("?bot=true", "")
	assert.Equal(t, before.ID.String(), start)
	other.click(1)
	c.click(1)
	c.visitor.With("User-Agent", rig.Slackbot).Get(c.link.ShortURL)
	stored := c.member.WaitVisits(3)
	assert.Equal(t, stored[1:], []visit.Visit{live.visit(), live.visit()})
	assert.Equal(t, stored[2], bots.visit())

	c.member.Get("/api/v1/visits/stream?after=x").Expect(http.StatusUnprocessableEntity)
	c.member.Get("/api/v1/visits/stream?linkId=" + other.link.ID.String()).Expect(http.StatusNotFound)
	c.server.Stop()
	live.expectEnd()
	assert.NotContains(t, c.server.Log(), "still open")

	c.server.Start()
	resumed, last := c.openStream("?after=0", stored[1].ID.String())
	assert.Equal(t, stored[2].ID.String(), last)
	assert.Equal(t, stored[2], resumed.visit())
	token := rig.Decode[struct{ TokenID string }](c.member.Get("/api/v1/me")).TokenID
	c.member.Delete("/api/v1/tokens/" + token).Expect(http.StatusNoContent)
	resumed.expectEnd()
}

// hookOutput starts a command, which is killed when the test ends or times out.
func hookOutput(t *testing.T, command *exec.Cmd) *json.Decoder {
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	deadline := time.AfterFunc(rig.Timeout, func() { _ = command.Process.Kill() })
	t.Cleanup(func() {
		deadline.Reset(0)
		_ = command.Wait() // it reports the signal
	})
	return json.NewDecoder(output)
}

func TestTailPrintsEachVisitOnceThroughARestart(t *testing.T) {
	t.Parallel()
	c := newHookCase(t, rig.Start(t), "ada")
	_, complaint, err := c.server.Run("tail", "--token", "wrong")
	require.Error(t, err)
	assert.Contains(t, complaint, "the token is not valid")

	c.click(1)
	tail := c.server.Command("tail", "--server", c.server.URL, "--after", "0")
	tail.Env = append(tail.Env, "SIGNPOST_TOKEN="+c.member.Token)
	lines := hookOutput(t, tail)
	printed := make([]visit.Visit, 3)
	require.NoError(t, lines.Decode(&printed[0]))
	c.server.Kill()
	c.server.Start()
	c.click(2)
	require.NoError(t, lines.Decode(&printed[1]))
	require.NoError(t, lines.Decode(&printed[2]))
	assert.Equal(t, c.member.WaitVisits(3), printed)

	require.NoError(t, tail.Process.Signal(syscall.SIGTERM))
	require.ErrorIs(t, lines.Decode(&visit.Visit{}), io.EOF)
	assert.NoError(t, tail.Wait())
}

func TestTheReceiverInTheDocsWorks(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(rig.RepoRoot(), "docs", "webhooks.md"))
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)```go\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, example)
	program := filepath.Join(t.TempDir(), "receiver")
	require.NoError(t, os.WriteFile(program+".go", example[1], 0o600))
	build := exec.Command("go", "build", "-o", program, program+".go")
	build.Dir = rig.RepoRoot()
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	c, address := newHookCase(t, rig.Start(t), "ada"), rig.FreeAddress(t)
	endpoint := c.member.CreateEndpoint(rig.JSON{"url": "http://" + address + "/hook", "events": []string{"link.visited"}})
	c.path = "/api/v1/webhooks/" + endpoint.ID.String()
	receiver := exec.Command(program)
	receiver.Env = []string{"ADDR=" + address, "WEBHOOK_SECRET=" + endpoint.Secret}
	log := hookOutput(t, receiver)
	c.click(1)
	var event webhook.Event[visit.Visit]
	require.NoError(t, log.Decode(&event))
	assert.Equal(t, c.member.WaitVisits(1)[0], event.Data)

	c.do("rotate", rig.JSON{"overlapSeconds": 0})
	assert.Equal(t, http.StatusUnauthorized, rig.Decode[webhook.Attempt](c.member.Post(c.path+"/test", nil)).Status)
}
