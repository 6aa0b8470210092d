package click

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"signpost/domain/fault"
	"signpost/domain/limit"
	"signpost/domain/link"
	"signpost/domain/route"
)

const capTimeout = 5 * time.Second

// Caps counts the clicks of capped links in the database, so that the count is exact across replicas.
type Caps interface {
	// SpendClick takes one of the link's maxClicks, and reports whether one was left.
	SpendClick(ctx context.Context, id link.ID, maxClicks int64) (bool, error)
	HasClickLeft(ctx context.Context, id link.ID, maxClicks int64) (bool, error)
}

type guesser struct {
	link   link.ID
	client netip.Prefix
}

// passGuards learns what a pure decision cannot, whether the password is right and a click is left,
// and decides again.
func (s *Service) passGuards(ctx context.Context, request *Request, answer Answer, visitor *route.Visitor, now time.Time) (Answer, error) {
	guarded := answer.Link
	if answer.Action == route.AskPassword && request.Insists {
		answer.Refusal = s.checkPassword(request, guarded)
		visitor.Unlocked = answer.Refusal == nil
		answer.Decision = route.Decide(guarded, visitor, now)
	}
	if guarded.MaxClicks == 0 || answer.Action == route.Ended {
		return answer, nil
	}

	ask := s.Caps.HasClickLeft
	if answer.Admits() {
		ask = s.Caps.SpendClick
	}
	ctx, cancel := context.WithTimeout(ctx, capTimeout)
	defer cancel()
	left, err := ask(ctx, guarded.ID, guarded.MaxClicks)
	if err != nil {
		return Answer{}, fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "this link cannot be checked right now"), err)
	}
	if !left {
		visitor.CapReached = true
		answer.Decision = route.Decide(guarded, visitor, now)
	}
	return answer, nil
}

func (s *Service) checkPassword(request *Request, guarded *link.Link) error {
	if request.Password == "" {
		return fault.New(fault.Unauthenticated, "this link needs a password")
	}
	if err := s.guessesByClient.Take(guesser{link: guarded.ID, client: limit.Client(request.Address)}); err != nil {
		return err
	}
	if err := s.guessesByLink.Take(guarded.ID); err != nil {
		return err
	}
	if !guarded.OpensWith(request.Password) {
		return fault.New(fault.Forbidden, "that is not the password")
	}
	return nil
}
