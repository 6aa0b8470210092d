package api

import (
	"net/http"
	"time"

	"signpost/domain/base/ident"
	"signpost/domain/webhook"
)

type endpointListInput struct {
	Paging
	Orphaned bool `query:"orphaned" doc:"Only those whose creator has left, or is now a viewer."`
}

// endpointInput is the input of an operation on an endpoint that takes a body.
type endpointInput[Body any] struct {
	ByID[webhook.EndpointID]
	Body Body
}

type rotation struct {
	OverlapSeconds *int `json:"overlapSeconds,omitempty" minimum:"0" maximum:"604800" doc:"How long the old secret signs too. Left out, a day."`
}

type attemptListInput struct {
	ByID[webhook.EndpointID]
	Paging
	OK string `query:"ok" enum:"true,false" doc:"Only successes, or only failures."`
}

type retryInput struct {
	ByID[webhook.EndpointID]
	AttemptID string `path:"attemptId"`
}

type replayRange struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to,omitempty" doc:"Not part of the range. Left out, now."`
}

type replayed struct {
	Queued int `json:"queued" doc:"The number of events."`
}

// mountWebhooks adds the operations on endpoints, and describes what they are sent.
func (a *API) mountWebhooks() {
	const tag = "Webhooks"
	register(a, operation{
		id: "create-endpoint", route: "POST /webhooks", tag: tag, summary: "Create endpoint", status: http.StatusCreated,
		description: "A workspace has one endpoint for each URL. If it exists, only the fields that are given change.",
	}, withBody(a.Webhooks.AddOrEdit))
	register(a, operation{
		id: "list-endpoints", route: "GET /webhooks", tag: tag, summary: "List endpoints",
		description: "Oldest first, with those that a link's webhookUrl made.",
	}, func(call caller, input *endpointListInput) (*body[page[webhook.Endpoint]], error) {
		after, err := cursor[webhook.EndpointID](input.After)
		if err != nil {
			return nil, err
		}
		endpoints, err := a.Webhooks.List(call, call.Actor, webhook.EndpointFilter{Orphaned: input.Orphaned, After: after, Limit: input.Limit})
		return answer(pageOf(endpoints, func(e webhook.Endpoint) string { return e.ID.String() }), err)
	})
	register(a, operation{id: "get-endpoint", route: "GET /webhooks/{id}", tag: tag, summary: "Get endpoint"}, withID(a.Webhooks.Get))
	register(a, operation{
		id: "edit-endpoint", route: "PATCH /webhooks/{id}", tag: tag, summary: "Edit endpoint",
		description: "Fields that are left out stay. A list, and headers, are replaced whole.",
	}, func(call caller, input *endpointInput[webhook.Settings]) (*body[webhook.Endpoint], error) {
		return answer(a.Webhooks.Edit(call, call.Actor, input.id(), input.Body))
	})
	register(a, operation{
		id: "delete-endpoint", route: "DELETE /webhooks/{id}", tag: tag, summary: "Delete endpoint",
		description: "Its backlog and log go with it. Answers 409 while a link has it as its webhookUrl.",
	}, deleteByID(a.Webhooks.Delete))
	register(a, operation{
		id: "pause-endpoint", route: "POST /webhooks/{id}/pause", tag: tag, summary: "Pause endpoint",
		description: "Events wait for up to seven days.",
	}, withID(a.Webhooks.Pause))
	register(a, operation{
		id: "resume-endpoint", route: "POST /webhooks/{id}/resume", tag: tag, summary: "Resume endpoint",
		description: "Also enables one that was disabled.",
	}, withID(a.Webhooks.Resume))
	register(a, operation{
		id: "rotate-secret", route: "POST /webhooks/{id}/rotate", tag: tag, summary: "Rotate secret",
	}, func(call caller, input *endpointInput[*rotation]) (*body[webhook.Endpoint], error) {
		overlap := webhook.DefaultOverlap
		if input.Body != nil && input.Body.OverlapSeconds != nil {
			overlap = time.Duration(*input.Body.OverlapSeconds) * time.Second
		}
		return answer(a.Webhooks.Rotate(call, call.Actor, input.id(), overlap))
	})
	register(a, operation{
		id: "send-test-event", route: "POST /webhooks/{id}/test", tag: tag, summary: "Send test event",
		description: "Waits for the receiver, and tries once.",
	}, withID(a.Webhooks.SendTest))
	register(a, operation{
		id: "list-attempts", route: "GET /webhooks/{id}/attempts", tag: tag, summary: "List attempts", description: "Newest first.",
	}, func(call caller, input *attemptListInput) (*body[page[webhook.Attempt]], error) {
		after, err := cursor[webhook.AttemptID](input.After)
		if err != nil {
			return nil, err
		}
		filter := webhook.AttemptFilter{OK: optionalBool(input.OK), After: after, Limit: input.Limit}
		attempts, err := a.Webhooks.Attempts(call, call.Actor, input.id(), filter)
		return answer(pageOf(attempts, func(a webhook.Attempt) string { return a.ID.String() }), err)
	})
	register(a, operation{
		id: "retry-delivery", route: "POST /webhooks/{id}/attempts/{attemptId}/retry", tag: tag, summary: "Retry delivery",
		status: http.StatusAccepted,
	}, func(call caller, input *retryInput) (*nothing, error) {
		return nil, a.Webhooks.Retry(call, call.Actor, input.id(), ident.Parse[webhook.AttemptID](input.AttemptID))
	})
	register(a, operation{
		id: "replay-events", route: "POST /webhooks/{id}/replay", tag: tag, summary: "Replay events", status: http.StatusAccepted,
		description: "Sends again the stored events of a range that the endpoint's present settings cover, up to a million.",
	}, func(call caller, input *endpointInput[replayRange]) (*body[replayed], error) {
		queued, err := a.Webhooks.Replay(call, call.Actor, input.id(), input.Body.From, input.Body.To)
		return answer(replayed{Queued: queued}, err)
	})
	register(a, operation{
		id: "replay-gap", route: "POST /webhooks/{id}/gap/replay", tag: tag, summary: "Replay gap", status: http.StatusAccepted,
		description: "Resumes the endpoint, and sends the stored events of its gap. Answers 409 if it has none.",
	}, func(call caller, input *ByID[webhook.EndpointID]) (*body[replayed], error) {
		queued, err := a.Webhooks.ReplayGap(call, call.Actor, input.id())
		return answer(replayed{Queued: queued}, err)
	})
	register(a, operation{
		id: "dismiss-gap", route: "POST /webhooks/{id}/gap/dismiss", tag: tag, summary: "Dismiss gap", description: "Nothing is sent.",
	}, withID(a.Webhooks.DismissGap))
	register(a, operation{
		id: "adopt-endpoint", route: "POST /webhooks/{id}/adopt", tag: tag, summary: "Adopt endpoint",
		description: "Keeps an orphaned endpoint, in the caller's name. Needs the scopes write and manage.",
	}, withID(a.Webhooks.Adopt))
	a.describeWebhookBodies()
}
