package outbound

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"signpost/domain/base/plaintext"
	"signpost/domain/webhook"
)

const (
	// PostTimeout is how long a receiver has to answer a webhook.
	PostTimeout = 15 * time.Second
	// The status decides, so the body is read only for the log and to keep the connection.
	replyBodyTimeout = 500 * time.Millisecond
	replyBytesRead   = 16 << 10
	replyBytesKept   = 512
)

// Poster sends webhooks by Standard Webhooks. It implements webhook.Poster.
type Poster struct {
	client http.Client
}

// NewPoster returns a poster that follows no redirect, and gives a receiver timeout to answer.
func NewPoster(guard *Guard, timeout time.Duration) *Poster {
	transport := guard.Transport()
	transport.DisableCompression = true
	return &Poster{client: http.Client{
		Transport: transport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Post implements webhook.Poster.
func (p *Poster) Post(ctx context.Context, message webhook.Message) webhook.Reply {
	reply := webhook.Reply{At: time.Now()}
	if err := p.post(ctx, message, &reply); err != nil {
		reply.Error = excerpt(p.describe(err))
	}
	reply.Duration = time.Since(reply.At)
	return reply
}

func (p *Poster) post(ctx context.Context, message webhook.Message, reply *webhook.Reply) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	request, err := signedRequest(ctx, message, reply.At)
	if err != nil {
		return err
	}
	response, err := p.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply.Status, reply.RetryAfter = response.StatusCode, retryAfter(response.Header.Get("Retry-After"))
	// After a 101 the body is the bare connection, which no timeout would end.
	if response.ContentLength != 0 && response.StatusCode != http.StatusSwitchingProtocols {
		defer time.AfterFunc(replyBodyTimeout, cancel).Stop()
		body, _ := io.ReadAll(io.LimitReader(response.Body, replyBytesRead)) // what has come by then will do
		reply.Body = excerpt(string(body))
	}
	return nil
}

func signedRequest(ctx context.Context, message webhook.Message, at time.Time) (*http.Request, error) {
	signatures := make([]string, len(message.Secrets))
	for i, secret := range message.Secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = signer.Sign(message.ID, at, message.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, message.URL, bytes.NewReader(message.Body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Content-Type":      {"application/json"},
		"User-Agent":        {"Signpost-Webhooks"},
		"Webhook-Id":        {message.ID},
		"Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)},
		"Webhook-Signature": {strings.Join(signatures, " ")},
		// An empty entry is not sent. It lets net/http try again when a kept connection turns out to be closed.
		"Idempotency-Key": nil,
	}
	for name, value := range message.Headers {
		request.Header.Set(name, value)
	}
	return request, nil
}

// describe leaves out the URL, which may hold a credential.
func (p *Poster) describe(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("no answer in time (at most %s)", p.client.Timeout)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return err.Error()
}

func excerpt(text string) string {
	return strings.Clone(plaintext.Storable(text[:min(len(text), replyBytesKept)]))
}

func retryAfter(header string) time.Duration {
	if header == "" {
		return 0
	}
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
