package cli

import (
	"context"
	"time"

	"signpost/app/dashboard"
	"signpost/domain/account"
	"signpost/domain/team"
	"signpost/infra/jwt"
)

const (
	purgePoll  = time.Second
	purgeRetry = time.Minute
)

type teamParts struct {
	teams *team.Service
}

func (s *serving) wireTeams() error {
	s.teams = team.NewService(s.store, s.accounts, jwt.NewSigner(s.store.Instance().TokenSecret), s.mailer,
		account.Policy{BaseURL: s.config.BaseURL.String(), OpenSignup: s.config.OpenSignup})
	s.api.MountAccount()
	s.api.MountTeams(s.teams)
	s.tasks.every(time.Hour, "sweeping invitations", s.store.SweepInvitations)
	s.tasks.add(s.purgeWorkspaces)
	return nil
}

func (s *serving) wireSettings(d *dashboard.Dashboard) {
	d.MountSettings(dashboard.SettingsParts{
		Teams: s.teams, Domains: s.domains, Doctor: s.doctor, Webhooks: s.webhooks, Transfers: s.transfers, Visits: s.visits,
		Uploads: s.uploads, OpenAPI: s.api.OpenAPI(),
	})
}

// purgeWorkspaces is no step for tasks.every, whose time limit a large workspace would outlast.
func (s *serving) purgeWorkspaces(ctx context.Context) {
	for pause := purgePoll; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		pause = purgePoll
		if err := s.store.PurgeWorkspaces(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("emptying a deleted workspace failed", "error", err)
			pause = purgeRetry
		}
	}
}
