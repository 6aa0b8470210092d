package web

// SignInView is a screen with the ways to sign in that this server has.
type SignInView struct {
	EmailView
	HasSSO, RequiresSSO bool
	// SSOProblem is why single sign-on has just failed, or would.
	SSOProblem string
}

// SignInView asks the provider nothing, so a page that uses it as it is never waits for one.
func (r *Request) SignInView() *SignInView {
	return &SignInView{
		EmailView: EmailView{Form: r.FormNamed("signin", nil)},
		HasSSO:    r.Dashboard.SSO != nil, RequiresSSO: r.Dashboard.Accounts.RequiresSSO(),
	}
}
