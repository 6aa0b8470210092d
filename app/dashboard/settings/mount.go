// Package settings has the screens under /-/settings, and the page for reporting abuse.
package settings

import "signpost/app/dashboard/web"

type screens struct{ *web.Dashboard }

// Mount adds the screens.
func Mount(dashboard *web.Dashboard) {
	d := screens{dashboard}
	d.mountSettings()
	d.mountAbuse()
}
