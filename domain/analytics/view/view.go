// Package view keeps reports by name, and mails them each week.
package view

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/plaintext"
)

const (
	// MaxViews bounds a workspace's saved views.
	MaxViews     = 200
	maxNameChars = 80
)

type viewKind struct{}

// ID identifies a view.
type ID = ident.ID[viewKind]

// Spec is a report's name, filters and period.
type Spec struct {
	Name    string `json:"name"`
	Filters string `json:"filters,omitempty" doc:"As the query of /stats: source=mail&exclude=country:US."`
	stats.Period
}

// View is a saved report, which the whole workspace sees.
type View struct {
	ID ID `json:"id"`
	Spec
	Mailed bool `json:"mailed" doc:"The caller gets it by mail each week."`
}

// Address returns the path and query of the view in the dashboard.
func (s Spec) Address() string {
	query, _ := url.ParseQuery(s.Filters) // Save has checked it
	for name, value := range map[string]string{"range": s.Range, "from": s.From, "to": s.To} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return "/-/analytics?" + query.Encode()
}

// Store keeps views, and who gets them by mail.
type Store interface {
	// SaveView replaces the view of the same name. It fails with a Conflict for one more than limit.
	SaveView(ctx context.Context, workspace account.WorkspaceID, spec Spec, limit int) (ID, error)
	// Views returns them by name, as one member sees them.
	Views(ctx context.Context, workspace account.WorkspaceID, user account.UserID) ([]View, error)
	DeleteView(ctx context.Context, workspace account.WorkspaceID, id ID) error
	// Subscribe makes a first mail due at once, unless the member gets the view already.
	Subscribe(ctx context.Context, workspace account.WorkspaceID, id ID, user account.UserID) error
	Unsubscribe(ctx context.Context, id ID, user account.UserID) error
	// ClaimMail returns a mail that is due and puts it off until retryAt, or returns a NotFound fault.
	ClaimMail(ctx context.Context, retryAt time.Time) (Mail, error)
	SetMailDue(ctx context.Context, mail Mail, at time.Time) error
}

// Service holds the use cases of saved views.
type Service struct {
	store   Store
	reports *stats.Service
	mailer  account.Mailer
	baseURL string
}

// NewService returns the view use cases. mailer is nil on a server that sends no mail.
func NewService(store Store, reports *stats.Service, mailer account.Mailer, baseURL string) *Service {
	return &Service{store: store, reports: reports, mailer: mailer, baseURL: baseURL}
}

// Save keeps a report under its name, in place of any that had the name.
func (s *Service) Save(ctx context.Context, actor account.Actor, spec Spec) (View, error) {
	filters, filtersErr := dimension.ParseQuery(spec.Filters)
	err := cmp.Or(actor.May(account.Write), actor.May(account.Read), plaintext.RequiredLine("name", &spec.Name, maxNameChars), filtersErr, spec.Check())
	if err != nil {
		return View{}, err
	}
	if err := s.reports.CheckFilters(ctx, actor, filters); err != nil {
		return View{}, err
	}
	spec.Filters, spec.TimeZone = filters.Query().Encode(), cmp.Or(spec.TimeZone, actor.TimeZone, s.reports.Zone(actor.WorkspaceID).String())
	id, err := s.store.SaveView(ctx, actor.WorkspaceID, spec, MaxViews)
	if err != nil {
		return View{}, err
	}
	return s.get(ctx, actor, id)
}

// List returns all of the workspace's views, by name.
func (s *Service) List(ctx context.Context, actor account.Actor) ([]View, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	return s.store.Views(ctx, actor.WorkspaceID, actor.UserID)
}

func (s *Service) get(ctx context.Context, actor account.Actor, id ID) (View, error) {
	views, err := s.List(ctx, actor)
	for _, view := range views {
		if view.ID == id {
			return view, nil
		}
	}
	return View{}, cmp.Or[error](err, fault.Missing("view"))
}

// Delete also ends the view's mails.
func (s *Service) Delete(ctx context.Context, actor account.Actor, id ID) error {
	if err := actor.May(account.Write); err != nil {
		return err
	}
	return s.store.DeleteView(ctx, actor.WorkspaceID, id)
}

// SendsMail reports whether views can be mailed.
func (s *Service) SendsMail() bool {
	return s.mailer != nil
}

// SetMailed starts or ends the actor's own weekly mail of a view.
func (s *Service) SetMailed(ctx context.Context, actor account.Actor, id ID, mailed bool) error {
	if err := actor.MayEditSelf(); err != nil {
		return err
	}
	if _, err := s.get(ctx, actor, id); err != nil {
		return err
	}
	switch {
	case !mailed:
		return s.store.Unsubscribe(ctx, id, actor.UserID)
	case !s.SendsMail():
		return fault.New(fault.Conflict, "this server sends no mail; its operator can set SIGNPOST_SMTP_URL")
	}
	return s.store.Subscribe(ctx, actor.WorkspaceID, id, actor.UserID)
}
