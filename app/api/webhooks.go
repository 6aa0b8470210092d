package api

import (
	"context"
	"net/http"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/webhook"
)

// MountWebhooks adds the operations on endpoints, and describes what they are sent.
func (a *API) MountWebhooks(webhooks *webhook.Service) {
	const tag, one = "Webhooks", "/webhooks/{id}"
	ops := webhookOperations{webhooks: webhooks}
	register(a, operation{
		id: "create-endpoint", method: http.MethodPost, path: "/webhooks", tag: tag, summary: "Create endpoint", status: http.StatusCreated,
		description: "A workspace has one endpoint for each URL. If it exists, only the fields that are given change.",
	}, ops.create)
	register(a, operation{
		id: "list-endpoints", method: http.MethodGet, path: "/webhooks", tag: tag, summary: "List endpoints",
		description: "Oldest first, with those that a link's webhookUrl made.",
	}, ops.list)
	register(a, operation{id: "get-endpoint", method: http.MethodGet, path: one, tag: tag, summary: "Get endpoint"}, onEndpoint(webhooks.Get))
	register(a, operation{
		id: "edit-endpoint", method: http.MethodPatch, path: one, tag: tag, summary: "Edit endpoint",
		description: "Fields that are left out stay. A list, and headers, are replaced whole.",
	}, ops.edit)
	register(a, operation{
		id: "delete-endpoint", method: http.MethodDelete, path: one, tag: tag, summary: "Delete endpoint",
		description: "Its backlog and log go with it. Answers 409 while a link has it as its webhookUrl.",
	}, ops.delete)
	register(a, operation{
		id: "pause-endpoint", method: http.MethodPost, path: one + "/pause", tag: tag, summary: "Pause endpoint", description: "Events wait for up to seven days.",
	}, onEndpoint(webhooks.Pause))
	register(a, operation{
		id: "resume-endpoint", method: http.MethodPost, path: one + "/resume", tag: tag, summary: "Resume endpoint", description: "Also enables one that was disabled.",
	}, onEndpoint(webhooks.Resume))
	register(a, operation{
		id: "rotate-secret", method: http.MethodPost, path: one + "/rotate", tag: tag, summary: "Rotate secret",
	}, ops.rotate)
	register(a, operation{
		id: "send-test-event", method: http.MethodPost, path: one + "/test", tag: tag, summary: "Send test event", description: "Waits for the receiver, and tries once.",
	}, onEndpoint(webhooks.SendTest))
	register(a, operation{
		id: "list-attempts", method: http.MethodGet, path: one + "/attempts", tag: tag, summary: "List attempts", description: "Newest first.",
	}, ops.attempts)
	register(a, operation{
		id: "retry-delivery", method: http.MethodPost, path: one + "/attempts/{attemptId}/retry", tag: tag, summary: "Retry delivery", status: http.StatusAccepted,
	}, ops.retry)
	register(a, operation{
		id: "replay-events", method: http.MethodPost, path: one + "/replay", tag: tag, summary: "Replay events", status: http.StatusAccepted,
		description: "Sends again the stored events of a range that the endpoint's present settings cover, up to a million.",
	}, ops.replay)
	register(a, operation{
		id: "replay-gap", method: http.MethodPost, path: one + "/gap/replay", tag: tag, summary: "Replay gap", status: http.StatusAccepted,
		description: "Resumes the endpoint, and sends the stored events of its gap. Answers 409 if it has none.",
	}, ops.replayGap)
	register(a, operation{
		id: "dismiss-gap", method: http.MethodPost, path: one + "/gap/dismiss", tag: tag, summary: "Dismiss gap", description: "Nothing is sent.",
	}, onEndpoint(webhooks.DismissGap))
	register(a, operation{
		id: "adopt-endpoint", method: http.MethodPost, path: one + "/adopt", tag: tag, summary: "Adopt endpoint",
		description: "Keeps an orphaned endpoint, in the caller's name. Needs the scopes write and manage.",
	}, onEndpoint(webhooks.Adopt))
	a.describeWebhookBodies()
}

type webhookOperations struct {
	webhooks *webhook.Service
}

// EndpointPath is the part of an input that names an endpoint.
type EndpointPath struct {
	ID string `path:"id"`
}

func (p EndpointPath) endpoint() webhook.EndpointID {
	return ident.Parse[webhook.EndpointID](p.ID)
}

// onEndpoint makes an operation of a use case that needs nothing but the endpoint.
func onEndpoint[Result any](use func(context.Context, account.Actor, webhook.EndpointID) (Result, error)) func(caller, *EndpointPath) (*body[Result], error) {
	return func(call caller, input *EndpointPath) (*body[Result], error) {
		return answer(use(call, call.Actor, input.endpoint()))
	}
}

func (o webhookOperations) create(call caller, input *body[webhook.Settings]) (*body[webhook.Endpoint], error) {
	return answer(o.webhooks.AddOrEdit(call, call.Actor, input.Body))
}

func (o webhookOperations) list(call caller, input *struct {
	Paging
	Orphaned bool `query:"orphaned" doc:"Only those whose creator has left, or is now a viewer."`
},
) (*body[page[webhook.Endpoint]], error) {
	after, err := cursor[webhook.EndpointID](input.After)
	if err != nil {
		return nil, err
	}
	endpoints, err := o.webhooks.List(call, call.Actor, webhook.EndpointFilter{Orphaned: input.Orphaned, After: after, Limit: input.Limit})
	return answer(pageOf(endpoints, func(e *webhook.Endpoint) webhook.EndpointID { return e.ID }), err)
}

func (o webhookOperations) edit(call caller, input *struct {
	EndpointPath
	Body webhook.Settings
},
) (*body[webhook.Endpoint], error) {
	return answer(o.webhooks.Edit(call, call.Actor, input.endpoint(), input.Body))
}

func (o webhookOperations) delete(call caller, input *EndpointPath) (*nothing, error) {
	return nil, o.webhooks.Delete(call, call.Actor, input.endpoint())
}

type rotation struct {
	OverlapSeconds *int `json:"overlapSeconds,omitempty" minimum:"0" maximum:"604800" doc:"How long the old secret signs too. Left out, a day."`
}

func (o webhookOperations) rotate(call caller, input *struct {
	EndpointPath
	Body *rotation
},
) (*body[webhook.Endpoint], error) {
	overlap := webhook.DefaultOverlap
	if input.Body != nil && input.Body.OverlapSeconds != nil {
		overlap = time.Duration(*input.Body.OverlapSeconds) * time.Second
	}
	return answer(o.webhooks.Rotate(call, call.Actor, input.endpoint(), overlap))
}

func (o webhookOperations) attempts(call caller, input *struct {
	EndpointPath
	Paging
	OK string `query:"ok" enum:"true,false" doc:"Only successes, or only failures."`
},
) (*body[page[webhook.Attempt]], error) {
	after, err := cursor[webhook.AttemptID](input.After)
	if err != nil {
		return nil, err
	}
	filter := webhook.AttemptFilter{OK: optionalBool(input.OK), After: after, Limit: input.Limit}
	attempts, err := o.webhooks.Attempts(call, call.Actor, input.endpoint(), filter)
	return answer(pageOf(attempts, func(a *webhook.Attempt) webhook.AttemptID { return a.ID }), err)
}

func (o webhookOperations) retry(call caller, input *struct {
	EndpointPath
	AttemptID string `path:"attemptId"`
},
) (*nothing, error) {
	return nil, o.webhooks.Retry(call, call.Actor, input.endpoint(), ident.Parse[webhook.AttemptID](input.AttemptID))
}

type replayRange struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to,omitempty" doc:"Not part of the range. Left out, now."`
}

type replayed struct {
	Queued int `json:"queued" doc:"The number of events."`
}

func (o webhookOperations) replay(call caller, input *struct {
	EndpointPath
	Body replayRange
},
) (*body[replayed], error) {
	queued, err := o.webhooks.Replay(call, call.Actor, input.endpoint(), input.Body.From, input.Body.To)
	return answer(replayed{Queued: queued}, err)
}

func (o webhookOperations) replayGap(call caller, input *EndpointPath) (*body[replayed], error) {
	queued, err := o.webhooks.ReplayGap(call, call.Actor, input.endpoint())
	return answer(replayed{Queued: queued}, err)
}
