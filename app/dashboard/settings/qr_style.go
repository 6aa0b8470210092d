package settings

import (
	"html/template"

	"signpost/app/dashboard/web"
	"signpost/domain/base/ident"
	"signpost/domain/link/qr"
	"signpost/domain/upload"
)

const codeStylePath = settingsPath + "/qr"

type codeStyleView struct {
	web.Frame
	Style  web.CodeStyle
	Sample template.URL
}

func (s screens) showCodeStyle(r *web.Request) (err error) {
	v := &codeStyleView{}
	if v.Style, err = s.CodeStyle(r); err != nil {
		return err
	}
	if v.Sample, err = s.InlineCode(r, s.Directory.Base().ShortURL("sample")); err != nil {
		return err
	}
	return r.Render("settings_qr", v)
}

func (s screens) saveCodeStyle(r *web.Request) error {
	style := qr.SavedStyle{
		Color: r.Form.Get("color"), Background: r.Form.Get("background"), Margin: new(0), Logo: ident.Parse[upload.ID](r.Form.Get("logo")),
	}
	err := web.Bindings{web.BindNumber("size", &style.Size), web.BindNumber("margin", style.Margin)}.Read(r.Form.Values)
	if err == nil {
		_, err = s.Codes.SaveStyle(r, r.Actor, style)
	}
	return r.FinishForm(err, s.showCodeStyle, codeStylePath, "The style is saved. Every code that you download now has it.")
}
