package api

import "signpost/domain/link/health"

// MountHealth adds the operation that checks a link's destinations.
func (a *API) MountHealth(checks *health.Service) {
	register(a, operation{
		id: "check-link", route: "POST /links/{id}/check", tag: "Links", summary: "Check link",
		description: "Requests the link's web destinations now, unless it has a password or a cap, and answers with its new health. " +
			"Answers 409 where the server fetches no previews.",
	}, withID(checks.Check))
}
