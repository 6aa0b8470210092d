package api

import (
	"path"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// body is an answer that is nothing but its JSON.
type body[Value any] struct {
	Body Value
}

// answer turns a use case's results into an operation's.
func answer[Value any](value Value, err error) (*body[Value], error) {
	return &body[Value]{Body: value}, err
}

// nothing is an operation's empty input, or its answer of 204.
type nothing struct{}

// byID is the input of an operation on one thing.
type byID struct {
	ID string `path:"id"`
}

// optionalBool reads a parameter whose enum is true and false.
func optionalBool(text string) *bool {
	if text == "" {
		return nil
	}
	return new(text == "true")
}

// schemaName puts the package before a domain type's name, since two packages may each have a Request.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	pkg := path.Base(t.PkgPath())
	if !strings.HasPrefix(t.PkgPath(), "signpost/domain/") || strings.HasPrefix(strings.ToLower(name), strings.TrimSuffix(pkg, "s")) {
		return name
	}
	return strings.ToUpper(pkg[:1]) + pkg[1:] + name
}

// respondsWith describes an answer that an operation's output type cannot.
func respondsWith(op *huma.Operation, status int, description string, content map[string]*huma.MediaType) {
	if op.Responses == nil {
		op.Responses = map[string]*huma.Response{}
	}
	op.Responses[strconv.Itoa(status)] = &huma.Response{Description: description, Content: content}
}

// asJSON is the content of an answer or a request of the given type.
func asJSON[Value any](a *API) map[string]*huma.MediaType {
	schema := a.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Value](), true, "")
	return map[string]*huma.MediaType{"application/json": {Schema: schema}}
}

// asFile is the content of an answer or a request that is a file of one of these types.
func asFile(mediaTypes ...string) map[string]*huma.MediaType {
	content := map[string]*huma.MediaType{}
	for _, mediaType := range mediaTypes {
		content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	return content
}

// respond is the output of an operation that writes its own answer through Fiber.
func respond(write func()) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(huma.Context) { write() }}
}
