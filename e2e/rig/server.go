package rig

import (
	"bytes"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/infra/store/storetest"
)

// Timeout is how long a test waits for something that should happen. It is no measure of speed.
const Timeout = 20 * time.Second

// Server is one process of the binary, with a data directory of its own.
type Server struct {
	t testing.TB
	// URL is where the process listens.
	URL     string
	DataDir string
	// Settings are NAME=value pairs, of which the last wins. A change takes effect at the next Start.
	Settings []string
	// Launcher, if set, is a command that is given the binary to run, such as prlimit.
	Launcher []string

	process *exec.Cmd
	exited  chan error
	output  lockedBuffer
}

// New prepares a server on an empty database without starting it. It fetches no previews, and may call loopback.
func New(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := &Server{t: t, URL: "http://" + FreeAddress(t), DataDir: t.TempDir()}
	s.Settings = []string{
		"SIGNPOST_ADDR=" + strings.TrimPrefix(s.URL, "http://"),
		"SIGNPOST_DATA_DIR=" + s.DataDir,
		"SIGNPOST_FETCH_PREVIEWS=false",
		"SIGNPOST_OUTBOUND_ALLOW=127.0.0.0/8",
	}
	if !slices.ContainsFunc(settings, func(pair string) bool { return strings.HasPrefix(pair, "SIGNPOST_DATABASE_URL=") }) {
		s.Settings = append(s.Settings, "SIGNPOST_DATABASE_URL="+storetest.DatabaseURL(t))
	}
	s.Settings = append(s.Settings, settings...)
	t.Cleanup(func() {
		if s.process != nil {
			s.Kill()
		}
		assert.NotContains(t, s.Log(), "DATA RACE")
		assert.NotContains(t, s.Log(), "a request failed")
		if t.Failed() {
			t.Logf("the server's output:\n%s", s.Log())
		}
	})
	return s
}

// Start is New with the server running.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	return New(t, settings...).Start()
}

// Replica prepares another server on the same PostgreSQL database and base URL.
func (s *Server) Replica() *Server {
	s.t.Helper()
	shared := slices.DeleteFunc(slices.Clone(s.Settings), func(pair string) bool {
		return strings.HasPrefix(pair, "SIGNPOST_ADDR=") || strings.HasPrefix(pair, "SIGNPOST_DATA_DIR=")
	})
	return New(s.t, append([]string{"SIGNPOST_BASE_URL=" + s.URL}, shared...)...)
}

// Command prepares the binary with the server's settings, and none from the test's own environment.
func (s *Server) Command(args ...string) *exec.Cmd {
	words := slices.Concat(s.Launcher, []string{os.Getenv(binaryVariable)}, args)
	command := exec.Command(words[0], words[1:]...)
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "SIGNPOST_") })
	// A binary with the race detector would otherwise sleep for a second at every exit.
	command.Env = slices.Concat(inherited, []string{"GORACE=atexit_sleep_ms=0"}, s.Settings)
	command.Dir = s.DataDir
	return command
}

// Run runs a command beside the server.
func (s *Server) Run(args ...string) (stdout, stderr string, err error) {
	var out, errOut strings.Builder
	command := s.Command(args...)
	command.Stdout, command.Stderr = &out, &errOut
	err = command.Run()
	return out.String(), errOut.String(), err
}

// MustRun is Run for a command that has to succeed. It returns the trimmed standard output.
func (s *Server) MustRun(args ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.Run(args...)
	require.NoError(s.t, err, stderr)
	return strings.TrimSpace(stdout)
}

// Start runs the server and waits until it is ready.
func (s *Server) Start() *Server {
	s.t.Helper()
	s.Launch()
	s.WaitReady()
	return s
}

// Launch runs the server without waiting for it.
func (s *Server) Launch() {
	s.t.Helper()
	process, exited := s.Command("serve"), make(chan error, 1)
	process.Stdout, process.Stderr = &s.output, &s.output
	require.NoError(s.t, process.Start())
	go func() { exited <- process.Wait() }()
	s.process, s.exited = process, exited
}

// WaitReady waits until /-/ready answers 200.
func (s *Server) WaitReady() {
	s.t.Helper()
	client := http.Client{Timeout: Timeout, Transport: &http.Transport{DisableKeepAlives: true}}
	Eventually(s.t, "the server is ready", func() bool {
		require.Empty(s.t, s.exited, "the server has exited")
		response, err := client.Get(s.URL + "/-/ready")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// Stop sends SIGTERM, and expects the exit code 0.
func (s *Server) Stop() {
	s.t.Helper()
	require.NoError(s.t, s.signal(syscall.SIGTERM))
}

// Kill is kill -9.
func (s *Server) Kill() {
	_ = s.signal(syscall.SIGKILL) // it reports the signal
}

func (s *Server) signal(signal syscall.Signal) error {
	_ = s.process.Process.Signal(signal) // if it has exited already, exited says how
	s.process = nil
	return <-s.exited
}

// PID returns the running process's id.
func (s *Server) PID() int {
	return s.process.Process.Pid
}

// Log returns all that the server has printed, over all its starts.
func (s *Server) Log() string {
	return s.output.String()
}

// Eventually waits until done reports true. It calls done on the test's goroutine, so done may fail the test.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Timeout); !done(); time.Sleep(25 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// givenAddresses keeps a test from taking the address of another's server while that is not running.
var givenAddresses sync.Map

// FreeAddress returns a loopback address that nothing listens on. It stays below the ports that the
// system hands out, so that no other connection takes it before the server has started, or during a restart.
func FreeAddress(t testing.TB) string {
	t.Helper()
	const lowest, count = 10_000, 22_000
	for {
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(lowest+rand.IntN(count)))
		if _, given := givenAddresses.LoadOrStore(address, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			require.NoError(t, listener.Close())
			return address
		}
	}
}

type lockedBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.String()
}
