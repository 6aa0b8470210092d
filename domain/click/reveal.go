package click

import (
	"context"
	"slices"
	"strings"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/click/route"
	"signpost/domain/link"
)

// LinkInfo is what anyone may know of a link before following it.
type LinkInfo struct {
	Link *link.Link
	// Stop is set for a link that leads nowhere now: it is Disabled, NotStarted, Paused or Ended.
	Stop route.Action
	// URL is empty where a password or a click cap guards it.
	URL string
	// Elsewhere are the other hosts and app schemes that some visitors get. Their full URLs may be meant for a few only.
	Elsewhere []string
}

// AsksToReveal reports whether the path is KEY+. An imported key such as c++ can end in a plus too,
// but the page for KEY wins, so that nobody can take over the page that shows where another's link leads.
func (s *Service) AsksToReveal(ctx context.Context, request *Request) bool {
	revealed, endsInPlus := strings.CutSuffix(request.Path, "+")
	if !endsInPlus {
		return false
	}
	domain := request.Domain.Home().ID
	if found, err := s.Links.Find(ctx, domain, revealed); !fault.Is(err, fault.NotFound) {
		// A pattern takes any value, so there docs/c++ is a visit, and not a question about docs/c+.
		return err != nil || len(found.Params) == 0 || !strings.HasSuffix(revealed, "+")
	}
	_, err := s.Links.Find(ctx, domain, request.Path)
	return err != nil
}

// Reveal says where the link at KEY+ leads. It counts no visit and spends no click.
func (s *Service) Reveal(ctx context.Context, request *Request) (LinkInfo, error) {
	found, err := s.Links.Find(ctx, request.Domain.Home().ID, strings.TrimSuffix(request.Path, "+"))
	if err != nil {
		return LinkInfo{}, err
	}
	switch decision := route.Decide(found, &route.Visitor{Probe: true}, time.Now()); {
	case decision.Action == route.Withhold:
		return LinkInfo{Link: found}, nil
	case decision.Action == route.Ended && decision.URL != "":
		return LinkInfo{Link: found, URL: decision.URL}, nil
	case slices.Contains([]route.Action{route.Disabled, route.NotStarted, route.Paused, route.Ended}, decision.Action):
		return LinkInfo{Link: found, Stop: decision.Action}, nil
	}
	info := LinkInfo{Link: found, URL: found.URL}
	for destination := range found.Destinations() {
		if place := PlaceOf(destination); place != PlaceOf(found.URL) && !slices.Contains(info.Elsewhere, place) {
			info.Elsewhere = append(info.Elsewhere, place)
		}
	}
	return info, nil
}

// PlaceOf returns a URL's host, in Punycode and without user-info so that it cannot pass for another; or its app's scheme.
func PlaceOf(destination string) string {
	if weburl.IsWeb(destination) {
		return weburl.Canonical(weburl.Host(destination))
	}
	scheme, _, _ := strings.Cut(destination, ":")
	return scheme + ":"
}
