package api

import (
	"fmt"
	"path"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/fault"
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

// Paging is the part of an input that picks a page. Huma reads only exported embedded types.
type Paging struct {
	After string `query:"after" doc:"The next of the page before."`
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

// cursor reads an after that is an id.
func cursor[ID ~int64](after string) (ID, error) {
	if after == "" {
		return 0, nil
	}
	id, err := strconv.ParseInt(after, 10, 64)
	if err != nil || id < 0 {
		return 0, fault.Field("after", "is not a cursor that a page gave as next")
	}
	return ID(id), nil
}

// page is a part of a list.
type page[Item any] struct {
	Items []Item `json:"items" nullable:"false" doc:"Empty at the end of the list."`
	Next  string `json:"next" doc:"Pass it as after for the following page."`
}

// pageOf takes Next from the last item.
func pageOf[Item any, Cursor fmt.Stringer](items []Item, cursorOf func(*Item) Cursor) page[Item] {
	if len(items) == 0 {
		return page[Item]{Items: []Item{}}
	}
	return page[Item]{Items: items, Next: cursorOf(&items[len(items)-1]).String()}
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
