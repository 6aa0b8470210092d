package web

// FormView is a screen that is nothing but a form.
type FormView struct {
	Frame
	Form *Form
}

// MailedView is the screen that says a mail is on its way.
type MailedView struct {
	Frame
	Email string
	// Confirming is set when the mail confirms a link. MembersOnly is set when a stranger gets none.
	Confirming, MembersOnly bool
}

// SignInView is a screen with the ways to sign in that this server has.
type SignInView struct {
	FormView
	HasSSO, RequiresSSO bool
	// SSOProblem is why single sign-on has just failed, or would.
	SSOProblem string
}

// SignInView does not contact the single sign-on provider, so it never blocks.
func (r *Request) SignInView() *SignInView {
	return &SignInView{
		FormView: FormView{Form: r.FormNamed("signin", nil)},
		HasSSO:   r.Dashboard.SSO != nil, RequiresSSO: r.Dashboard.Accounts.Policy.RequireSSO,
	}
}
