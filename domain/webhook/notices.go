package webhook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"signpost/domain/account"
	"signpost/domain/base/limit"
	"signpost/domain/base/weburl"
)

const mailTimeout = 20 * time.Second

// The mails name the host alone, since the rest of a URL may be a credential.
const (
	disabledMail = `Signpost has stopped sending to webhook endpoint %s, on %s.
It %s.

No new events are collected for it. Once the receiver works, choose
"Resume and replay" to send it all that it has missed:

%s
`
	expiringMail = `Webhook endpoint %s, on %s, is %s, and %s waiting for it.
From %s on, the oldest will be dropped from its queue.

Resume it or mend the receiver before then. Afterwards its page shows the gap,
and can replay the events that are still stored:

%s
`
)

// PagePath is the dashboard's list of endpoints. An endpoint's own page is below it.
const PagePath = "/-/settings/webhooks"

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

func (n *Notices) disabled(ctx context.Context, e Endpoint, reason string) error {
	text := fmt.Sprintf(disabledMail, e.ID, weburl.Host(e.URL), reason, n.page(e))
	return n.send(ctx, e.WorkspaceID, "A webhook endpoint was disabled", text)
}

func (n *Notices) expiring(ctx context.Context, e Endpoint) error {
	state := string(e.State)
	if e.State == Active {
		state = "not keeping up"
	}
	text := fmt.Sprintf(expiringMail, e.ID, weburl.Host(e.URL), state, english.Plural(int(e.Backlog), "event is", "events are"),
		e.BacklogExpiresAt.Format("2 Jan 2006, 15:04 MST"), n.page(e))
	return n.send(ctx, e.WorkspaceID, "Webhook events are about to be dropped", text)
}

func (n *Notices) page(e Endpoint) string {
	return fmt.Sprintf("%s%s/%s?%s=%s", n.baseURL, PagePath, e.ID, account.WorkspaceParameter, e.WorkspaceID)
}

func (n *Notices) send(ctx context.Context, workspace account.WorkspaceID, subject, text string) error {
	if err := n.sent.Take(workspace); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, mailTimeout)
	defer cancel()
	owners, err := n.owners.OwnerEmails(ctx, workspace)
	for _, owner := range owners {
		err = errors.Join(err, n.mailer.Send(ctx, owner, subject, text))
	}
	return err
}
