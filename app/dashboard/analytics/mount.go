// Package analytics has the screens of reports, for members and for whoever holds a share.
package analytics

import "signpost/app/dashboard/web"

type screens struct{ *web.Dashboard }

// Mount adds the screens.
func Mount(dashboard *web.Dashboard) {
	d := screens{dashboard}
	d.mountAnalytics()
	d.mountViews()
	d.mountShares()
	d.mountShared()
}
