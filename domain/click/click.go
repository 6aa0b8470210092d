// Package click is the use case of following a short link: find it, decide, and record the visit.
// An app that resolves a link, and the link tester, take the same steps.
package click

import (
	"context"
	"net/netip"
	"time"

	"signpost/domain/agent"
	"signpost/domain/domains"
	"signpost/domain/fault"
	"signpost/domain/key"
	"signpost/domain/limit"
	"signpost/domain/link"
	"signpost/domain/route"
	"signpost/domain/visit"
	"signpost/domain/weburl"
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
	Country        string
	// Address is hashed and rate-limited, and never kept.
	Address netip.Addr
	Probe   bool
	// Insists is set for a POST from one of the link's own pages, which no crawler sends.
	Insists  bool
	Password string
	// App is the platform of an app that asks for itself.
	App agent.Platform
}

// Answer is the link and what to do with the visitor.
type Answer struct {
	route.Decision
	// Link is shared with other requests, and must not be changed. It is nil where a domain's own destination answers.
	Link *link.Link
	// Refusal says why a password was not accepted.
	Refusal error
	// Page is set for a hand-off.
	Page *route.Page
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
	seals           sealer
	guessesByClient *limit.Limiter[guesser]
	guessesByLink   *limit.Limiter[link.ID]
}

// Parts are what a Service works with.
type Parts struct {
	Links    Links
	Caps     Caps
	Agents   Classifier
	Screen   weburl.Screen
	Recorder *visit.Recorder
	Salts    *visit.Salts
	// SplitKey never changes, so that a visitor keeps their variant from day to day.
	// Every replica has it, so the key that signs markers is derived from it too.
	SplitKey visit.Salt
}

// NewService returns the click use case.
func NewService(parts Parts) *Service {
	return &Service{
		Parts:           parts,
		seals:           newSealer(parts.SplitKey[:]),
		guessesByClient: limit.New[guesser]("password attempts", 10, time.Minute),
		guessesByLink:   limit.New[link.ID]("password attempts on this link", 600, time.Minute),
	}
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

func (s *Service) follow(ctx context.Context, request *Request, found *link.Link) (answer Answer, err error) {
	now := time.Now()
	markers, query := readMarkers(request.Query)
	visitor := s.describe(request, found, markers, query)
	// The visit that issued the marker gave the password, spent the click and was counted.
	nonce, resumed := s.seals.readSeen(markers.seen, found, visitor.Agent.Platform, now)
	visitor.Unlocked = resumed

	answer = Answer{Link: found, Decision: route.Decide(found, &visitor, now)}
	if found.Guarded() && !resumed {
		if answer, err = s.passGuards(ctx, request, answer, &visitor, now); err != nil {
			return Answer{}, err
		}
	}
	if answer.Installs || answer.Action == route.HandOff {
		if !resumed {
			// Only a counted visit gets a new marker, so that none can be renewed for ever.
			markers.seen, nonce = s.seals.seen(found, visitor.Agent.Platform, now)
		}
		handOver(request, &answer, &visitor, markers.seen, s.seals.install(found, nonce, now), now)
	}
	if counts(request, &answer, resumed) {
		kind := visit.Web
		if visitor.IsApp {
			kind = visit.Open
		}
		s.record(kind, request, &answer, &visitor, markers, now)
	}
	return answer, nil
}

// domainAnswer sends a visitor who names no link to the domain's root or not-found destination, if it has one.
func (s *Service) domainAnswer(request *Request, err error) (Answer, error) {
	destination := request.Domain.Home().OwnDestination(request.Path, s.Screen)
	if destination == "" || !fault.Is(err, fault.NotFound) || key.Reserved(request.Path) {
		return Answer{}, err
	}
	return Answer{Decision: route.Decision{Action: route.Redirect, URL: destination, Reason: "the path names no link"}}, nil
}

func (s *Service) describe(request *Request, found *link.Link, markers markers, query string) route.Visitor {
	visitor := describe(s.Agents, request, found, markers, query)
	if len(found.Split) > 0 {
		visitor.Lot = s.SplitKey.Hash(request.Address, found.ID.String()+" "+request.UserAgent)
	}
	return visitor
}

// counts leaves out the pages that lead to a second request, so that a visitor counts once,
// and the refusals, so that a capped link's clicks stop at its cap.
func counts(request *Request, answer *Answer, resumed bool) bool {
	if isLong(answer.Link) || request.Probe {
		return false
	}
	switch answer.Action {
	case route.Open:
		return true
	case route.Redirect, route.HandOff, route.Preview, route.Withhold:
		return !resumed
	}
	return false
}

func (s *Service) record(kind visit.Kind, request *Request, answer *Answer, visitor *route.Visitor, markers markers, now time.Time) {
	s.Recorder.Record(&visit.Record{
		WorkspaceID: answer.Link.WorkspaceID,
		EndpointID:  answer.Link.EndpointID,
		Visitor:     s.Salts.Visitor(now, request.Address, request.UserAgent),
		Facts: visit.Facts{
			At:          now,
			LinkID:      answer.Link.ID,
			Kind:        kind,
			UserAgent:   request.UserAgent,
			Platform:    visitor.Agent.Platform,
			Bot:         visitor.Agent.Bot,
			OS:          visitor.Agent.OS,
			Browser:     visitor.Agent.Browser,
			InApp:       visitor.Agent.InApp,
			Destination: answer.Destination,
			Variant:     answer.Variant,
			Referrer:    markers.referrerOr(request.Referrer),
			Country:     request.Country,
			Language:    firstLanguage(request.AcceptLanguage),
			QR:          markers.qr,
		},
	})
}
