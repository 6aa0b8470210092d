package mail

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/textproto"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/infra/mail/mailtest"
)

const ann = "ann@e.example"

func open(t *testing.T, rawURL string) *SMTP {
	t.Helper()
	parsed, err := url.Parse(rawURL)
	require.NoError(t, err)
	sender, err := NewSMTP(parsed, "Signpost <signpost@localhost>", "go.example")
	require.NoError(t, err)
	return sender
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestMailArrivesAsWritten(t *testing.T) {
	server := mailtest.Start(t)
	sender := open(t, server.URL())
	first := mailtest.Message{To: ann, Subject: strings.Repeat("Grüße ", 30) + "✓", Text: "Öffne\n.\nhttps://l.example/?t=" + strings.Repeat("a=_", 500) + "\n"}
	second := mailtest.Message{To: ann, Subject: "Again", Text: "Hello\n"}
	for _, message := range []mailtest.Message{first, second} {
		require.NoError(t, sender.Send(t.Context(), message.To, message.Subject, message.Text))
	}

	assert.Equal(t, first, server.Wait(t, ann))
	assert.Equal(t, second, server.Wait(t, ann))
	assert.Len(t, server.Messages(), 2)
}

func TestALineBreakAddsNoHeader(t *testing.T) {
	server := mailtest.Start(t)
	sender := open(t, server.URL())
	require.Error(t, sender.Send(t.Context(), ann+"\r\nBcc: bob@e.example", "Hi", "x\n"))
	require.Error(t, sender.Send(t.Context(), ann+", bob@e.example", "Hi", "x\n"))
	require.NoError(t, sender.Send(t.Context(), ann, "Hi\r\nBcc: bob@e.example", "x\n"))

	assert.Equal(t, []mailtest.Message{{To: ann, Subject: "Hi Bcc: bob@e.example", Text: "x\n"}}, server.Messages())
}

func TestNewSMTPRefusesBadSettingsAndHidesThePassword(t *testing.T) {
	for rawURL, cause := range map[string]string{
		"https://ann:hunter2@mail.example":      "must look like",
		"smtp:ann:hunter2@mail.example":         "must look like",
		"smtp://ann:12/hunter2@mail.example":    "percent-encode",
		"smtp://ann:hunter2@mail.example:70000": "port",
		"smtp://ann:hunter2@mail.example":       "sender",
	} {
		parsed, err := url.Parse(rawURL)
		require.NoError(t, err)
		_, err = NewSMTP(parsed, "nobody", "go.example")
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestCancellingEndsTheWaitForASilentServer(t *testing.T) {
	listener := listen(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		if conn, err := listener.Accept(); err == nil {
			context.AfterFunc(t.Context(), func() { _ = conn.Close() })
		}
	}()
	assert.ErrorIs(t, open(t, "smtp://"+listener.Addr().String()).Check(ctx), context.Canceled)
}

func TestLogLeavesAURLStandingAlone(t *testing.T) {
	const link = "https://l.example/-/confirm?token=a.b-c_d&next=%2F"
	for _, text := range []string{"Open this:\n\n" + link + "\n\nThanks", link} {
		var plain, structured bytes.Buffer
		logger := slog.New(slog.NewMultiHandler(slog.NewTextHandler(&plain, nil), slog.NewJSONHandler(&structured, nil)))
		require.NoError(t, NewLog(logger).Send(t.Context(), ann, "Sign in", text))

		for _, logged := range []string{plain.String(), structured.String()} {
			assert.Contains(t, logged, link+" ")
			assert.Contains(t, logged, ann)
		}
	}
}

func TestTheRelayIsGreetedWithTheBaseHost(t *testing.T) {
	for host, want := range map[string]string{"go.example": "go.example", "127.0.0.1": "[127.0.0.1]", "::1": "[IPv6:::1]"} {
		listener := listen(t)
		sender, err := NewSMTP(&url.URL{Scheme: "smtp", Host: listener.Addr().String()}, ann, host)
		require.NoError(t, err)
		go func() { _ = sender.Check(t.Context()) }() // it fails, since the relay hangs up
		conn, err := listener.Accept()
		require.NoError(t, err)
		relay := textproto.NewConn(conn)
		require.NoError(t, relay.PrintfLine("220 relay.example"))
		greeting, err := relay.ReadLine()
		require.NoError(t, errors.Join(err, relay.Close()))
		assert.Equal(t, "EHLO "+want, greeting)
	}
}
