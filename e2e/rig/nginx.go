package rig

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// TriedHeader lists the servers that nginx asked for an answer, with commas between them.
const TriedHeader = "X-Tried"

// nginxFrame runs one process, which keeps all its files in its prefix.
const nginxFrame = `
daemon off; master_process off; pid nginx.pid;
events {}
http {
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	access_log off;
	add_header ` + TriedHeader + ` $upstream_addr always;
	%s
}`

// Nginx is a real nginx in front of servers, set up by the recipe in docs/https.md.
type Nginx struct {
	url string
	tls *tls.Config
}

// StartNginx returns once a request through nginx has been answered.
func StartNginx(t testing.TB, servers ...*Server) *Nginx {
	t.Helper()
	program, folder, addr := Program(t, "nginx"), t.TempDir(), FreeAddress(t)
	n := &Nginx{url: "https://" + addr, tls: writeCertificate(t, folder)}

	page, err := os.ReadFile(filepath.Join(RepoRoot(), "docs", "https.md"))
	require.NoError(t, err)
	_, recipe, _ := strings.Cut(string(page), "```nginx\n")
	recipe, _, _ = strings.Cut(recipe, "```")
	var upstreams strings.Builder
	for _, server := range servers {
		fmt.Fprintf(&upstreams, "server %s;", strings.TrimPrefix(server.URL, "http://"))
	}
	for written, here := range map[string]string{
		"server 127.0.0.1:8080;": upstreams.String(), "listen 443": "listen " + addr, "/etc/ssl/signpost": folder,
	} {
		require.Contains(t, recipe, written)
		recipe = strings.ReplaceAll(recipe, written, here)
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "nginx.conf"), fmt.Appendf(nil, nginxFrame, recipe), 0o600))

	var output lockedBuffer
	process, exited := exec.Command(program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"), make(chan error, 1)
	process.Stderr = &output
	require.NoError(t, process.Start())
	go func() { exited <- process.Wait() }()
	t.Cleanup(func() {
		_ = process.Process.Signal(syscall.SIGKILL) // it may have exited already
		<-exited
		if t.Failed() {
			t.Logf("nginx's output:\n%s", output.String())
		}
	})
	probe := n.Through(servers[0].Visitor(Curl))
	Eventually(t, "nginx answers", func() bool {
		require.Empty(t, exited, "nginx has exited")
		response, err := probe.Try(http.MethodGet, "/-/health", nil)
		return err == nil && response.Status == http.StatusOK
	})
	return n
}

// Through returns a client like c whose requests go through nginx.
func (n *Nginx) Through(c *Client) *Client {
	transport := &http.Transport{TLSClientConfig: n.tls, MaxIdleConnsPerHost: 64}
	c.t.Cleanup(transport.CloseIdleConnections)
	copied, client := *c, *c.http
	copied.server, copied.http, client.Transport = n.url, &client, transport
	return &copied
}

// writeCertificate borrows httptest's certificate for 127.0.0.1, and returns a client's settings that trust it.
func writeCertificate(t testing.TB, folder string) *tls.Config {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	for name, block := range map[string]*pem.Block{
		"fullchain.pem": {Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}, "key.pem": {Type: "PRIVATE KEY", Bytes: key},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), pem.EncodeToMemory(block), 0o600))
	}
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	return &tls.Config{RootCAs: roots}
}
