package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"

	"signpost/domain/link/health"
)

// "bot" keeps this request out of the destination's visitor counts.
const probeAgent = "Mozilla/5.0 (compatible; Signpost-Link-Check-Bot/1.0)"

// Prober implements health.Prober.
type Prober struct {
	client *http.Client
}

// NewProber returns a Prober whose every hop passes g.
func NewProber(g *Guard) *Prober {
	return &Prober{client: &http.Client{Transport: g.Transport(), Timeout: fetchTimeout, CheckRedirect: followWebRedirects}}
}

// Probe sends a GET, since some servers answer a HEAD with 404 for a page that they have. It reads no body.
func (p *Prober) Probe(ctx context.Context, url string) health.Answer {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return health.Answer{Outcome: health.Unclear, Reason: "cannot be requested"}
	}
	request.Header.Set("User-Agent", probeAgent)
	request.Header.Set("Accept", "text/html, */*")
	response, err := p.client.Do(request)
	switch {
	case err != nil && ctx.Err() != nil:
		return health.Answer{Outcome: health.Unclear, Reason: "was not reached in time"}
	case err != nil:
		return answerOfError(err)
	}
	_ = response.Body.Close()
	return answerOfStatus(response.StatusCode)
}

func answerOfStatus(status int) health.Answer {
	reason := fmt.Sprintf("answers %d %s", status, http.StatusText(status))
	switch {
	case status < http.StatusMultipleChoices:
		return health.Answer{Outcome: health.Alive}
	case status == http.StatusNotFound || status == http.StatusGone:
		return health.Answer{Outcome: health.Dead, Reason: reason}
	}
	return health.Answer{Outcome: health.Unclear, Reason: reason}
}

// answerOfError never quotes the error, which may tell of the operator's network.
func answerOfError(err error) health.Answer {
	lookUp, isLookUp := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, errPrivate):
		return health.Answer{Outcome: health.Unclear, Reason: "is on a private network, which this server may not reach"}
	case errors.Is(err, errRedirects):
		// A site that wants a cookie sends a robot round in circles.
		return health.Answer{Outcome: health.Unclear, Reason: "redirects too often"}
	case isLookUp && lookUp.IsNotFound:
		return health.Answer{Outcome: health.Dead, Reason: "is on a host that does not exist"}
	case isLookUp:
		return health.Answer{Outcome: health.Unclear, Reason: "could not be looked up in the DNS"}
	case errors.Is(err, syscall.ENETUNREACH):
		return health.Answer{Outcome: health.Unclear, Reason: "could not be tried, since this server has no route to it"}
	case isCertificate:
		return health.Answer{Outcome: health.Dead, Reason: "has a bad certificate"}
	}
	return health.Answer{Outcome: health.Dead, Reason: "does not answer"}
}

// followWebRedirects stops at a redirect into an app, which then counts as the answer.
func followWebRedirects(next *http.Request, via []*http.Request) error {
	if next.URL.Scheme != "http" && next.URL.Scheme != "https" {
		return http.ErrUseLastResponse
	}
	return limitRedirects(next, via)
}
