package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/account"
	"signpost/domain/base/ident"
)

// body is an input or an answer that is nothing but its JSON.
type body[Value any] struct {
	Body Value
}

// answer turns a use case's results into an operation's.
func answer[Value any](value Value, err error) (*body[Value], error) {
	return &body[Value]{Body: value}, err
}

// nothing is an operation's empty input, or its answer of 204.
type nothing struct{}

// saved is the answer of an operation that makes a thing, or finds that it exists.
type saved[Value any] struct {
	Status int
	Body   Value
}

func answerSaved[Value any](value Value, isNew bool, err error) (*saved[Value], error) {
	if isNew {
		return &saved[Value]{Status: http.StatusCreated, Body: value}, err
	}
	return &saved[Value]{Status: http.StatusOK, Body: value}, err
}

// located is an answer that may say where to read its thing again.
type located[Value any] struct {
	Status   int
	Location string `header:"Location"`
	Body     Value
}

// respond is the output of an operation that writes its own answer through Fiber.
func respond(write func()) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(huma.Context) { write() }}
}

// ByID is the part of an input that names one thing. Huma reads only exported embedded types.
type ByID[ID ~int64] struct {
	// Text is parsed here and not by Huma, so that a malformed id gives 404.
	Text string `path:"id"`
}

func (p ByID[ID]) id() ID {
	return ident.Parse[ID](p.Text)
}

// byTextID is the input of an operation on a token or an invitation, whose ids are not numbers.
type byTextID struct {
	ID string `path:"id"`
}

// patchInput is the input of a merge patch. Huma checks it as a Patch, and the use case applies it as it came.
type patchInput[ID ~int64, Patch any] struct {
	ByID[ID]
	Body    Patch
	RawBody []byte
}

// withNoInput makes a handler of a use case that takes only the actor.
func withNoInput[Result any](use func(context.Context, account.Actor) (Result, error)) func(caller, *nothing) (*body[Result], error) {
	return func(call caller, _ *nothing) (*body[Result], error) {
		return answer(use(call, call.Actor))
	}
}

// withBody makes a handler of a use case that takes the request's body.
func withBody[Request, Result any](
	use func(context.Context, account.Actor, Request) (Result, error),
) func(caller, *body[Request]) (*body[Result], error) {
	return func(call caller, input *body[Request]) (*body[Result], error) {
		return answer(use(call, call.Actor, input.Body))
	}
}

// withID makes a handler of a use case that takes the id in the path.
func withID[ID ~int64, Result any](
	use func(context.Context, account.Actor, ID) (Result, error),
) func(caller, *ByID[ID]) (*body[Result], error) {
	return func(call caller, input *ByID[ID]) (*body[Result], error) {
		return answer(use(call, call.Actor, input.id()))
	}
}

// deleteByID is withID for a use case that has no result.
func deleteByID[ID ~int64](use func(context.Context, account.Actor, ID) error) func(caller, *ByID[ID]) (*nothing, error) {
	return func(call caller, input *ByID[ID]) (*nothing, error) {
		return nil, use(call, call.Actor, input.id())
	}
}

// optionalBool reads a parameter whose enum is true and false.
func optionalBool(text string) *bool {
	if text == "" {
		return nil
	}
	return new(text == "true")
}
