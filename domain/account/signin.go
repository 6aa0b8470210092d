package account

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
)

const (
	signInLifetime = 30 * time.Minute
	setUpLifetime  = 24 * time.Hour
)

// SignedIn is a new session.
type SignedIn struct {
	Actor Actor
	// Session is the JWT for the browser's cookie.
	Session     string
	PendingLink []byte
}

// AskSignIn is MailSignIn for a form that anyone can send. Where strangers cannot sign up they get no mail, and a
// member's goes in the background, so that neither an error nor a wait tells who is one. Its failure goes to failed.
func (s *Service) AskSignIn(ctx context.Context, email string, client netip.Addr, failed func(error)) error {
	email, err := s.allowMail(email, client)
	if err != nil {
		return err
	}
	if s.Policy.OpenSignup {
		return s.MailSignIn(ctx, email)
	}
	known, err := s.store.IsMember(ctx, email)
	if !known && s.mailIsFailing.Load() {
		// A member's mail would fail and not count, so a stranger's must not either.
		s.mailsByMailbox.Refund(Mailbox(email))
	}
	if known {
		go func() {
			if err := s.MailSignIn(context.WithoutCancel(ctx), email); err != nil {
				failed(err)
			}
		}()
	}
	return err
}

// MailSignIn mails a URL that signs its holder in. email must have passed CleanEmail.
func (s *Service) MailSignIn(ctx context.Context, email string) error {
	return s.mailTicket(ctx, Ticket{Purpose: SignIn, Email: email}, "Sign in to Signpost", "sign in")
}

// SignInURL returns the URL that MailSignIn would send. It is for a command only.
func (s *Service) SignInURL(ctx context.Context, email string) (string, error) {
	return s.ticketURL(ctx, Ticket{Purpose: SignIn, Email: email}, signInLifetime)
}

// MailConfirmation mails a stranger a URL that makes their link and signs them in.
// prepare checks and encodes the link; it runs only for a client that is within its limit.
func (s *Service) MailConfirmation(ctx context.Context, email string, client netip.Addr, prepare func() ([]byte, error)) error {
	if !s.Policy.OpenSignup {
		return fault.New(fault.Unauthenticated, "only members can make links here; sign in, or send a token")
	}
	if err := s.pendingByClient.Take(limit.Client(client)); err != nil {
		return err
	}
	pending, err := prepare()
	if err != nil {
		return err
	}
	if email, err = s.allowMail(email, client); err != nil {
		return err
	}
	return s.mailTicket(ctx, Ticket{Purpose: SignIn, Email: email, PendingLink: pending}, "Confirm your short link", "confirm your short link")
}

// SignIn spends a mailed ticket.
func (s *Service) SignIn(ctx context.Context, token string) (SignedIn, error) {
	if s.Policy.RequireSSO {
		return SignedIn{}, ErrSSORequired
	}
	ticket, err := s.spendTicket(ctx, SignIn, token)
	if err != nil {
		return SignedIn{}, err
	}
	switch {
	case !s.Policy.OpenSignup:
		return s.admit(ctx, ticket, Joined, NoClaim)
	case len(ticket.PendingLink) > 0:
		// Anyone can ask for a link in another's name, so it stays out of the teams that they have joined.
		return s.admit(ctx, ticket, OwnedOrNew, NoClaim)
	default:
		return s.admit(ctx, ticket, JoinedOrNew, NoClaim)
	}
}

// PendingLinkWorkspace returns the name of the workspace that a ticket's link will be made in, or "" for a new one.
func (s *Service) PendingLinkWorkspace(ctx context.Context, ticket Ticket) (string, error) {
	return s.store.OldestOwnedWorkspace(ctx, ticket.Email)
}

// SetUpURL returns a URL whose holder becomes the operator, or "" once there is one.
func (s *Service) SetUpURL(ctx context.Context) (string, error) {
	if has, err := s.store.HasOperator(ctx); has || err != nil {
		return "", err
	}
	return s.ticketURL(ctx, Ticket{Purpose: SetUp}, setUpLifetime)
}

// SetUp spends the set-up ticket, and makes the account with this address the operator.
func (s *Service) SetUp(ctx context.Context, token, email string) (SignedIn, error) {
	email, err := CleanEmail(email)
	if err != nil {
		return SignedIn{}, err
	}
	ticket, err := s.spendTicket(ctx, SetUp, token)
	if err != nil {
		return SignedIn{}, err
	}
	ticket.Email = email
	return s.admit(ctx, ticket, OwnedOrNew, Claim)
}

func (s *Service) admit(ctx context.Context, ticket Ticket, choice WorkspaceChoice, claim OperatorClaim) (SignedIn, error) {
	member, err := s.store.Enrol(ctx, ticket.Email, choice, claim)
	if err != nil {
		return SignedIn{}, err
	}
	signedIn, err := s.StartSession(ctx, member.UserID, member.WorkspaceID)
	signedIn.PendingLink = ticket.PendingLink
	return signedIn, err
}

func (s *Service) allowMail(email string, client netip.Addr) (string, error) {
	if s.Policy.RequireSSO {
		return "", ErrSSORequired
	}
	email, err := CleanEmail(email)
	if err != nil {
		return "", err
	}
	if err := s.mailsByClient.Take(limit.Client(client)); err != nil {
		return "", err
	}
	return email, s.mailsByMailbox.Take(Mailbox(email))
}

// mailTicket puts nothing that the asker typed into the mail, so that the form cannot carry spam.
func (s *Service) mailTicket(ctx context.Context, ticket Ticket, subject, action string) error {
	url, err := s.ticketURL(ctx, ticket, signInLifetime)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Open this address to %s:\n\n%s\n\nIt works once, for %.0f minutes. If you did not ask for it, ignore this mail.\n",
		action, url, signInLifetime.Minutes())
	err = s.mailer.Send(ctx, ticket.Email, subject, text)
	s.mailIsFailing.Store(err != nil)
	if err != nil {
		s.mailsByMailbox.Refund(Mailbox(ticket.Email))
		return fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "the mail could not be sent; try again later"), err)
	}
	return nil
}
