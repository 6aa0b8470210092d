package abuse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link"
)

// Suspect is a link of any workspace, as the operator sees it.
type Suspect struct {
	ID              link.ID  `json:"id"`
	ShortURL        string   `json:"shortUrl"`
	Destinations    []string `json:"destinations" doc:"Everywhere that it can lead, its url first. Empty once it is deleted."`
	Creator         string   `json:"creator" doc:"The email address of the account that made it."`
	Deleted         bool     `json:"deleted,omitempty"`
	Disabled        bool     `json:"disabled,omitempty"`
	CreatorDisabled bool     `json:"creatorDisabled,omitempty"`
	Blocked         bool     `json:"blocked,omitempty" doc:"A destination is on the blocklist."`

	DomainID domains.ID `json:"-"`
	Key      string     `json:"-"`
}

// Account is an account that is disabled.
type Account struct {
	ID    account.UserID `json:"id"`
	Email string         `json:"email"`
}

// DisableStore switches links and accounts off and on, and tells every process.
type DisableStore interface {
	Suspect(ctx context.Context, id link.ID) (Suspect, error)
	SetLinkDisabled(ctx context.Context, id link.ID, disabled bool) error
	// DisabledLinks returns the live ones before an id, or from the last for 0, newest first.
	DisabledLinks(ctx context.Context, before link.ID, limit int) ([]Suspect, error)
	// SetAccountDisabled also withdraws the invitations that a disabled account has sent.
	SetAccountDisabled(ctx context.Context, email string, disabled bool) error
	// DisabledAccounts is DisabledLinks for accounts.
	DisabledAccounts(ctx context.Context, before account.UserID, limit int) ([]Account, error)
}

// SetLinkDisabled switches the link at a short URL off or on, whichever workspace has it.
func (s *Service) SetLinkDisabled(ctx context.Context, actor account.Actor, shortURL string, disabled bool) (Suspect, error) {
	if err := actor.MayOperate(); err != nil {
		return Suspect{}, err
	}
	found, err := s.find(ctx, shortURL)
	if err != nil {
		return Suspect{}, err
	}
	if err := s.Store.SetLinkDisabled(ctx, found.ID, disabled); err != nil {
		return Suspect{}, err
	}
	suspect, err := s.Store.Suspect(ctx, found.ID)
	s.present(&suspect)
	return suspect, err
}

// SetAccountDisabled stops an account's sessions, its tokens and the links that it made, or lets them work again.
func (s *Service) SetAccountDisabled(ctx context.Context, actor account.Actor, email string, disabled bool) error {
	if err := actor.MayOperate(); err != nil {
		return err
	}
	email, err := account.CleanEmail(email)
	if err != nil {
		return err
	}
	switch operator, err := s.Store.OperatorEmail(ctx); {
	case err != nil:
		return err
	case disabled && email == operator:
		return fault.Field("email", "is the operator's, who could then not enable it again")
	}
	err = s.Store.SetAccountDisabled(ctx, email, disabled)
	if fault.Is(err, fault.NotFound) {
		return fault.Field("email", "belongs to no account")
	}
	return err
}

// DisabledLinks returns a page of the links that are disabled one by one, newest first.
func (s *Service) DisabledLinks(ctx context.Context, actor account.Actor, after link.ID, limit int) ([]Suspect, error) {
	if err := actor.MayOperate(); err != nil {
		return nil, err
	}
	suspects, err := s.Store.DisabledLinks(ctx, after, limit)
	for i := range suspects {
		s.present(&suspects[i])
	}
	return suspects, err
}

// DisabledAccounts returns a page of the disabled accounts, newest first.
func (s *Service) DisabledAccounts(ctx context.Context, actor account.Actor, after account.UserID, limit int) ([]Account, error) {
	if err := actor.MayOperate(); err != nil {
		return nil, err
	}
	return s.Store.DisabledAccounts(ctx, after, limit)
}

func (s *Service) present(suspect *Suspect) {
	suspect.ShortURL = cmp.Or(suspect.ShortURL, s.Domains.ByID(suspect.DomainID).ShortURL(suspect.Key))
	suspect.Blocked = slices.ContainsFunc(suspect.Destinations, s.Blocklist.Blocks)
}

// find takes a short URL as a visitor got it. A host that is not served here is refused,
// so that another shortener's link is never taken for one of ours with the same key.
func (s *Service) find(ctx context.Context, shortURL string) (*link.Link, error) {
	place, err := s.Domains.Locate(shortURL)
	if err != nil {
		return nil, fault.At("url", err)
	}
	errNotOurs := fault.Field("url", "is not a short link of this server")
	if !place.Named {
		return nil, errNotOurs
	}
	found, err := s.Links.Find(ctx, place.Domain.Home().ID, strings.TrimSuffix(place.Path, "+"))
	if fault.Is(err, fault.NotFound) {
		return nil, errNotOurs
	}
	return found, err
}
