package domains

import (
	"context"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// ListApps returns the workspace's apps, oldest first.
func (s *Service) ListApps(ctx context.Context, actor account.Actor) ([]App, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	apps, err := s.store.Apps(ctx, actor.WorkspaceID)
	return s.presentApps(apps), err
}

// GetApp returns one of the workspace's apps.
func (s *Service) GetApp(ctx context.Context, actor account.Actor, id AppID) (App, error) {
	apps, err := s.ListApps(ctx, actor)
	if err != nil {
		return App{}, err
	}
	return pickApp(apps, id)
}

// AddApp registers an app. From then on its domains serve the association files for it.
func (s *Service) AddApp(ctx context.Context, actor account.Actor, spec AppSpec) (App, error) {
	return s.saveApp(ctx, actor, account.AppAdded, func(apps []App) (App, error) {
		if len(apps) >= MaxApps {
			return App{}, fault.New(fault.Invalid, "a workspace can have at most %d apps", MaxApps)
		}
		return App{WorkspaceID: actor.WorkspaceID, AppSpec: spec}, nil
	})
}

// UpdateApp lets change work on the app as it is at that moment.
func (s *Service) UpdateApp(ctx context.Context, actor account.Actor, id AppID, change func(*AppSpec) error) (App, error) {
	return s.saveApp(ctx, actor, account.AppEdited, func(apps []App) (App, error) {
		app, err := pickApp(apps, id)
		if err != nil {
			return App{}, err
		}
		err = change(&app.AppSpec)
		return app, err
	})
}

// RemoveApp takes an app out of the association files. Its links stay.
func (s *Service) RemoveApp(ctx context.Context, actor account.Actor, id AppID) error {
	if err := actor.May(account.Manage); err != nil {
		return err
	}
	var removed App
	err := s.store.WriteDomains(ctx, func(tx Tx) error {
		apps, err := tx.Apps(actor.WorkspaceID)
		if err != nil {
			return err
		}
		if removed, err = pickApp(apps, id); err != nil {
			return err
		}
		return tx.DeleteApp(actor.WorkspaceID, id)
	})
	if err == nil {
		s.audit.Record(ctx, actor, account.AppRemoved, "%s", removed.Name)
	}
	return err
}

// saveApp checks and stores the app that draft returns, given the workspace's current apps.
func (s *Service) saveApp(
	ctx context.Context, actor account.Actor, action account.Action, draft func([]App) (App, error),
) (app App, err error) {
	if err := actor.May(account.Manage); err != nil {
		return App{}, err
	}
	err = s.write(ctx, actor, func(tx Tx, all []Domain) error {
		apps, err := tx.Apps(actor.WorkspaceID)
		if err != nil {
			return err
		}
		if app, err = draft(s.presentApps(apps)); err != nil {
			return err
		}
		if err := app.clean(); err != nil {
			return err
		}
		if err := app.resolveDomains(all); err != nil {
			return err
		}
		return tx.SaveApp(&app)
	})
	if err == nil {
		s.audit.Record(ctx, actor, action, "%s", app.Name)
	}
	return app, err
}

// resolveDomains finds the domains that the app names, which must be its workspace's own.
func (a *App) resolveDomains(all []Domain) error {
	if strings.TrimSpace(strings.Join(a.Domains, "")) == "" {
		a.Domains = []string{all[slices.IndexFunc(all, func(d Domain) bool { return d.Default })].Host}
	}
	a.DomainIDs = nil
	return cleanList("domains", &a.Domains, MaxDomains+1, func(field string, host *string) error {
		if cleaned, err := cleanHost(*host); err == nil {
			*host = cleaned
		}
		at := slices.IndexFunc(all, func(d Domain) bool { return d.Verified && d.Host == hostName(*host) })
		switch {
		case at < 0:
			return fault.Field(field, "is not a verified domain of this workspace")
		case all[at].WorkspaceID != a.WorkspaceID:
			return &fault.Error{Kind: fault.Forbidden, Field: "domains", Message: "must be the workspace's own, since " + errBase.Message}
		case mainOf(all, all[at].Host) != nil:
			return fault.Field(field, "is a second host, which serves the apps of its main domain")
		}
		if *host = all[at].Host; !slices.Contains(a.DomainIDs, all[at].ID) {
			a.DomainIDs = append(a.DomainIDs, all[at].ID)
		}
		return nil
	})
}

func (s *Service) presentApps(apps []App) []App {
	for i := range apps {
		for _, id := range apps[i].DomainIDs {
			apps[i].Domains = append(apps[i].Domains, s.directory.ByID(id).Host)
		}
	}
	return apps
}

func pickApp(apps []App, id AppID) (App, error) {
	at := slices.IndexFunc(apps, func(app App) bool { return app.ID == id })
	if at < 0 {
		return App{}, fault.Missing("app")
	}
	return apps[at], nil
}
