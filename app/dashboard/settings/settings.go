package settings

import (
	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const settingsPath = "/-/settings"

// mountSettings adds the screens under /-/settings, and the page that accepts an invitation.
func (d screens) mountSettings() {
	d.Get(settingsPath, func(r *web.Request) error { return r.Redirect(workspacePath, "") })
	d.Get(settingsPath+"/audit", d.showAuditLog)
	workspaceScreens{d}.mount()
	profileScreens{d}.mount()
	memberScreens{d}.mount()
	tokenScreens{d}.mount()
	domainScreens{d}.mount()
	appScreens{d}.mount()
	findingScreens{d}.mount()
	webhookScreens{d}.mount()
	conversionScreens{d}.mount()
	utmScreens{d}.mount()
	codeStyleScreens{d}.mount()
	imageScreens{d}.mount()
	importScreens{d}.mount()
	exportScreens{d}.mount()
	referenceScreens{d}.mount()
}

// settingsFrame is the frame of a screen that has the settings' navigation beside it.
type settingsFrame struct {
	web.Frame
	// Refusal is why a button with no fields did not work.
	Refusal string
}

func newSettingsFrame(r *web.Request) settingsFrame {
	const unnamed = ""
	return settingsFrame{Refusal: r.FormNamed(unnamed, nil).Refusal()}
}

// settingID reads the id in the path.
func settingID[ID ~int64](r *web.Request) ID {
	return ident.Parse[ID](r.HTTP.Params("id"))
}

// typedLink finds the link whose short URL was typed into a field.
func (d screens) typedLink(r *web.Request, field, shortURL string) (link.ID, error) {
	id, err := d.Links.IDAt(r, r.Actor, shortURL)
	if err == nil && id == 0 {
		err = fault.Field(field, "cannot be “%.100s”, which is no short link of this workspace", shortURL)
	}
	return id, err
}
