// Package signin has the screens that start and end a session.
package signin

import "signpost/app/dashboard/web"

type screens struct{ *web.Dashboard }

// Mount adds the screens.
func Mount(dashboard *web.Dashboard) {
	d := screens{dashboard}
	d.mountSignIn()
	d.mountSSO()
}
