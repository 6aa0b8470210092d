// Package api is the REST API under /api/v1. Its OpenAPI file is generated from the operations' types.
package api

import (
	"context"
	"maps"
	"net/http"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humafiber"
	"github.com/gofiber/fiber/v2"

	"signpost/app"
	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
)

const (
	prefix      = "/api/v1"
	schemasPath = "#/components/schemas/"
)

// API is where each group of operations is mounted.
type API struct {
	app.Services
	huma   huma.API
	server *server.Server
	calls  *limit.Limiter[string]
	// anonymousKeys limits how many answers a caller with no token can make the server store.
	anonymousKeys *limit.Limiter[netip.Prefix]
}

// New mounts the OpenAPI file, and no operation yet. rate is the requests a second for one token, or 0 for no limit.
func New(srv *server.Server, services app.Services, rate int) *API {
	config := huma.DefaultConfig("Signpost", "1")
	config.Info.Description = "Short links that open the right app, store or page for each device, and report every visit."
	config.Servers = []*huma.Server{{URL: "/", Description: "The server that this file came from."}}
	config.OpenAPIPath = prefix + "/openapi"
	// Huma's docs page loads from a CDN, and its hook adds a $schema field to every answer.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.Transformers = []huma.Transformer{shortenProblem}
	config.Components.Schemas = huma.NewMapRegistry(schemasPath, schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"token": {Type: "http", Scheme: "bearer", BearerFormat: "JWT"},
	}
	config.Security = []map[string][]string{{"token": {}}}
	srv.IdentifySenders(prefix, func(c *fiber.Ctx) (account.Actor, error) {
		// Not API.Authenticate, which would count the call against its rate twice.
		return services.Accounts.Authenticate(c.UserContext(), account.APIToken, BearerToken(c))
	})
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[visit.Params](), reflect.TypeFor[map[string]string]())
	return &API{
		Services:      services,
		huma:          humafiber.NewV2(srv.App, config),
		server:        srv,
		calls:         limit.New[string]("requests with this token", rate, time.Second),
		anonymousKeys: limit.New[netip.Prefix]("requests with an "+idempotencyHeader+" and no token", 300, time.Minute),
	}
}

// OpenAPI returns the description of every operation mounted so far.
func (a *API) OpenAPI() *huma.OpenAPI {
	return a.huma.OpenAPI()
}

// Mount adds every operation, in the order in which their routes match.
func (a *API) Mount() {
	a.mountLinks()
	a.mountExternal()
	a.mountCampaigns()
	a.mountShorten()
	a.mountList()
	a.mountBulk()
	// These come after the bulk calls, since their paths would take "bulk" for an id.
	a.mountTrash()
	a.mountHistory()
	a.mountTemplates()
	a.mountVisits()
	a.mountStats()
	a.mountConversions()
	a.mountSplits()
	a.mountWebhooks()
	a.mountVisitStream()
	a.mountCodes()
	a.mountImages()
	a.mountTransfer()
	a.mountDomains()
	a.mountApps()
	a.mountOpens()
	a.mountAccount()
	a.mountTeams()
	a.mountAbuse()
	a.mountShares()
	a.mountViews()
	a.tightenLists()
	a.server.All("/api/+", func(*fiber.Ctx) error {
		return fault.New(fault.NotFound, "no such operation; see %s/openapi.json", prefix)
	})
}

// operation describes a route.
type operation struct {
	// id names a method in generated clients, so it never changes.
	id string
	// route is a method and a path below the prefix, such as "GET /links/{id}".
	route                     string
	tag, summary, description string
	// status is the one for success, where it is not 200 or, with no body, 204.
	status int
	// responses are those that the output's type cannot describe.
	responses responses
	// anonymous operations also take calls with no token. The caller's Actor is then zero.
	anonymous bool
	// anyOrigin lets web pages call the operation.
	anyOrigin bool
	// filters adds a parameter for each dimension of a report.
	filters bool
	// validatesBody is set where the handler checks the body, and not Huma.
	validatesBody bool
	// maxBody raises the body's limit.
	maxBody int64
	// streams lists the media types of a body that the handler reads as it arrives, through server.Body.
	streams []string
	// exports names what the operation downloads, for the audit log.
	exports string
}

// caller is the context of a call.
type caller struct {
	context.Context
	account.Actor
	request *fiber.Ctx
}

type callerKey struct{}

// register mounts an operation. The token is checked before the input, and any error becomes problem details.
func register[Input, Output any](a *API, op operation, handle func(call caller, input *Input) (*Output, error)) {
	method, path, _ := strings.Cut(op.route, " ")
	described := huma.Operation{
		OperationID: op.id, Method: method, Path: prefix + path,
		Tags: []string{op.tag}, Summary: op.summary, Description: op.description,
		DefaultStatus: op.status, Responses: a.problemResponses(), SkipValidateBody: op.validatesBody,
		// The server has read and bounded the body by now.
		MaxBodyBytes: -1, BodyReadTimeout: -1,
		Middlewares: huma.Middlewares{a.prepare(op.anonymous)},
	}
	maps.Copy(described.Responses, op.responses)
	if method == http.MethodPost {
		described.Parameters = []*huma.Param{idempotencyParameter()}
	}
	if op.filters {
		described.Parameters = append(described.Parameters, filterParameters()...)
	}
	if op.anonymous {
		described.Security = []map[string][]string{{"token": {}}, {}}
	}
	if op.anyOrigin {
		a.allowAnyOrigin(&described)
	}
	if op.streams != nil {
		a.server.StreamBody(described.Path, op.maxBody)
	} else if op.maxBody != 0 {
		a.server.AllowBody(described.Path, op.maxBody)
	}
	huma.Register(a.huma, described, func(ctx context.Context, input *Input) (*Output, error) {
		call := ctx.Value(callerKey{}).(caller)
		output, err := handle(call, input)
		if err != nil {
			return nil, a.problem(call.request, err)
		}
		if op.exports != "" {
			a.Audit.Record(call, call.Actor, account.Exported, "%s", op.exports)
		}
		return output, nil
	})
	if op.streams != nil {
		// Described only now, since Huma reads the whole of any body that it knows of.
		a.OpenAPI().Paths[described.Path].Post.RequestBody = &huma.RequestBody{Required: true, Content: asFile(op.streams...)}
	}
}

// prepare checks the token and the query of every call, before Huma reads its input.
func (a *API) prepare(anonymous bool) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		request := humafiber.UnwrapV2(ctx)
		request.Set(fiber.HeaderCacheControl, "no-store")
		call := caller{Context: request.UserContext(), request: request}
		var err error
		if token := BearerToken(request); token != "" || !anonymous {
			call.Actor, err = a.Authenticate(request, token)
		}
		if err == nil {
			err = checkParameters(request, ctx.Operation().Parameters)
		}
		if err == nil {
			err = a.once(call, func() {
				a.readEmptyAsNull(request, ctx.Operation().RequestBody)
				next(huma.WithValue(ctx, callerKey{}, call))
			})
		}
		if err != nil {
			problem := a.problem(request, err)
			_ = request.Status(problem.Status).JSON(problem, "application/problem+json") // it only fills the response's buffer
		}
	}
}

// Authenticate returns who holds an API token, within the token's rate limit.
func (a *API) Authenticate(c *fiber.Ctx, token string) (account.Actor, error) {
	if token == "" {
		return account.Actor{}, errNoToken
	}
	actor, err := a.Accounts.Authenticate(c.UserContext(), account.APIToken, token)
	if err != nil {
		return account.Actor{}, err
	}
	actor.Client, actor.Unmetered = a.server.Client(c), a.calls == nil
	return actor, a.calls.Take(actor.Credential.ID)
}

var errNoToken = fault.New(fault.Unauthenticated, "send an API token as Authorization: Bearer TOKEN")

// BearerToken returns the token in the Authorization header, or "".
func BearerToken(c *fiber.Ctx) string {
	scheme, token, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// problem gives a fault the shape of Huma's own validation errors, so that a client reads only one.
func (a *API) problem(c *fiber.Ctx, err error) *huma.ErrorModel {
	explained := a.server.Explain(c, err)
	problem := &huma.ErrorModel{Status: explained.Status, Title: http.StatusText(explained.Status), Detail: explained.Fault.Error()}
	if field := explained.Fault.Field; field != "" {
		place := "body."
		if c.Method() == http.MethodGet || c.Request().URI().QueryArgs().Has(field) {
			place = "query."
		}
		problem.Errors = []*huma.ErrorDetail{{Location: place + field, Message: explained.Fault.Message}}
	}
	if explained.Status == http.StatusUnauthorized {
		c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
	}
	return problem
}

// shortenProblem keeps the first of Huma's validation errors, without the input that each repeats.
// For unknown fields that is the whole body once for each, and it may hold a password.
func shortenProblem(_ huma.Context, _ string, answer any) (any, error) {
	const maxErrors = 20
	if problem, ok := answer.(*huma.ErrorModel); ok {
		problem.Errors = problem.Errors[:min(len(problem.Errors), maxErrors)]
		for _, detail := range problem.Errors {
			detail.Value = nil
		}
	}
	return answer, nil
}
