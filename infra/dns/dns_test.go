package dns_test

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"signpost/infra/dns"
)

func answer(query dnsmessage.Message) dnsmessage.Message {
	reply := dnsmessage.Message{Header: dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true}, Questions: query.Questions}
	switch name := query.Questions[0].Name; name.String() {
	case "_signpost.go.shop.example.":
		for _, parts := range [][]string{{"v=spf1"}, {"signpost-verify=", "ABC"}} {
			reply.Answers = append(reply.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: name, Class: dnsmessage.ClassINET}, Body: &dnsmessage.TXTResource{TXT: parts},
			})
		}
	case "_signpost.broken.example.":
		reply.RCode = dnsmessage.RCodeServerFailure
	default:
		reply.RCode = dnsmessage.RCodeNameError
	}
	return reply
}

// loopbackResolver asks a name server of the test's own, whichever the machine would.
func loopbackResolver(t *testing.T) dns.Resolver {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			size, client, err := server.ReadFrom(packet)
			var query dnsmessage.Message
			if err != nil || query.Unpack(packet[:size]) != nil {
				return
			}
			reply := answer(query)
			packed, _ := reply.Pack() // if this or the write fails, the look-up times out
			_, _ = server.WriteTo(packed, client)
		}
	}()
	return dns.Resolver{Resolver: &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", server.LocalAddr().String())
	}}}
}

func TestAMissingNameIsNoFailure(t *testing.T) {
	resolver := loopbackResolver(t)

	records, err := resolver.TXT(t.Context(), "_signpost.go.shop.example")
	require.NoError(t, err)
	assert.Equal(t, []string{"v=spf1", "signpost-verify=ABC"}, records)

	records, err = resolver.TXT(t.Context(), "_signpost.missing.example")
	require.NoError(t, err)
	assert.Empty(t, records)

	_, err = resolver.TXT(t.Context(), "_signpost.broken.example")
	assert.Error(t, err)
}
