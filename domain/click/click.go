// Package click is the use case of following a short link: find it, decide, and record the visit.
package click

import (
	"context"
	"net/netip"
	"time"

	"signpost/domain/agent"
	"signpost/domain/domains"
	"signpost/domain/limit"
	"signpost/domain/link"
	"signpost/domain/route"
	"signpost/domain/visit"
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
}

// Answer is the link and what to do with the visitor.
type Answer struct {
	route.Decision
	// Link is shared with other requests, and must not be changed.
	Link *link.Link
	// Refusal says why a password was not accepted.
	Refusal error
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
	guessesByClient *limit.Limiter[guesser]
	guessesByLink   *limit.Limiter[link.ID]
}

// Parts are what a Service works with.
type Parts struct {
	Links    Links
	Caps     Caps
	Agents   Classifier
	Recorder *visit.Recorder
	Salts    *visit.Salts
	// SplitKey never changes, so that a visitor keeps their variant from day to day.
	SplitKey visit.Salt
}

// NewService returns the click use case.
func NewService(parts Parts) *Service {
	return &Service{
		Parts:           parts,
		guessesByClient: limit.New[guesser]("password attempts", 10, time.Minute),
		guessesByLink:   limit.New[link.ID]("password attempts on this link", 600, time.Minute),
	}
}

// Follow decides what the visitor gets. If that is a visit, it is in the journal before Follow returns.
func (s *Service) Follow(ctx context.Context, request *Request) (Answer, error) {
	found, err := s.Links.Find(ctx, request.Domain.ID, request.Path)
	if err != nil {
		return Answer{}, err
	}
	now := time.Now()
	markers, query := readMarkers(request.Query)
	visitor := s.describe(request, found, markers, query)

	answer := Answer{Link: found, Decision: route.Decide(found, &visitor, now)}
	if found.Guarded() {
		if answer, err = s.passGuards(ctx, request, answer, &visitor, now); err != nil {
			return Answer{}, err
		}
	}
	if isVisit(answer.Action) && !request.Probe {
		s.record(request, &answer, &visitor, markers, now)
	}
	return answer, nil
}

func (s *Service) describe(request *Request, found *link.Link, markers markers, query string) route.Visitor {
	visitor := route.Visitor{
		Agent:          s.Agents.Classify(request.UserAgent),
		Country:        request.Country,
		AcceptLanguage: request.AcceptLanguage,
		Query:          query,
		Probe:          request.Probe,
		DeviceChecked:  markers.device != "" || request.Insists,
	}
	if visitor.Agent.MacSafari && markers.device == DeviceIPad {
		visitor.Agent.Platform, visitor.Agent.IPad, visitor.Agent.OS = agent.IOS, true, "iOS"
	}
	if request.Insists && found.Guarded() {
		visitor.Agent.Bot, visitor.Agent.ChatCrawler = false, false
	}
	if len(found.Split) > 0 {
		visitor.Lot = s.SplitKey.Hash(request.Address, found.ID.String()+" "+request.UserAgent)
	}
	return visitor
}

// isVisit leaves out the pages that lead to a second request, so that a visitor counts once,
// and the refusals, so that a capped link's clicks stop at its cap.
func isVisit(action route.Action) bool {
	return action == route.Redirect || action == route.HandOff || action == route.Preview || action == route.Withhold
}

func (s *Service) record(request *Request, answer *Answer, visitor *route.Visitor, markers markers, now time.Time) {
	s.Recorder.Record(&visit.Record{
		WorkspaceID: answer.Link.WorkspaceID,
		EndpointID:  answer.Link.EndpointID,
		Visitor:     s.Salts.Visitor(now, request.Address, request.UserAgent),
		Facts: visit.Facts{
			At:          now,
			LinkID:      answer.Link.ID,
			Kind:        visit.Web,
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
