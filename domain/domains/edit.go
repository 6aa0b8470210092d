package domains

import (
	"cmp"
	"context"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// Edit changes a domain. Fields that are nil change nothing.
type Edit struct {
	// Default is false to go back to the base domain.
	Default *bool
	// Settings works on the settings as they are at that moment.
	Settings func(*Settings) error
}

// Update edits a domain. Any workspace can make the base domain its default, but only the operator's has its settings.
func (s *Service) Update(ctx context.Context, actor account.Actor, id ID, edit Edit) (Domain, error) {
	if err := actor.May(account.Manage); err != nil {
		return Domain{}, err
	}
	err := s.write(ctx, actor, func(tx Tx, all []Domain) error {
		domain, err := pick(all, id)
		if err != nil {
			return err
		}
		if edit.Default != nil && *edit.Default != domain.Default {
			if err := switchDefault(tx, actor, all, &domain); err != nil {
				return err
			}
		}
		if edit.Settings != nil {
			if err := edit.Settings(&domain.Settings); err != nil {
				return err
			}
		}
		if domain.WorkspaceID == actor.WorkspaceID {
			return s.save(tx, all, &domain, edit)
		}
		if !domain.unset() {
			return errBase
		}
		return nil
	})
	if err != nil {
		return Domain{}, err
	}
	edited, err := s.get(ctx, actor, id)
	s.audit.Record(ctx, actor, account.DomainEdited, "%s", edited.Host)
	return edited, err
}

func (s *Service) save(tx Tx, all []Domain, domain *Domain, edit Edit) error {
	if err := s.checkSettings(domain); err != nil {
		return err
	}
	if main := mainOf(all, domain.Host); main != nil && edit.Settings != nil && domain.SecondHost == "" && !domain.unset() {
		return fault.New(fault.Invalid, "this is the second host of %s, and follows that domain's settings", main.Host)
	}
	if err := checkSecondHost(tx, all, domain); err != nil {
		return err
	}
	return tx.SaveDomain(domain)
}

func (s *Settings) unset() bool {
	return s.RootURL == "" && s.NotFoundURL == "" && s.SecondHost == "" && len(s.LongLinkPatterns) == 0 && s.Brand == Brand{}
}

func switchDefault(tx Tx, actor account.Actor, all []Domain, domain *Domain) error {
	switch domain.Default = !domain.Default; {
	case !domain.Default && domain.Base:
		return fault.Field("default", "moves when another domain is made the default")
	case !domain.Verified:
		return fault.Field("default", "needs a domain that is verified")
	case mainOf(all, domain.Host) != nil:
		return fault.Field("default", "cannot be a second host")
	}
	return tx.ClearDefault(actor.WorkspaceID)
}

// checkSecondHost makes sure that the host is the workspace's to give, and that no link is lost by giving it.
func checkSecondHost(tx Tx, all []Domain, domain *Domain) error {
	if domain.SecondHost == "" {
		return nil
	}
	at := slices.IndexFunc(all, func(d Domain) bool { return d.Host == domain.SecondHost && d.Verified && !d.Base })
	if at < 0 || all[at].ID == domain.ID {
		return fault.Field("secondHost", "must be another verified domain of this workspace")
	}
	second := all[at]
	switch main := mainOf(all, second.Host); {
	case !domain.Verified || mainOf(all, domain.Host) != nil:
		return fault.Field("secondHost", "can be set only on a verified domain that is no second host itself")
	case main != nil && main.ID != domain.ID:
		return fault.Field("secondHost", "is already the second host of %s", main.Host)
	case second.Default && !domain.Default || second.SecondHost != "":
		return fault.Field("secondHost", "is the default domain, or has a second host of its own")
	case main == nil && !second.unset():
		return fault.Field("secondHost", "has settings of its own, which would stop working; clear them first")
	}
	apps, err := tx.Apps(domain.WorkspaceID)
	if err != nil {
		return err
	}
	for _, app := range apps {
		if slices.Contains(app.DomainIDs, second.ID) && !slices.Contains(app.DomainIDs, domain.ID) {
			return fault.Field("secondHost", "has the app %s, which would vanish from its association files; "+
				"tie that app to %s, or take it off %s", app.Name, domain.Host, second.Host)
		}
	}
	hasLinks, err := tx.HasLinks(second.ID)
	if hasLinks {
		return fault.Field("secondHost", "has links of its own, which would stop working")
	}
	return err
}

func (s *Service) checkSettings(domain *Domain) error {
	if err := domain.clean(domain.ID); err != nil {
		return err
	}
	return cmp.Or(
		fault.At("rootUrl", s.screen.Check(domain.RootURL)),
		fault.At("notFoundUrl", s.screen.Check(domain.NotFoundURL)),
	)
}
