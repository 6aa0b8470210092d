// Package click is the use case of following a short link: find it, decide, and record the visit.
// An app that resolves a link, and the link tester, take the same steps.
package click

import (
	"context"
	"net/netip"
	"time"

	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/base/password"
	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
	"signpost/domain/click/route"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

// Request is a visitor's request. Its strings may be reused once Follow returns, so nothing keeps them.
type Request struct {
	Domain *domains.Domain
	// Path is the decoded path without its first slash.
	Path           string
	Query          string
	UserAgent      string
	AcceptLanguage string
	Referrer       string
	visit.Place
	// Address is hashed and rate-limited, and never kept.
	Address netip.Addr
	Probe   bool
	// Confirmed is set for a POST from one of the link's own pages, which no crawler sends.
	Confirmed bool
	Password  string
	// Cookies is the Cookie header.
	Cookies string
	// App is the platform of an app that calls the API to resolve a link.
	App agent.Platform
}

// Answer is the link and what to do with the visitor.
type Answer struct {
	route.Decision
	// Link is shared with other requests, and must not be changed. It is nil where a domain's own destination answers.
	Link *link.Link
	// ClickID is set for a person on a link that tracks conversions.
	ClickID string
	// PasswordError says why a password was not accepted.
	PasswordError error
	Cookies       []Cookie
	// Page is set for a hand-off.
	Page *route.Page
	// PhoneURL is the content of the QR code that a desktop visitor is shown.
	PhoneURL string
	// Tester is set, and nothing else, when the visitor asked what the link does in place of following it.
	Tester bool
}

// Links finds the link that a path means, or returns a NotFound or Unavailable fault.
type Links interface {
	Find(ctx context.Context, domain domains.ID, path string) (*link.Link, error)
}

// Classifier reads User-Agent headers.
type Classifier interface {
	Classify(header string) agent.Agent
}

// Service follows links.
type Service struct {
	Parts
	signer    signer
	passwords *password.Checker[link.ID]
}

// Parts are what a Service works with.
type Parts struct {
	Links       Links
	Caps        Caps
	Redemptions Redemptions
	Agents      Classifier
	// Screen is for the destinations of long links, and DomainScreen for a domain's own.
	Screen, DomainScreen weburl.Screen
	Recorder             *visit.Recorder
	Salts                *visit.Salts
	Workspaces           Workspaces
	// SplitKey never changes, so that a visitor keeps their variant from day to day.
	// Every replica has it, so the key that signs markers is derived from it too.
	SplitKey visit.Salt
}

// NewService returns the click use case.
func NewService(parts Parts) *Service {
	return &Service{Parts: parts, signer: newSigner(parts.SplitKey[:]), passwords: password.NewChecker[link.ID]("link")}
}

// Follow decides what the visitor gets. If that is a visit, it is in the journal before Follow returns.
func (s *Service) Follow(ctx context.Context, request *Request) (Answer, error) {
	found, err := find(ctx, s.Links, s.Screen, request)
	switch {
	case asksForTester(request, found, err):
		return Answer{Tester: true}, nil
	case err != nil:
		return s.domainAnswer(request, err)
	}
	return s.follow(ctx, request, found)
}

// attempt is the state of one request for a link.
type attempt struct {
	request *Request
	link    *link.Link
	now     time.Time
	markers markers
	visitor route.Visitor
	// resumed is zero unless the request resumes a visit that has been counted.
	resumed countedVisit

	// The rest is for a guarded link.
	browser BrowserID
	// grant identifies the spent click or the password entry that let the person in. It follows them to another browser.
	grant         int64
	usedPass      bool
	passwordError error
	cookies       []Cookie
}

func (s *Service) follow(ctx context.Context, request *Request, found *link.Link) (Answer, error) {
	c := s.begin(request, found)
	if err := s.checkGuards(ctx, &c); err != nil {
		return Answer{}, err
	}
	s.assignClickID(&c)
	decision := route.Decide(found, &c.visitor, c.now)
	if err := s.applyCap(ctx, &c, &decision); err != nil {
		return Answer{}, err
	}
	answer := Answer{Decision: decision, Link: found, ClickID: c.visitor.ClickID, PasswordError: c.passwordError, Cookies: c.cookies}
	if decision.Installs || decision.Action == route.HandOff {
		addResumeTokens(request, &answer, &c.visitor, s.issueTokens(&c))
	}
	if decision.Action == route.ShowCode {
		answer.PhoneURL = s.phoneURL(&c)
	}
	if c.counts(&decision) {
		s.record(c.kind(), &c, &decision)
	}
	return answer, nil
}

func (s *Service) begin(request *Request, found *link.Link) attempt {
	c := attempt{request: request, link: found, now: time.Now()}
	var query string
	c.markers, query = readMarkers(request.Query)
	c.visitor = newVisitor(s.Agents, request, found, c.markers, query)
	if len(found.Split) > 0 {
		c.visitor.SplitHash = s.SplitKey.Hash(request.Address, found.ID.String()+" "+request.UserAgent)
	}
	c.resumed = s.signer.readSeen(c.markers.seen, found, request.Address, c.now)
	return c
}

// domainAnswer sends a visitor who names no link to the domain's root or not-found destination, if it has one.
func (s *Service) domainAnswer(request *Request, err error) (Answer, error) {
	destination := request.Domain.Home().OwnDestination(request.Path, s.DomainScreen)
	if destination == "" || !fault.Is(err, fault.NotFound) || key.Reserved(request.Path) {
		return Answer{}, err
	}
	destination = route.WithTracking(destination, request.Query)
	return Answer{Decision: route.Decision{Action: route.Redirect, URL: destination, Reason: "the path names no link"}}, nil
}

func (c *attempt) kind() visit.Kind {
	if c.visitor.IsApp {
		return visit.Open
	}
	return visit.Web
}

// counts leaves out refusals, and the pages that lead to a second request, so that a visitor counts once.
func (c *attempt) counts(decision *route.Decision) bool {
	if c.link.Long || c.request.Probe {
		return false
	}
	switch decision.Action {
	case route.Open:
		return true
	case route.Redirect, route.HandOff, route.ShowCode, route.Preview, route.Withhold:
		return c.resumed.nonce == nil
	case route.Confirm:
		return c.visitor.Agent.Bot
	}
	return false
}

func (s *Service) record(kind visit.Kind, c *attempt, decision *route.Decision) {
	request, client := c.request, &c.visitor.Agent
	if s.isOwn(request, c.link.WorkspaceID) {
		return
	}
	day := visit.DayIn(c.now, s.Workspaces.Zone(c.link.WorkspaceID))
	s.Recorder.Record(&visit.Record{
		WorkspaceID: c.link.WorkspaceID,
		EndpointID:  c.link.EndpointID,
		Visitor:     s.Salts.Visitor(day, request.Address, request.UserAgent),
		DaysAhead:   day - visit.DayOf(c.now),
		Facts: visit.Facts{
			At:          c.now,
			LinkID:      c.link.ID,
			Kind:        kind,
			UserAgent:   request.UserAgent,
			Platform:    client.Platform,
			Bot:         client.Bot,
			OS:          client.OS,
			Browser:     client.Browser,
			InApp:       client.InApp,
			Destination: decision.Destination,
			Variant:     decision.Variant,
			Referrer:    c.markers.referrerOr(request.Referrer),
			Country:     request.Country,
			Region:      request.Region,
			City:        request.City,
			Language:    languageCode(request.AcceptLanguage),
			QR:          c.markers.qr,
			UTM:         decision.UTM(c.link),
			ClickID:     c.visitor.ClickID,
			SharedBy:    c.link.SharedBy,
			Params:      visit.Params(c.link.Params.Query()),
		},
	})
}
