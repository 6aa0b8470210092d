package link

import (
	"context"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// EndSplit sends everyone to one variant: its URL becomes the link's own, and the split goes. That is one edit, so it
// can be undone.
func (s *Service) EndSplit(ctx context.Context, actor account.Actor, id ID, variant string) (Link, error) {
	if err := actor.May(account.Write); err != nil {
		return Link{}, err
	}
	current, err := s.store.Link(ctx, actor.WorkspaceID, id)
	if err != nil {
		return Link{}, err
	}
	if len(current.Split) == 0 {
		return Link{}, fault.New(fault.Conflict, "this link has no split")
	}
	for i, chosen := range current.Split {
		if strings.EqualFold(current.VariantName(i), variant) {
			return s.Update(ctx, actor, id, Edit{IfUpdatedAt: current.UpdatedAt, Spec: func(spec *Spec) error {
				spec.URL, spec.Split = chosen.URL, nil
				return nil
			}})
		}
	}
	return Link{}, fault.Field("variant", "is not the letter of one of the split's variants")
}
