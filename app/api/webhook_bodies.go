package api

import (
	"net/http"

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

// describeWebhookBodies fills the webhooks section of the OpenAPI file.
func (a *API) describeWebhookBodies() {
	const mediaType = "application/json"
	ofVisit, ofLink, ofTest, ofBatch := asJSON[visitEvent](a), asJSON[linkEvent](a), asJSON[testEvent](a), asJSON[batchEvent](a)
	ofConversion := asJSON[conversionEvent](a)
	a.OpenAPI().Components.Schemas.SchemaFromRef(ofBatch[mediaType].Schema.Ref).Properties["data"].Items = &huma.Schema{
		AnyOf: []*huma.Schema{ofVisit[mediaType].Schema, ofConversion[mediaType].Schema, ofLink[mediaType].Schema, ofTest[mediaType].Schema},
	}
	a.OpenAPI().Webhooks = map[string]*huma.PathItem{
		string(webhook.LinkVisited):   delivery("A short link was requested", ofVisit),
		string(webhook.LinkOpened):    delivery("An app reported that a link opened it", ofVisit),
		string(webhook.LinkInstalled): delivery("An app reported its first launch through a link", ofVisit),
		string(webhook.LinkConverted): delivery("A lead, a sale or a refund was credited to a link", ofConversion),
		string(webhook.LinkCreated):   delivery("A link was made", ofLink),
		string(webhook.LinkUpdated):   delivery("A link was edited", ofLink),
		string(webhook.LinkDeleted):   delivery("A link was deleted", ofLink),
		string(webhook.LinkBroken):    delivery("A link's destination has failed three checks in a row", ofLink),
		string(webhook.LinkRecovered): delivery("A broken link's destinations work again", ofLink),
		string(webhook.Test):          delivery("A member asked for a test event", ofTest),
		string(webhook.Batch):         delivery("Events for an endpoint whose batchSize is above 1", ofBatch),
	}
}

func delivery(summary string, content map[string]*huma.MediaType) *huma.PathItem {
	header := func(name, description string) *huma.Param {
		return &huma.Param{Name: name, In: "header", Required: true, Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	post := &huma.Operation{
		Summary: summary, Tags: []string{"Webhooks"}, Security: []map[string][]string{{}},
		Parameters: []*huma.Param{
			header("webhook-id", "The body's id."),
			header("webhook-timestamp", "When this try was sent, in seconds since 1970."),
			header("webhook-signature", "By Standard Webhooks: one signature, or two while a secret is rotated."),
		},
		RequestBody: &huma.RequestBody{Required: true, Content: content},
	}
	respondsWith(post, http.StatusOK, "Any 2xx accepts the delivery. Other answers are retried.", nil)
	respondsWith(post, http.StatusGone, "Disables the endpoint.", nil)
	return &huma.PathItem{Post: post}
}
