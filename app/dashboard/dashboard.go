// Package dashboard serves the pages for people: the form at /, and everything under /-/.
// Its screens call the same use cases as the API, which check every permission. A screen asks only to know what to offer.
package dashboard

import (
	"github.com/danielgtaylor/huma/v2"

	"signpost/app"
	"signpost/app/dashboard/analytics"
	"signpost/app/dashboard/links"
	"signpost/app/dashboard/settings"
	"signpost/app/dashboard/signin"
	"signpost/app/dashboard/web"
	"signpost/app/server"
)

// Mount adds the assets and every screen.
func Mount(srv *server.Server, services app.Services, openAPI *huma.OpenAPI) error {
	d, err := web.New(srv, services)
	if err != nil {
		return err
	}
	signin.Mount(d)
	links.Mount(d)
	analytics.Mount(d)
	settings.Mount(d, openAPI)
	return nil
}
