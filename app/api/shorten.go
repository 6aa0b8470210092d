package api

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"

	"signpost/app/server"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// mountShorten goes around Huma, because every answer of this call is one line of plain text.
func (a *API) mountShorten() {
	const path = prefix + "/shorten"

	text := &huma.Schema{Type: huma.TypeString}
	op := &huma.Operation{
		OperationID: "shorten", Method: http.MethodGet, Path: path, Tags: []string{"Links"}, Summary: "Shorten",
		Description: "Creates a link from a shell. The token may also be the password of HTTP Basic, with any user name.",
		Security:    []map[string][]string{{"token": {}}, {"basic": {}}},
		Parameters: []*huma.Param{
			{Name: "url", In: "query", Required: true, Schema: text},
			{Name: "keyword", In: "query", Description: "Your own key.", Schema: text},
			{Name: "domain", In: "query", Description: "A verified domain of the workspace. Left out, its default domain.", Schema: text},
		},
		Responses: responses{
			"200": {Description: "The short URL.", Content: asFile("text/plain")},
			"400": {Description: "A line that starts with Bad URL or Bad keyword.", Content: asFile("text/plain")},
			"409": {Description: "Bad keyword: is taken", Content: asFile("text/plain")},
		},
	}
	a.OpenAPI().Components.SecuritySchemes["basic"] = &huma.SecurityScheme{Type: "http", Scheme: "basic"}
	a.OpenAPI().AddOperation(op)
	a.server.Add(http.MethodGet, path, func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderCacheControl, "no-store")
		c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
		made, err := a.shorten(c, op.Parameters)
		if err != nil {
			return sendErrorLine(c, a.server.Explain(c, err))
		}
		return c.SendString(made.ShortURL)
	})
}

func sendErrorLine(c *fiber.Ctx, problem server.Problem) error {
	line := problem.Fault.Error()
	if subject, named := map[string]string{"url": "URL", "key": "keyword"}[problem.Fault.Field]; named {
		line = "Bad " + subject + ": " + problem.Fault.Message
		if problem.Status == http.StatusUnprocessableEntity {
			problem.Status = http.StatusBadRequest
		}
	}
	if problem.Status == http.StatusUnauthorized {
		c.Set(fiber.HeaderWWWAuthenticate, `Basic realm="Signpost"`)
	}
	return c.Status(problem.Status).SendString(line + "\n")
}

func (a *API) shorten(c *fiber.Ctx, parameters []*huma.Param) (link.Link, error) {
	// A browser remembers a Basic password, and would send it for any other site's image tag.
	if c.Get("Sec-Fetch-Site") == "cross-site" {
		return link.Link{}, fault.New(fault.Forbidden, "another site may not make links in your name")
	}
	_, password, _ := (&http.Request{Header: http.Header{fiber.HeaderAuthorization: {c.Get(fiber.HeaderAuthorization)}}}).BasicAuth()
	actor, err := a.Authenticate(c, cmp.Or(password, BearerToken(c)))
	if err != nil {
		return link.Link{}, err
	}
	if err := checkParameters(c, parameters); err != nil {
		// An unescaped URL is cut at its first &, and the rest arrives as parameters of this call.
		if name := fault.As(err).Field; name != "" && strings.Contains(c.Query("url"), "?") {
			return link.Link{}, fault.Field("url", "seems to be cut before %.50q; percent-encode it", "&"+name)
		}
		if name := fault.As(err).Field; name == "key" {
			return link.Link{}, fault.New(fault.Invalid, "key is not a parameter of this call; use keyword")
		}
		return link.Link{}, err
	}
	made, _, err := a.Links.Create(c.UserContext(), actor, link.Request{
		Spec: link.Spec{URL: c.Query("url")}, Key: c.Query("keyword"), Domain: c.Query("domain"),
	})
	return made, err
}
