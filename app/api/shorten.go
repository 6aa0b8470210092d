package api

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"

	"signpost/domain/fault"
	"signpost/domain/link"
)

// mountShorten goes around Huma, because every answer of this call is one line of plain text.
func (o linkOperations) mountShorten() {
	const path = prefix + "/shorten"
	o.server.Add(http.MethodGet, path, o.shorten)

	text := &huma.Schema{Type: huma.TypeString}
	op := &huma.Operation{
		OperationID: "shorten", Method: http.MethodGet, Path: path, Tags: []string{"Links"}, Summary: "Shorten",
		Description: "Creates a link from a shell. The token may also be the password of HTTP Basic, with any user name.",
		Security:    []map[string][]string{{"token": {}}, {"basic": {}}},
		Parameters: []*huma.Param{
			{Name: "url", In: "query", Required: true, Schema: text},
			{Name: "keyword", In: "query", Description: "Your own key.", Schema: text},
		},
	}
	respondsWith(op, http.StatusOK, "The short URL.", asFile("text/plain"))
	respondsWith(op, http.StatusBadRequest, "A line that starts with Bad URL or Bad keyword.", asFile("text/plain"))
	respondsWith(op, http.StatusConflict, "Bad keyword: is taken", asFile("text/plain"))
	o.OpenAPI().Components.SecuritySchemes["basic"] = &huma.SecurityScheme{Type: "http", Scheme: "basic"}
	o.OpenAPI().AddOperation(op)
}

func (o linkOperations) shorten(c *fiber.Ctx) error {
	c.Set(fiber.HeaderCacheControl, "no-store")
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	made, err := o.shortenLink(c)
	if err == nil {
		return c.SendString(made.ShortURL)
	}
	problem := o.server.Explain(c, err)
	line := problem.Fault.Error()
	switch problem.Fault.Field {
	case "url":
		line = "Bad URL: " + problem.Fault.Message
	case "key":
		line = "Bad keyword: " + problem.Fault.Message
	}
	switch problem.Status {
	case http.StatusUnprocessableEntity:
		problem.Status = http.StatusBadRequest
	case http.StatusUnauthorized:
		c.Set(fiber.HeaderWWWAuthenticate, `Basic realm="Signpost"`)
	}
	return c.Status(problem.Status).SendString(line + "\n")
}

func (o linkOperations) shortenLink(c *fiber.Ctx) (link.Link, error) {
	// A browser remembers a Basic password, and would send it for any other site's image tag.
	if c.Get("Sec-Fetch-Site") == "cross-site" {
		return link.Link{}, fault.New(fault.Forbidden, "another site may not make links in your name")
	}
	_, password, _ := (&http.Request{Header: http.Header{fiber.HeaderAuthorization: {c.Get(fiber.HeaderAuthorization)}}}).BasicAuth()
	actor, err := o.Authenticate(c, cmp.Or(password, BearerToken(c)))
	if err != nil {
		return link.Link{}, err
	}
	// An unescaped URL is cut at its first &, and the rest arrives as parameters of this call.
	for name := range c.Queries() {
		if name != "url" && name != "keyword" && strings.Contains(c.Query("url"), "?") {
			return link.Link{}, fault.Field("url", "seems to be cut before %.50q; percent-encode it", "&"+name)
		}
	}
	made, _, err := o.links.Create(c.UserContext(), actor, link.Request{Spec: link.Spec{URL: c.Query("url")}, Key: c.Query("keyword")})
	return made, err
}
