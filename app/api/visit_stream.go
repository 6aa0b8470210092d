package api

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
)

const eventStream = "text/event-stream"

type visitStreamInput struct {
	VisitFilter
	After       string `query:"after" doc:"A visit's id or a list's next; 0 for all visits. Left out, the stream starts now."`
	LastEventID string `header:"Last-Event-ID" doc:"Takes the place of after, as a client sends it when it reconnects."`
}

func (a *API) mountVisitStream() {
	follower := visit.NewFollower(a.Visits)
	register(a, operation{
		id: "stream-visits", route: "GET /visits/stream", tag: "Visits", summary: "Stream visits", filters: true,
		description: "Server-sent events. The stream ends when the server stops or the token is revoked.",
		responses:   fileResponse("A message for each visit, whose id is the visit's and whose data is its JSON.", eventStream),
	}, func(call caller, input *visitStreamInput) (*huma.StreamResponse, error) {
		return a.streamVisits(call, follower, input)
	})
}

func (a *API) streamVisits(call caller, follower *visit.Follower, input *visitStreamInput) (*huma.StreamResponse, error) {
	resume := cmp.Or(input.LastEventID, input.After)
	filter, filterErr := input.parse(a, call)
	after, afterErr := cursor[visit.ID](resume)
	if err := cmp.Or(filterErr, afterErr); err != nil {
		return nil, err
	}
	start := &after
	if resume == "" {
		start = nil
	}
	feed, err := follower.Open(call, call.Actor, filter, start)
	token := BearerToken(call.request)
	identify := func(ctx context.Context) (account.Actor, error) {
		return a.Accounts.Authenticate(ctx, account.APIToken, token)
	}
	return respond(func() {
		call.request.Set(fiber.HeaderContentType, eventStream)
		a.server.Stream(call.request, func(ctx context.Context, out *bufio.Writer) error {
			defer feed.Close()
			for visits, err := range feed.Pages(ctx, identify) {
				if err != nil {
					return err
				}
				if err := writeVisitEvents(out, visits, feed.Cursor()); err != nil {
					return err
				}
			}
			return nil
		})
	}), err
}

// writeVisitEvents leaves write errors to Flush, which reports the first.
func writeVisitEvents(out *bufio.Writer, visits []visit.Visit, cursor visit.ID) error {
	if len(visits) == 0 {
		// An id with no data is no message, but it lets a client resume even before its first visit.
		fmt.Fprintf(out, "id: %s\n\n", cursor)
	}
	for i := range visits {
		data, err := json.Marshal(&visits[i])
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "id: %s\ndata: %s\n\n", visits[i].ID, data)
	}
	return out.Flush()
}
