package webhook

import (
	"context"
	"time"
)

// Poster signs a message and sends it.
type Poster interface {
	Post(ctx context.Context, message Message) Reply
}

// Message is one request to an endpoint.
type Message struct {
	URL     string
	Headers map[string]string
	// Secrets each add a signature.
	Secrets []string
	ID      string
	Body    []byte
}

// Reply is what came of a message. Its texts are short, and fit to store.
type Reply struct {
	At       time.Time
	Duration time.Duration
	// Status is 0 if there was no answer, and Error then says why.
	Status     int
	Error      string
	Body       string
	RetryAfter time.Duration
}

func (r *Reply) ok() bool {
	return r.Status >= 200 && r.Status < 300
}

func (r *Reply) gone() bool {
	return r.Status == 410
}

func (r *Reply) tooLarge() bool {
	return r.Status == 413
}

// throttled reports whether the receiver is there, but wants fewer requests.
func (r *Reply) throttled() bool {
	return !r.ok() && (r.RetryAfter > 0 || r.Status == 429 || r.Status >= 502 && r.Status <= 504)
}

// rejected reports whether the receiver turned the request down in a way that its events may be to blame for.
func (r *Reply) rejected() bool {
	return r.Status != 0 && !r.ok() && !r.gone() && !r.throttled()
}
