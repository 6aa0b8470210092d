package api

import (
	"bytes"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"
)

// readEmptyAsNull lets a body say "" for a time or a choice that is not set, as it may for any text.
// Forms and spreadsheets know no other way to leave a field empty.
func (a *API) readEmptyAsNull(c *fiber.Ctx, described *huma.RequestBody) {
	if described == nil || described.Content[fiber.MIMEApplicationJSON] == nil {
		return
	}
	body := bytes.Clone(c.Request().Body()) // reading it uses up the stream that Huma reads
	if bytes.Contains(body, []byte(`""`)) {
		body = emptyToNull(a.OpenAPI().Components.Schemas, described.Content[fiber.MIMEApplicationJSON].Schema, body)
	}
	c.Request().SetBodyStream(bytes.NewReader(body), len(body))
}

// emptyToNull leaves a value that does not fit its schema unchanged, so that validation refuses it.
func emptyToNull(registry huma.Registry, schema *huma.Schema, value json.RawMessage) json.RawMessage {
	if schema.Ref != "" {
		schema = registry.SchemaFromRef(schema.Ref)
	}
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case string(value) == `""` && (schema.Format == "date-time" || len(schema.Enum) > 0):
		return json.RawMessage("null")
	case len(schema.Properties) > 0 && json.Unmarshal(value, &members) == nil:
		for name, member := range members {
			if property := schema.Properties[name]; property != nil {
				members[name] = emptyToNull(registry, property, member)
			}
		}
		value, _ = json.Marshal(members) // all of it has been read as JSON
	case schema.Items != nil && schema.Items.Ref != "" && json.Unmarshal(value, &items) == nil:
		for i := range items {
			items[i] = emptyToNull(registry, schema.Items, items[i])
		}
		value, _ = json.Marshal(items)
	}
	return value
}
