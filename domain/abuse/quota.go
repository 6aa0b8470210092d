package abuse

import (
	"net/netip"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/limit"
	"signpost/domain/domains"
)

// workspacesPerClient allows for a few busy teams behind one address, but stops anyone multiplying the quota with new workspaces.
const workspacesPerClient = 3

// Quota is a link.Quota that guards the base domain, whose reputation all workspaces share.
type Quota struct {
	domains     *domains.Directory
	byWorkspace *limit.Limiter[account.WorkspaceID]
	byClient    *limit.Limiter[netip.Prefix]
}

// NewQuota allows each workspace perDay new links, or any number for 0.
func NewQuota(directory *domains.Directory, perDay int) *Quota {
	const day = 24 * time.Hour
	return &Quota{
		domains:     directory,
		byWorkspace: limit.New[account.WorkspaceID]("new links in this workspace", perDay, day),
		byClient:    limit.New[netip.Prefix]("new links from this client", workspacesPerClient*perDay, day),
	}
}

// Spend implements link.Quota.
func (q *Quota) Spend(creator *account.Actor, on domains.ID) error {
	ownDomain := q.domains.ByID(on).WorkspaceID == creator.WorkspaceID
	if ownDomain || creator.Operator || creator.Unmetered {
		return nil
	}
	if err := q.byWorkspace.Take(creator.WorkspaceID); err != nil {
		return err
	}
	return q.byClient.Take(limit.Client(creator.Client))
}
