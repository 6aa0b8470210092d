package api

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// responses describes an operation's answers, by their status.
type responses = map[string]*huma.Response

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

// fileResponse is the answer of an operation that downloads a file of one of these types.
func fileResponse(description string, mediaTypes ...string) responses {
	return responses{"200": {Description: description, Content: asFile(mediaTypes...)}}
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

// problemResponses are the answers that every operation may give.
func (a *API) problemResponses() responses {
	content := map[string]*huma.MediaType{"application/problem+json": asJSON[huma.ErrorModel](a)["application/json"]}
	return responses{
		"4XX":     {Description: "The call was refused, for the reason in detail. errors names the field at fault.", Content: content},
		"default": {Description: "The server failed, or is busy. After a 503, wait for Retry-After and try again.", Content: content},
	}
}

// asMergePatch turns a thing's schema into that of a JSON merge patch of it: every field may be left out, and null
// clears one that the thing can do without. The fields named readOnly are ignored, so a client may send back what it read.
func asMergePatch(registry huma.Registry, schema *huma.Schema, readOnly ...string) *huma.Schema {
	schema.Properties = maps.Clone(schema.Properties)
	for name, property := range schema.Properties {
		patch := *property
		if slices.Contains(readOnly, name) {
			patch.ReadOnly = true
		} else {
			patch = patchOf(registry, property)
			patch.Nullable = !slices.Contains(schema.Required, name)
		}
		schema.Properties[name] = &patch
	}
	schema.Required = nil
	schema.PrecomputeMessages()
	return schema
}

// patchOf copies an object's schema into the patch, since the one that it refers to has no nulls. A list is replaced whole.
func patchOf(registry huma.Registry, property *huma.Schema) huma.Schema {
	patch := *property
	if property.Ref != "" {
		patch = *registry.SchemaFromRef(property.Ref)
		patch.Description = property.Description
		asMergePatch(registry, &patch)
	}
	if values, isMap := patch.AdditionalProperties.(*huma.Schema); isMap {
		removable := *values
		removable.Nullable, patch.AdditionalProperties = true, &removable
	}
	return patch
}

// tightenLists corrects Huma, which says of every list that it may be null. An empty one is left out, or is [].
func (a *API) tightenLists() {
	for name, schema := range a.OpenAPI().Components.Schemas.Map() {
		for _, property := range schema.Properties {
			if property.Type == huma.TypeArray && !strings.HasSuffix(name, "Patch") {
				property.Nullable = false
			}
		}
	}
	for _, item := range a.OpenAPI().Paths {
		if item.Get != nil {
			for _, parameter := range item.Get.Parameters {
				parameter.Schema.Nullable = false
			}
		}
	}
}
