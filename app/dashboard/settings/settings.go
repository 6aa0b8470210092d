// Package settings has the screens under /-/settings, and the pages that accept an invitation and report abuse.
package settings

import (
	"github.com/danielgtaylor/huma/v2"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

const settingsPath = "/-/settings"

type screens struct{ *web.Dashboard }

// Mount adds the screens.
func Mount(dashboard *web.Dashboard, openAPI *huma.OpenAPI) {
	d := screens{dashboard}
	d.Get(settingsPath, func(r *web.Request) error { return r.Redirect(workspacePath, "") })
	d.Get(settingsPath+"/audit", d.showAuditLog)
	d.Get(settingsPath+"/reference", referenceScreens{d, openAPI}.show)
	d.Get(settingsPath+"/server", d.checkServer)
	d.Get(domainsPath+"/:id/findings", d.checkDomain)
	d.Get(profilePath, d.showProfile)
	d.Post(profilePath, d.saveProfile)
	d.Get(codeStylePath, d.showCodeStyle)
	d.Post(codeStylePath, d.saveCodeStyle)
	d.Get(savedImagesPath, d.listImages)
	d.Post(savedImagesPath+"/:id/delete", d.deleteImage)
	d.Get(exportPath, d.showExport)
	d.Post(exportPath+"/links", d.exportLinks)
	d.Post(exportPath+"/visits", d.exportVisits)
	d.GetPublic("/-/report", d.showReportForm)
	d.PostPublic("/-/report", d.reportLink)
	d.mountReports()
	d.mountBlocklist()
	workspaceScreens{d}.mount()
	memberScreens{d}.mount()
	tokenScreens{d}.mount()
	domainScreens{d}.mount()
	appScreens{d}.mount()
	webhookScreens{d}.mount()
	conversionScreens{d}.mount()
	utmScreens{d}.mount()
	importScreens{d}.mount()
}

// typedLink finds the link whose short URL was typed into a field.
func (s screens) typedLink(r *web.Request, field, shortURL string) (link.ID, error) {
	id, err := s.Links.IDAt(r, r.Actor, shortURL)
	if err == nil && id == 0 {
		err = fault.Field(field, "cannot be “%.100s”, which is no short link of this workspace", shortURL)
	}
	return id, err
}
