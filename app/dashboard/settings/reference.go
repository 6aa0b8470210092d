package settings

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
)

// maxFieldDepth also ends the walk through a schema that holds itself.
const maxFieldDepth = 4

type referenceScreens struct {
	screens
	OpenAPI *huma.OpenAPI
}

type referenceView struct {
	web.Frame
	Origin     string
	Topics     []string
	Topic      string
	Operations []referenceOperation
}

type referenceOperation struct {
	*huma.Operation
	Inputs  []referenceField
	Body    *referenceBody
	Answers []referenceBody
}

// referenceBody is a request's body, or one of the answers.
type referenceBody struct {
	Status, Description string
	MediaTypes          []string
	Fields              []referenceField
}

type referenceField struct {
	Name, Type, Description string
	Required                bool
	// Limits are such as its default and the values that it takes.
	Limits []string
}

func (s referenceScreens) show(r *web.Request) error {
	v := &referenceView{Origin: s.Directory.Base().Origin, Topic: r.HTTP.Query("topic", "Links")}
	for _, path := range slices.Sorted(maps.Keys(s.OpenAPI.Paths)) {
		item := s.OpenAPI.Paths[path]
		for _, op := range []*huma.Operation{item.Post, item.Get, item.Put, item.Patch, item.Delete} {
			if op == nil {
				continue
			}
			v.Topics = append(v.Topics, op.Tags...)
			if slices.Contains(op.Tags, v.Topic) {
				v.Operations = append(v.Operations, s.describe(op))
			}
		}
	}
	if len(v.Operations) == 0 {
		return fault.Missing("topic")
	}
	slices.Sort(v.Topics)
	v.Topics = slices.Compact(v.Topics)
	return r.Render("settings_reference", v)
}

func (s referenceScreens) describe(op *huma.Operation) referenceOperation {
	described := referenceOperation{Operation: op}
	for _, parameter := range op.Parameters {
		input := s.field(parameter.Name, parameter.Schema, parameter.Required)
		input.Type += ", in the " + parameter.In
		described.Inputs = append(described.Inputs, input)
	}
	if op.RequestBody != nil {
		described.Body = new(s.body(op.RequestBody.Content))
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		// Every error has one shape, which the page's introduction gives.
		if status == "default" || status >= fmt.Sprint(http.StatusBadRequest) {
			continue
		}
		answer := s.body(op.Responses[status].Content)
		answer.Status, answer.Description = status, op.Responses[status].Description
		described.Answers = append(described.Answers, answer)
	}
	return described
}

func (s referenceScreens) body(content map[string]*huma.MediaType) referenceBody {
	body := referenceBody{MediaTypes: slices.Sorted(maps.Keys(content))}
	if json := content["application/json"]; json != nil {
		body.Fields = s.fields("", json.Schema, maxFieldDepth)
	}
	return body
}

// fields lists a schema's properties by their JSON paths, the required ones first.
func (s referenceScreens) fields(prefix string, schema *huma.Schema, depth int) (fields []referenceField) {
	if schema = s.resolve(schema); depth == 0 {
		return nil
	}
	if schema.Items != nil {
		return s.fields(strings.TrimSuffix(prefix, ".")+"[].", schema.Items, depth)
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(name string) bool { return slices.Contains(schema.Required, name) })
	for i, name := range slices.Concat(schema.Required, optional) {
		property := schema.Properties[name]
		fields = append(fields, s.field(prefix+name, property, i < len(schema.Required)))
		fields = append(fields, s.fields(prefix+name+".", property, depth-1)...)
	}
	return fields
}

func (s referenceScreens) field(name string, schema *huma.Schema, required bool) referenceField {
	value := s.resolve(schema)
	field := referenceField{Name: name, Required: required, Description: cmp.Or(schema.Description, value.Description)}
	if value.Items != nil {
		field.Type, value = "list of ", s.resolve(value.Items)
	}
	field.Type += cmp.Or(value.Type, "any")
	if value.Format == "date-time" {
		field.Limits = append(field.Limits, "an RFC 3339 time")
	}
	if len(value.Enum) > 0 {
		choices := web.Map(value.Enum, func(choice any) string { return fmt.Sprint(choice) })
		field.Limits = append(field.Limits, "one of "+strings.Join(choices, ", "))
	}
	if value.Minimum != nil && value.Maximum != nil {
		field.Limits = append(field.Limits, fmt.Sprintf("from %.0f to %.0f", *value.Minimum, *value.Maximum))
	}
	if value.Default != nil {
		field.Limits = append(field.Limits, fmt.Sprint("left out, ", value.Default))
	}
	return field
}

func (s referenceScreens) resolve(schema *huma.Schema) *huma.Schema {
	if schema != nil && schema.Ref != "" {
		schema = s.OpenAPI.Components.Schemas.SchemaFromRef(schema.Ref)
	}
	return cmp.Or(schema, &huma.Schema{})
}
