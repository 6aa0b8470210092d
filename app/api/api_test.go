package api

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/app"
	"signpost/app/server"
	"signpost/domain/base/fault"
)

func TestEveryOperationAnswersFailuresAlike(t *testing.T) {
	srv := server.New(server.Options{}, slog.New(slog.DiscardHandler))
	a := New(srv, app.Services{}, 0)
	type query struct {
		Fail string `query:"fail"`
	}
	failures := map[string]error{
		"field":   fault.Field("fail", "is wrong"),
		"missing": fault.Missing("link"),
		"outage":  fault.New(fault.Unavailable, "try again"),
		"bug":     errors.New("a secret of the database"),
	}
	handle := func(_ caller, input *query) (*nothing, error) { return &nothing{}, failures[input.Fail] }
	register(a, operation{id: "open", route: "GET /open", anonymous: true}, handle)
	register(a, operation{id: "closed", route: "GET /closed"}, handle)
	a.Mount()

	for path, want := range map[string]struct {
		status int
		text   string
	}{
		"/open?fail=field":    {http.StatusUnprocessableEntity, `"location":"query.fail"`},
		"/open?fail=missing":  {http.StatusNotFound, "link"},
		"/open?fail=outage":   {http.StatusServiceUnavailable, "try again"},
		"/open?fail=bug":      {http.StatusInternalServerError, "Internal Server Error"},
		"/open?other=1":       {http.StatusUnprocessableEntity, "is not a parameter"},
		"/open?fail=a&fail=b": {http.StatusUnprocessableEntity, "takes one value"},
		"/closed?other=1":     {http.StatusUnauthorized, "Bearer TOKEN"},
		"/elsewhere":          {http.StatusNotFound, "no such operation"},
	} {
		response, err := srv.Test(httptest.NewRequest(http.MethodGet, prefix+path, http.NoBody), -1)
		require.NoError(t, err)
		text, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		assert.Equal(t, want.status, response.StatusCode, path)
		assert.Contains(t, response.Header.Get("Content-Type"), "application/problem+json", path)
		assert.Contains(t, string(text), want.text, path)
		assert.NotContains(t, string(text), "secret", path)
	}
}
