package links

import (
	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/click"
	"signpost/domain/link"
)

type testerView struct {
	web.Frame
	Form *web.Form
	// Link is set where the address is a stored link's.
	Link     *link.Link
	Outcomes []click.Outcome
}

func (d screens) showTester(r *web.Request) error {
	r.Form = &web.Form{Values: r.Query(), Name: "tester"}
	v := &testerView{Form: r.Form}
	show := func(r *web.Request) error { return r.Render("tester", v) }
	if r.Form.Get("url") == "" {
		return show(r)
	}
	err := d.test(r, v)
	if fault.Is(err, fault.NotFound) {
		err = fault.Field("url", "is not one of this workspace's links")
	}
	if err != nil {
		return r.ShowFormError(err, show)
	}
	return show(r)
}

func (d screens) test(r *web.Request, v *testerView) error {
	var trial click.Trial
	err := web.Bindings{
		web.BindText("url", &trial.URL), web.BindText("country", &trial.Country), web.BindText("language", &trial.Language),
		web.BindText("userAgent", &trial.UserAgent), web.BindTime("at", &trial.At, r.Zone()),
	}.Read(r.Form.Values)
	if err != nil {
		return err
	}
	verdict, err := d.Tester.Test(r, r.Actor, trial)
	if v.Outcomes = verdict.Outcomes; err != nil || verdict.LinkID == 0 {
		return err
	}
	v.Link, err = web.IfFound(d.Links.Get(r, r.Actor, verdict.LinkID))
	return err
}
