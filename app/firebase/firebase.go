// Package firebase answers the REST API of Firebase Dynamic Links, so that a server that called it
// needs only a new address and key. It translates, and leaves every rule to the domain.
package firebase

import (
	"cmp"
	"net/http"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/cors"

	"signpost/app"
	"signpost/app/api"
	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/base/fault"
)

type handlers struct {
	app.Services
	server *server.Server
	tokens *api.API
}

// Mount adds the routes under /v1/. tokens authenticates a call, within the same rate limit as Signpost's own API.
func Mount(srv *server.Server, services app.Services, tokens *api.API) {
	a := handlers{Services: services, server: srv, tokens: tokens}
	// Web pages called Google's API too. No cookie counts here, so any origin may.
	anyOrigin := cors.New()
	a.server.Post("/v1/shortLinks", anyOrigin, handle(a, a.createShortLink))
	a.server.Post(`/v1/managedShortLinks\:create`, anyOrigin, handle(a, a.createManagedLink))
	a.server.Get("/v1/+/linkStats", anyOrigin, handle(a, a.linkStats))
	a.server.All("/v1/+", anyOrigin, func(c *fiber.Ctx) error {
		return a.sendError(c, fault.New(fault.NotFound, "no such operation; Signpost has shortLinks, managedShortLinks:create and linkStats"))
	})
}

// handle takes the token wherever Google's clients put a key or a credential.
func handle[Output any](a handlers, operation func(*fiber.Ctx, account.Actor) (Output, error)) fiber.Handler {
	return func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderCacheControl, "no-store")
		token := cmp.Or(c.Query("key"), c.Get("X-Goog-Api-Key"), api.BearerToken(c))
		if token == "" {
			return a.sendError(c, fault.New(fault.Unauthenticated, "send an API token as the key parameter"))
		}
		actor, err := a.tokens.Authenticate(c, token)
		if err != nil {
			return a.sendError(c, err)
		}
		output, err := operation(c, actor)
		if err != nil {
			return a.sendError(c, err)
		}
		return c.JSON(output)
	}
}

// statusNames are Google's canonical codes.
var statusNames = map[int]string{
	http.StatusBadRequest:         "INVALID_ARGUMENT",
	http.StatusUnauthorized:       "UNAUTHENTICATED",
	http.StatusForbidden:          "PERMISSION_DENIED",
	http.StatusNotFound:           "NOT_FOUND",
	http.StatusConflict:           "ALREADY_EXISTS",
	http.StatusTooManyRequests:    "RESOURCE_EXHAUSTED",
	http.StatusServiceUnavailable: "UNAVAILABLE",
}

type googleError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Status  string `json:"status"`
}

func (a handlers) sendError(c *fiber.Ctx, err error) error {
	problem := a.server.Explain(c, err)
	if problem.Status == http.StatusUnprocessableEntity || problem.Status == http.StatusRequestEntityTooLarge {
		problem.Status = http.StatusBadRequest
	}
	return c.Status(problem.Status).JSON(map[string]googleError{"error": {
		Code: problem.Status, Message: problem.Fault.Error(), Status: cmp.Or(statusNames[problem.Status], "INTERNAL"),
	}})
}
