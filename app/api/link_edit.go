package api

import (
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/fault"
	"signpost/domain/base/mergepatch"
	"signpost/domain/link"
)

// linkPatch has all of a link's fields, so that a client may send back what it read. Those it cannot edit are ignored.
type linkPatch struct {
	link.Link
	Password *string `json:"password,omitempty" writeOnly:"true" doc:"Empty or null removes the password."`
}

// TransformSchema implements huma.SchemaTransformer.
func (linkPatch) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	return asMergePatch(registry, schema, "id", "domain", "shortUrl", "hasPassword", "disabled", "clicks", "clicksSpent",
		"createdAt", "updatedAt", "deletedAt", "health", "starred", "warnings", "variants")
}

// editOf reads a merge patch that has passed linkPatch's schema.
func editOf(patch []byte) (link.Edit, error) {
	var fields struct {
		Key, Domain string
		// Password is raw, to tell null from absent.
		Password json.RawMessage
	}
	if err := json.Unmarshal(patch, &fields); err != nil {
		return link.Edit{}, fault.New(fault.Invalid, "the patch is not a JSON object")
	}
	edit := link.Edit{Key: fields.Key, Domain: fields.Domain, Spec: func(spec *link.Spec) error { return mergepatch.Apply(spec, patch) }}
	if fields.Password == nil {
		return edit, nil
	}
	edit.Password = new(string)
	return edit, fault.At("password", json.Unmarshal(fields.Password, edit.Password))
}
