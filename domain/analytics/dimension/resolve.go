package dimension

import (
	"context"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/plaintext"
	"signpost/domain/domains"
	"signpost/domain/link"
)

// Links knows whose a link is.
type Links interface {
	// OwnsLink returns a NotFound fault unless the link is, or was, the workspace's.
	OwnsLink(ctx context.Context, workspace account.WorkspaceID, id link.ID) error
}

// Resolve returns the filters as a store takes them, with ids in place of hosts. It refuses a link or
// a domain that is not the workspace's.
func (all Filters) Resolve(ctx context.Context, workspace account.WorkspaceID, links Links, directory *domains.Directory) (Filters, error) {
	resolved := slices.Clone(all)
	for i, filter := range all {
		resolved[i].Values = slices.Clone(filter.Values)
		for j, value := range filter.Values {
			var err error
			switch filter.Dimension {
			case Link:
				err = links.OwnsLink(ctx, workspace, ident.Parse[link.ID](value))
			case Domain:
				var domain *domains.Domain
				if domain, err = directory.For(workspace, value); err == nil {
					resolved[i].Values[j] = domain.ID.String()
				}
			}
			if filter.Excludes && (fault.Is(err, fault.NotFound) || fault.Is(err, fault.Invalid)) {
				return nil, fault.Field(Exclude, "holds %q, which is no %s of this workspace", plaintext.Excerpt(value), filter.Dimension)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return resolved, nil
}
