package health

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/link"
)

const (
	digestInterval = 24 * time.Hour
	// digestDelay lets links that break together get into the same mail.
	digestDelay   = 15 * time.Second
	linksInDigest = 50
)

// Owners finds whom to tell about a workspace's links.
type Owners interface {
	OwnerEmails(ctx context.Context, workspace account.WorkspaceID) ([]string, error)
}

// MailDigests tells each workspace's owners of the links that have broken, in at most one mail a day.
func (s *Service) MailDigests(ctx context.Context) error {
	now := clock.Now()
	due, err := s.Store.DigestsDue(ctx, now.Add(-digestDelay), now.Add(-digestInterval))
	for _, workspace := range due {
		err = errors.Join(err, s.mailDigest(ctx, workspace, now))
	}
	return err
}

// mailDigest leaves the digest for the next try if nobody got it.
func (s *Service) mailDigest(ctx context.Context, workspace account.WorkspaceID, now time.Time) error {
	ids, err := s.Store.ClaimDigest(ctx, workspace, now)
	if err != nil || len(ids) == 0 {
		return err
	}
	delivered, err := s.sendDigest(ctx, workspace, ids)
	if err != nil && !delivered {
		return errors.Join(err, s.Store.ReleaseDigest(context.WithoutCancel(ctx), workspace, now))
	}
	return err
}

// sendDigest reports whether any owner got the mail.
func (s *Service) sendDigest(ctx context.Context, workspace account.WorkspaceID, ids []link.ID) (delivered bool, err error) {
	text, textErr := s.digestText(ctx, workspace, ids)
	owners, ownersErr := s.Owners.OwnerEmails(ctx, workspace)
	if err := errors.Join(textErr, ownersErr); err != nil {
		return false, err
	}
	subject := english.Plural(len(ids), "short link is", "short links are") + " broken"
	for _, owner := range owners {
		sendErr := s.Mailer.Send(ctx, owner, subject, text)
		delivered, err = delivered || sendErr == nil, errors.Join(err, sendErr)
	}
	return delivered, err
}

func (s *Service) digestText(ctx context.Context, workspace account.WorkspaceID, ids []link.ID) (string, error) {
	broken, _, err := s.Store.FindLinks(ctx, &link.Query{
		WorkspaceID: workspace, IDs: ids, Archived: link.Both, Order: link.MostClicks, Limit: linksInDigest,
	})
	var text strings.Builder
	text.WriteString("Visitors of these links no longer reach a page:\n\n")
	for _, l := range broken {
		fmt.Fprintf(&text, "%s\n  %.200s %s\n\n", s.Domains.ByID(l.DomainID).ShortURL(l.Key), l.Health.URL, l.Health.Reason)
	}
	if rest := len(ids) - len(broken); rest > 0 {
		fmt.Fprintf(&text, "There are %d more.\n\n", rest)
	}
	fmt.Fprintf(&text, "Give a link a new destination, and its short URL works again. All broken links are listed here:\n\n"+
		"%s/-/links?show=broken&%s=%s\n", s.Domains.Base().Origin, account.WorkspaceParameter, workspace)
	return text.String(), err
}
