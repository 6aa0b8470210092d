package doctor

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"signpost/domain/account"
)

// ProxyMemory is how long an untrusted proxy is reported after its last request.
const ProxyMemory = 24 * time.Hour

// Proxies lists the private peers that have sent X-Forwarded-For without being trusted, in any process.
type Proxies interface {
	UntrustedProxies(ctx context.Context, since time.Time) ([]netip.Addr, error)
}

// CheckProxies tells the operator of a proxy whose visitors all count as one. Others get no findings.
func (s *Service) CheckProxies(ctx context.Context, actor account.Actor) []Finding {
	if !actor.Operator {
		return nil
	}
	return s.proxies(ctx)
}

func (s *Service) proxies(ctx context.Context) (findings []Finding) {
	seen, _ := s.Proxies.UntrustedProxies(ctx, time.Now().Add(-ProxyMemory)) // the database has a finding of its own
	for _, address := range seen {
		if slices.ContainsFunc(s.TrustedProxies, func(trusted netip.Prefix) bool { return trusted.Contains(address) }) {
			continue
		}
		findings = append(findings, Finding{
			Subject: "Proxy", Level: Warning,
			Message: fmt.Sprintf("%s sends X-Forwarded-For but is not trusted, so all visitors behind it count as one.", address),
			Remedy:  fmt.Sprintf("If that is your proxy, add %s to SIGNPOST_TRUSTED_PROXIES and restart.", address),
		})
	}
	return findings
}
