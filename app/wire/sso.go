package wire

import (
	"signpost/domain/account/sso"
	"signpost/domain/domains/doctor"
	"signpost/infra/oidc"
)

// newSSO returns nils for a server with no single sign-on.
func (p *Product) newSSO() (*sso.Service, *doctor.SSO) {
	settings := p.Config.OIDC
	if settings.Issuer == "" {
		return nil, nil
	}
	options := oidc.Options{
		Issuer: settings.Issuer, ClientID: settings.ClientID, ClientSecret: settings.ClientSecret,
		RedirectURL: p.Config.BaseURL.String() + sso.CallbackPath, Scopes: settings.Scopes,
	}
	if sso.NeedGroups(settings.Join) {
		options.GroupsClaim = settings.GroupsClaim
	}
	provider := oidc.New(options, p.Log)
	service := sso.NewService(sso.Parts{Store: p.Stores.Accounts, Provider: provider, Rules: settings.Join, Accounts: p.Accounts, Teams: p.Teams})
	return service, &doctor.SSO{Provider: provider.Check, Rules: service.CheckRules, RedirectURL: options.RedirectURL}
}
