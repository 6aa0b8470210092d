// Package links has the screens that make, list, edit and test links.
package links

import (
	"signpost/app/dashboard/web"
	"signpost/app/server"
	"signpost/domain/upload"
)

type screens struct{ *web.Dashboard }

// Mount adds the screens.
func Mount(dashboard *web.Dashboard) {
	d := screens{dashboard}
	d.mountNewLink()
	// The editor comes after these, since its path would take their names for ids.
	d.mountLinks()
	d.mountCampaigns()
	d.mountCodes()
	d.mountDrafts()
	d.Server.AllowBody(uploadPath, upload.MaxBytes+server.MaxBodyBytes)
	d.Post(uploadPath, d.uploadImage)
	d.mountEditor()
	d.mountHistory()
	d.mountShorten()
	d.mountSplit()
	d.Get("/-/tester", d.showTester)
}
