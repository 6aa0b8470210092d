package rig

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// pgBouncerSettings hand out sessions in turn, so that nothing can rely on getting the same one twice.
const pgBouncerSettings = `[databases]
pooled = host=%s port=%s dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
default_pool_size = 8
`

// StartPgBouncer puts a real PgBouncer, in transaction mode, in front of a database, and returns its URL.
func StartPgBouncer(t testing.TB, databaseURL string) string {
	t.Helper()
	database, err := url.Parse(databaseURL)
	require.NoError(t, err)
	password, _ := database.User.Password()
	addr, file := FreeAddress(t), filepath.Join(t.TempDir(), "pgbouncer.ini")
	settings := fmt.Appendf(nil, pgBouncerSettings, database.Hostname(), database.Port(), strings.TrimPrefix(database.Path, "/"),
		database.User.Username(), password, strings.TrimPrefix(addr, "127.0.0.1:"))
	require.NoError(t, os.WriteFile(file, settings, 0o600))

	process := exec.Command(Program(t, "pgbouncer"), file)
	if os.Geteuid() == 0 {
		process.Args = append(process.Args, "--user", "nobody") // it refuses to run as root
	}
	require.NoError(t, process.Start())
	t.Cleanup(func() {
		require.NoError(t, process.Process.Kill())
		_ = process.Wait() // it reports the signal
	})
	Eventually(t, "PgBouncer listens", func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
	return "postgres://signpost@" + addr + "/pooled?sslmode=disable"
}
