package server_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gofiber/fiber/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/app/server"
	"signpost/domain/account"
)

func postLarge(t *testing.T, srv *server.Server, target string) (status int, answer string) {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, target, strings.NewReader("a="+strings.Repeat("x", 15*server.MaxBodyBytes)))
	request.Header.Set("Content-Type", fiber.MIMEApplicationForm)
	response, err := srv.Test(request, int(ample.Milliseconds()))
	if !assert.NoError(t, err) {
		return 0, ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.NoError(t, err)
	return response.StatusCode, string(body)
}

func TestStrangersHoldUpOnlyEachOther(t *testing.T) {
	t.Parallel()
	srv := server.New(server.Options{Timeouts: server.Timeouts{Read: ample, Write: brief, Idle: ample}}, slog.New(slog.DiscardHandler))
	srv.IdentifySenders("/api/member", func(*fiber.Ctx) (account.Actor, error) { return account.Actor{WorkspaceID: 1}, nil })
	holding, release := make(chan struct{}), make(chan struct{})
	srv.Post("/*", func(c *fiber.Ctx) error {
		if c.QueryBool("hold") {
			holding <- struct{}{}
			<-release
		}
		return nil
	})
	status := func(target string, size int) int {
		response, err := srv.Test(httptest.NewRequest(http.MethodPost, target, strings.NewReader(strings.Repeat("x", size))), -1)
		if !assert.NoError(t, err) {
			return 0
		}
		assert.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	var holders sync.WaitGroup
	for range 4 {
		holders.Go(func() { status("/api/stranger?hold=true", server.MaxBodyBytes) })
		<-holding
	}
	assert.Equal(t, http.StatusServiceUnavailable, status("/api/stranger", 100_000))
	assert.Equal(t, http.StatusOK, status("/api/stranger", 10_000))
	assert.Equal(t, http.StatusOK, status("/api/member", server.MaxBodyBytes))
	assert.Equal(t, http.StatusOK, status("/short-link", 1000))
	assert.Equal(t, http.StatusRequestEntityTooLarge, status("/short-link", 5000))
	close(release)
	holders.Wait()
	assert.Equal(t, http.StatusOK, status("/api/stranger", server.MaxBodyBytes))
}

func TestAStreamedBodyIsNeverReadAsAForm(t *testing.T) {
	t.Parallel()
	srv := server.New(server.Options{}, slog.New(slog.DiscardHandler))
	srv.StreamBody("/upload", 1<<30)
	srv.Post("/*", func(c *fiber.Ctx) error { return c.SendString(c.FormValue("a")) })
	status, echoed := postLarge(t, srv, "/upload")
	assert.Equal(t, http.StatusOK, status)
	assert.LessOrEqual(t, len(echoed), server.MaxBodyBytes)
}

func TestLargeBodiesShareABudget(t *testing.T) {
	t.Parallel()
	srv := server.New(server.Options{Timeouts: server.Timeouts{Read: ample, Write: brief, Idle: ample}}, slog.New(slog.DiscardHandler))
	srv.AllowBody("/bulk", 16<<20)
	srv.IdentifySenders("/bulk", func(c *fiber.Ctx) (account.Actor, error) {
		workspace, err := strconv.Atoi(c.Query("workspace"))
		return account.Actor{
			WorkspaceID: account.WorkspaceID(workspace), Role: account.Role(c.Query("role", "editor")),
			Credential: account.Credential{Scopes: account.Scopes},
		}, err
	})
	holding, release := make(chan struct{}), make(chan struct{})
	srv.Post("/bulk", func(c *fiber.Ctx) error {
		if c.QueryBool("hold") {
			holding <- struct{}{}
			<-release
		}
		return nil
	})
	status := func(query string) int {
		status, _ := postLarge(t, srv, "/bulk?"+query)
		return status
	}
	var holders sync.WaitGroup
	hold := func(query string) {
		holders.Go(func() { status(query + "&hold=true") })
		<-holding
	}

	require.Equal(t, http.StatusForbidden, status("workspace=1&role=viewer"))
	hold("workspace=1")
	assert.Equal(t, http.StatusServiceUnavailable, status("workspace=1"))
	hold("workspace=2")
	assert.Equal(t, http.StatusServiceUnavailable, status("workspace=3"))
	close(release)
	holders.Wait()
	for _, workspace := range []string{"1", "2", "3"} {
		assert.Equal(t, http.StatusOK, status("workspace="+workspace))
	}
}
