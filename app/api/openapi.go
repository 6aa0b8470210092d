package api

import (
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// problemResponses are the answers that every operation may give.
func (a *API) problemResponses() map[string]*huma.Response {
	content := map[string]*huma.MediaType{"application/problem+json": asJSON[huma.ErrorModel](a)["application/json"]}
	return map[string]*huma.Response{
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
	for _, path := range a.OpenAPI().Paths {
		if path.Get != nil {
			for _, parameter := range path.Get.Parameters {
				parameter.Schema.Nullable = false
			}
		}
	}
}
