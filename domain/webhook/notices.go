package webhook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"signpost/domain/account"
	"signpost/domain/clock"
	"signpost/domain/limit"
	"signpost/domain/weburl"
)

const mailTimeout = 20 * time.Second

// The mail names the host alone, since the rest of a URL may be a credential.
const disabledMail = `Signpost at %s has stopped sending to webhook endpoint %s, on %s.
It %s.

The events that were waiting are kept for up to %.0f days, but no new ones are
collected. Once the receiver works, resume the endpoint, and replay the time
since %s to get what it has missed.
`

// Owners finds whom to tell about a workspace's endpoints.
type Owners interface {
	OwnerEmails(ctx context.Context, workspace account.WorkspaceID) ([]string, error)
}

// Notices mails a workspace's owners.
type Notices struct {
	owners  Owners
	mailer  account.Mailer
	baseURL string
	// sent spares an inbox when a receiver behind a thousand URLs is shut down.
	sent *limit.Limiter[account.WorkspaceID]
}

// NewNotices returns notices from the server at baseURL.
func NewNotices(owners Owners, mailer account.Mailer, baseURL string) *Notices {
	return &Notices{owners: owners, mailer: mailer, baseURL: baseURL, sent: limit.New[account.WorkspaceID]("mails about endpoints", 10, time.Hour)}
}

func (n *Notices) disabled(ctx context.Context, endpoint Endpoint, reason string) error {
	if err := n.sent.Take(endpoint.WorkspaceID); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, mailTimeout)
	defer cancel()
	text := fmt.Sprintf(disabledMail, n.baseURL, endpoint.ID, weburl.Host(endpoint.URL), reason,
		QueuedFor.Hours()/24, clock.Now().Add(-time.Minute).Format(time.RFC3339))
	owners, err := n.owners.OwnerEmails(ctx, endpoint.WorkspaceID)
	for _, owner := range owners {
		err = errors.Join(err, n.mailer.Send(ctx, owner, "A webhook endpoint was disabled", text))
	}
	return err
}
