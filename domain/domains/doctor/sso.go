package doctor

import "context"

// SSO is how to check single sign-on.
type SSO struct {
	Provider, Rules Check
	RedirectURL     string
}

func (s *Service) singleSignOn(ctx context.Context) []Finding {
	const subject = "Single sign-on"
	if s.SSO == nil {
		return nil
	}
	findings := []Finding{{
		Subject: subject, Level: OK,
		Message: "The provider answers, and does not refuse the client. It must allow the redirect URI " + s.SSO.RedirectURL + ".",
	}}
	if err := s.SSO.Provider.run(ctx); err != nil {
		findings[0] = Finding{
			Subject: subject, Level: Problem, Message: err.Error(),
			Remedy: "Compare SIGNPOST_OIDC_ISSUER, to the last slash, and the client's id and secret with the provider's. " +
				"Until then, signpost signin prints a link that signs a member in.",
		}
	}
	if err := s.SSO.Rules.run(ctx); err != nil {
		findings = append(findings, Finding{
			Subject: subject, Level: Problem, Message: err.Error(),
			Remedy: "In SIGNPOST_OIDC_JOIN, a rule with no @ needs the server to have an operator, and @ takes a workspace's id.",
		})
	}
	return findings
}
