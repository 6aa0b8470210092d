package dashboard

import (
	"signpost/domain/base/fault"
	"signpost/domain/click"
	"signpost/domain/link"
)

type testerView struct {
	frame
	Form *form
	// Link is set where the address is a stored link's.
	Link     *link.Link
	Outcomes []click.Outcome
}

func (d *Dashboard) showTester(r *request) error {
	r.form = &form{Values: r.query(), name: "tester"}
	v := &testerView{Form: r.form}
	show := func(r *request) error { return r.render("tester", v) }
	if r.form.Get("url") == "" {
		return show(r)
	}
	err := d.test(r, v)
	if fault.Is(err, fault.NotFound) {
		err = &fault.Error{Kind: fault.Invalid, Field: "url", Message: "is not one of this workspace's links"}
	}
	if err != nil {
		return r.refuse(err, show)
	}
	return show(r)
}

func (d *Dashboard) test(r *request, v *testerView) error {
	var trial click.Trial
	err := bindings{
		bindText("url", &trial.URL), bindText("country", &trial.Country), bindText("language", &trial.Language),
		bindText("userAgent", &trial.UserAgent), bindTime("at", &trial.At, r.zone()),
	}.read(r.form.Values)
	if err != nil {
		return err
	}
	verdict, err := d.Tester.Test(r, r.actor, trial)
	if v.Outcomes = verdict.Outcomes; err != nil || verdict.LinkID == 0 {
		return err
	}
	v.Link, err = ifFound(d.Links.Get(r, r.actor, verdict.LinkID))
	return err
}
