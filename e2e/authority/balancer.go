package authority

import (
	"io"
	"net"
	"sync"
	"testing"
)

// Balancer passes connections to its targets in turn, and drops them while it has none. Pebble checks each
// challenge three times and needs every answer, so with up to three targets all of them must know it.
type Balancer struct {
	listener *net.TCPListener

	mutex   sync.Mutex
	targets []string
	turn    int
}

func newBalancer(t testing.TB) *Balancer {
	b := &Balancer{listener: listen(t)}
	go func() {
		for {
			conn, err := b.listener.Accept()
			if err != nil {
				return
			}
			go b.pass(conn)
		}
	}()
	return b
}

// Add takes another target's address.
func (b *Balancer) Add(target string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.targets = append(b.targets, target)
}

func (b *Balancer) port() int {
	return int(b.listener.Addr().(*net.TCPAddr).AddrPort().Port())
}

func (b *Balancer) next() (target string, ok bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.targets) == 0 {
		return "", false
	}
	b.turn++
	return b.targets[b.turn%len(b.targets)], true
}

func (b *Balancer) pass(client net.Conn) {
	defer client.Close()
	target, ok := b.next()
	if !ok {
		return
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
