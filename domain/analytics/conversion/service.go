package conversion

import (
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/domains"
	"signpost/domain/link"
)

// Store keeps conversions.
type Store interface {
	// WriteConversions runs write in a transaction. Across all processes only one runs at a time.
	WriteConversions(ctx context.Context, workspace account.WorkspaceID, write func(Tx) error) error
	Conversions(ctx context.Context, workspace account.WorkspaceID, filter Filter) ([]Detail, error)
	EraseCustomer(ctx context.Context, workspace account.WorkspaceID, customerID string) error
	dimension.Links
}

// Clicks reads click ids.
type Clicks interface {
	ReadClickID(workspace account.WorkspaceID, id string) (_ link.ID, clickedAt time.Time, ok bool)
}

// Workspaces knows for how long each workspace's clicks can be credited.
type Workspaces interface {
	AttributionDays(workspace account.WorkspaceID) int
}

// Service holds the use cases of conversions.
type Service struct {
	store      Store
	clicks     Clicks
	workspaces Workspaces
	domains    *domains.Directory
}

// NewService returns the use cases of conversions.
func NewService(store Store, clicks Clicks, workspaces Workspaces, directory *domains.Directory) *Service {
	return &Service{store: store, clicks: clicks, workspaces: workspaces, domains: directory}
}
