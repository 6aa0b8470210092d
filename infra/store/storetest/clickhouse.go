package storetest

import (
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

//go:embed chdb.mjs
var chdbScript []byte

// RunCHDB serves ClickHouse's engine from the folder of npm's chdb, with its data in dir, until stop is called.
func RunCHDB(folder, dir string) (address *url.URL, stop func(), err error) {
	script := filepath.Join(dir, "chdb.mjs")
	if err := os.WriteFile(script, chdbScript, 0o600); err != nil {
		return nil, nil, err
	}
	node := exec.Command("node", script, folder, filepath.Join(dir, "data"))
	node.Stderr = os.Stderr
	_, _ = node.StdinPipe() // these fail only after the start
	printed, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		return nil, nil, err
	}
	stop = func() {
		_ = node.Process.Kill()
		_ = node.Wait() // it reports the signal
	}
	var port int
	if _, err := fmt.Fscan(printed, &port); err != nil {
		stop()
		return nil, nil, fmt.Errorf("chdb did not start: %w", err)
	}
	return &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", port), Path: "/signpost"}, stop, nil
}

// ClickHousePassword is in every ClickHouse's URL.
const ClickHousePassword = "hunter2"

// ClickHouse is an empty engine behind a proxy that can fail.
type ClickHouse struct {
	URL url.URL
	// Away refuses every request.
	Away atomic.Bool
	// LoseAnswers is how many of the next inserts are carried out, but answered with an error.
	LoseAnswers atomic.Int32

	t      testing.TB
	engine string
}

// StartClickHouse skips the test unless SIGNPOST_TEST_CHDB names the folder of npm's chdb.
func StartClickHouse(t testing.TB) *ClickHouse {
	t.Helper()
	folder := os.Getenv("SIGNPOST_TEST_CHDB")
	if folder == "" {
		require.Empty(t, os.Getenv("CI"), "CI needs SIGNPOST_TEST_CHDB")
		t.Skip("SIGNPOST_TEST_CHDB does not name the folder of npm's chdb")
	}
	address, stop, err := RunCHDB(folder, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(stop)

	c := &ClickHouse{URL: *address, t: t, engine: address.Host}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.engine})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case c.Away.Load():
			panic(http.ErrAbortHandler)
		case password != ClickHousePassword:
			http.Error(w, "wrong password", http.StatusForbidden)
		case strings.HasPrefix(r.URL.Query().Get("query"), "INSERT") && c.LoseAnswers.Add(-1) >= 0:
			forward.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	c.URL.Host, c.URL.User = proxy.Listener.Addr().String(), url.UserPassword("signpost", ClickHousePassword)
	return c
}

// Query returns a statement's result as TabSeparated.
func (c *ClickHouse) Query(statement string) string {
	c.t.Helper()
	response, err := http.Post("http://"+c.engine+"/?query="+url.QueryEscape(statement), "text/plain", http.NoBody)
	require.NoError(c.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	require.Equal(c.t, http.StatusOK, response.StatusCode, string(answer))
	return strings.TrimSpace(string(answer))
}
