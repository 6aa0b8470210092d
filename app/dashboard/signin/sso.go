package signin

import (
	"signpost/app/dashboard/web"
	"signpost/domain/account/sso"
	"signpost/domain/base/fault"
)

var errNoSSO = fault.New(fault.NotFound, "this server has no single sign-on")

func (d screens) startSSO(r *web.Request) error {
	if d.SSO == nil {
		return errNoSSO
	}
	address, secret, err := d.SSO.Start(r)
	if err != nil {
		return d.showSSOFailure(r, err)
	}
	r.SetCookie(web.SSOCookie, secret, sso.AttemptLifetime)
	return r.HTTP.Redirect(address)
}

func (d screens) finishSSO(r *web.Request) error {
	if d.SSO == nil {
		return errNoSSO
	}
	asked := r.Query()
	callback := sso.Callback{State: asked.Get("state"), Code: asked.Get("code"), Error: asked.Get("error")}
	signedIn, err := d.SSO.Finish(r, r.Cookie(web.SSOCookie), callback, r.Client())
	if err != nil {
		return d.showSSOFailure(r, err)
	}
	r.ClearCookie(web.SSOCookie)
	r.StartSession(signedIn)
	return r.Redirect(r.ReturnPath(), "")
}

func (d screens) showSSOFailure(r *web.Request, err error) error {
	problem := d.Server.Explain(r.HTTP, err)
	r.HTTP.Status(problem.Status)
	v := r.SignInView()
	v.SSOProblem = problem.Fault.Message
	return r.Render("signin", v)
}
