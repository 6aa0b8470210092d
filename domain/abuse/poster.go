package abuse

import (
	"context"
	"time"

	"signpost/domain/webhook"
)

// ScreenedPoster fails the requests to a host that was blocked after its webhook was added. Their events wait as in any outage.
type ScreenedPoster struct {
	Poster    webhook.Poster
	Blocklist *Blocklist
}

// Post implements webhook.Poster.
func (p ScreenedPoster) Post(ctx context.Context, message webhook.Message) webhook.Reply {
	if p.Blocklist.Blocks(message.URL) {
		return webhook.Reply{At: time.Now(), Error: "the operator has blocked this host"}
	}
	return p.Poster.Post(ctx, message)
}
