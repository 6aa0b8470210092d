package api

import (
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/domain/webhook"
)

// These give the bodies their names in the OpenAPI file.
type (
	visitEvent      webhook.Event[visit.Visit]
	linkEvent       webhook.Event[link.Link]
	conversionEvent webhook.Event[conversion.Detail]
	testEvent       webhook.Event[webhook.TestData]
	batchEvent      webhook.Event[[]struct{}]
)

// describeWebhookBodies fills the webhooks section of the OpenAPI file. Each body lists the types that it comes
// with, by which a generated client tells the bodies apart.
func (a *API) describeWebhookBodies() {
	a.OpenAPI().Webhooks = map[string]*huma.PathItem{}
	single := &huma.Schema{Description: "Any event but a batch.", OneOf: []*huma.Schema{
		describeEvents[visitEvent](a, map[webhook.EventType]string{
			webhook.LinkVisited:   "A short link was requested",
			webhook.LinkOpened:    "An app reported that a link opened it",
			webhook.LinkInstalled: "An app reported its first launch through a link",
		}),
		describeEvents[conversionEvent](a, map[webhook.EventType]string{
			webhook.LinkConverted: "A lead, a sale or a refund was credited to a link",
		}),
		describeEvents[linkEvent](a, map[webhook.EventType]string{
			webhook.LinkCreated:   "A link was made, or restored from the trash",
			webhook.LinkUpdated:   "A link was edited",
			webhook.LinkDeleted:   "A link was deleted",
			webhook.LinkBroken:    "A link's destination has failed three checks in a row",
			webhook.LinkRecovered: "A broken link's destinations work again",
		}),
		describeEvents[testEvent](a, map[webhook.EventType]string{webhook.Test: "A member asked for a test event"}),
	}}
	batch := describeEvents[batchEvent](a, map[webhook.EventType]string{webhook.Batch: "Events for an endpoint whose batchSize is above 1"})
	schemas := a.OpenAPI().Components.Schemas
	schemas.Map()["WebhookEvent"] = single
	schemas.SchemaFromRef(batch.Ref).Properties["data"].Items = &huma.Schema{Ref: schemasPath + "WebhookEvent"}
}

// describeEvents adds a webhook for each type of event that has this body, and returns a reference to the body.
func describeEvents[Body any](a *API, summaries map[webhook.EventType]string) *huma.Schema {
	content := asJSON[Body](a)
	reference := content["application/json"].Schema
	types := a.OpenAPI().Components.Schemas.SchemaFromRef(reference.Ref).Properties["type"]
	for _, event := range slices.Sorted(maps.Keys(summaries)) {
		types.Enum = append(types.Enum, string(event))
		a.OpenAPI().Webhooks[string(event)] = delivery(event, summaries[event], content)
	}
	return reference
}

func delivery(event webhook.EventType, summary string, content map[string]*huma.MediaType) *huma.PathItem {
	header := func(name, description string) *huma.Param {
		return &huma.Param{Name: name, In: "header", Required: true, Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	return &huma.PathItem{Post: &huma.Operation{
		OperationID: "on-" + strings.ReplaceAll(string(event), ".", "-"),
		Summary:     summary, Tags: []string{"Webhooks"}, Security: []map[string][]string{{}},
		Parameters: []*huma.Param{
			header("webhook-id", "The body's id."),
			header("webhook-timestamp", "When this try was sent, in seconds since 1970."),
			header("webhook-signature", "By Standard Webhooks: one signature, or two while a secret is rotated."),
		},
		RequestBody: &huma.RequestBody{Required: true, Content: content},
		Responses: responses{
			"200": {Description: "Any 2xx accepts the delivery. Other answers are retried."},
			"410": {Description: "Disables the endpoint."},
		},
	}}
}
