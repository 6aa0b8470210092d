package account

import (
	"context"
	"crypto/rand"
	"time"

	"signpost/domain/base/fault"
)

// Ticket is the row behind a URL that works once.
type Ticket struct {
	ID      string
	Purpose Purpose
	Email   string
	// PendingLink is the link that was asked for before the address was proved, as package link encodes it.
	PendingLink []byte
	ExpiresAt   time.Time
}

// TicketStore keeps tickets.
type TicketStore interface {
	AddTicket(ctx context.Context, ticket Ticket) error
	Ticket(ctx context.Context, id string) (Ticket, error)
	// SpendTicket succeeds for exactly one caller.
	SpendTicket(ctx context.Context, id string) error
}

var errTicketGone = fault.New(fault.Gone, "this link has expired or was already used")

// Ticket returns the ticket that a token names without spending it, because mail scanners open every URL.
func (s *Service) Ticket(ctx context.Context, purpose Purpose, token string) (Ticket, error) {
	id, err := s.signer.Verify(purpose, token)
	if err != nil {
		return Ticket{}, errTicketGone
	}
	ticket, err := s.store.Ticket(ctx, id)
	if fault.Is(err, fault.NotFound) {
		return Ticket{}, errTicketGone
	}
	return ticket, err
}

func (s *Service) spendTicket(ctx context.Context, purpose Purpose, token string) (Ticket, error) {
	ticket, err := s.Ticket(ctx, purpose, token)
	if err != nil {
		return Ticket{}, err
	}
	err = s.store.SpendTicket(ctx, ticket.ID)
	if fault.Is(err, fault.NotFound) {
		return Ticket{}, errTicketGone
	}
	return ticket, err
}

// ticketURL stores a ticket and returns the address of its page.
func (s *Service) ticketURL(ctx context.Context, ticket Ticket, lifetime time.Duration) (string, error) {
	ticket.ID = rand.Text()
	ticket.ExpiresAt = time.Now().Add(lifetime)
	if err := s.store.AddTicket(ctx, ticket); err != nil {
		return "", err
	}
	token, err := s.signer.Sign(ticket.Purpose, ticket.ID, ticket.ExpiresAt)
	return s.Policy.BaseURL + "/-/" + string(ticket.Purpose) + "/" + token, err
}
