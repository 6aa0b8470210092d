package health

import (
	"context"
	"hash/crc32"
	"slices"
	"time"

	"signpost/domain/base/weburl"
	"signpost/domain/link"
)

// hostPause is the least time between one request to a host and the next.
const hostPause = 500 * time.Millisecond

// Outcome is what one request says of a destination. A greater one is worse.
type Outcome int

// The outcomes.
const (
	Alive Outcome = iota
	// Unclear is for an answer that a person might not get, such as a refusal of robots.
	Unclear
	Dead
)

// Answer is an Outcome, and why it is not Alive.
type Answer struct {
	Outcome Outcome
	Reason  string
}

// Prober requests a web page.
type Prober interface {
	Probe(ctx context.Context, url string) Answer
}

// finding is the worst answer among a link's destinations.
type finding struct {
	Answer
	url string
}

// probeDestinations never requests the destinations of a guarded link, since one may work only once, or be a secret.
func probeDestinations(ctx context.Context, l *link.Link, probe func(context.Context, string) Answer) (worst finding) {
	if l.Guarded() {
		return finding{Answer: Answer{Unclear, "a link with a password or a click cap is not checked"}}
	}
	destinations := webDestinations(l)
	if len(destinations) == 0 {
		return finding{Answer: Answer{Unclear, "the link has no web destination to check"}}
	}
	for _, url := range destinations {
		if answer := probe(ctx, url); answer.Outcome > worst.Outcome {
			worst = finding{Answer: answer, url: url}
		}
	}
	return worst
}

func webDestinations(l *link.Link) (urls []string) {
	for url := range l.Destinations() {
		needsValue := l.Pattern() != nil && weburl.Placeholder.MatchString(url)
		if weburl.IsWeb(url) && !needsValue && !slices.Contains(urls, url) {
			urls = append(urls, url)
		}
	}
	return urls
}

// probeThrottled sends a host one request at a time, with a pause after each.
func (s *Service) probeThrottled(ctx context.Context, url string) Answer {
	lock := s.hostLocks[crc32.ChecksumIEEE([]byte(weburl.Host(url)))%uint32(len(s.hostLocks))]
	select {
	case lock <- struct{}{}:
		defer func() { time.AfterFunc(hostPause, func() { <-lock }) }()
		return s.Prober.Probe(ctx, url)
	case <-ctx.Done():
		return Answer{Unclear, "was not reached in time"}
	}
}
