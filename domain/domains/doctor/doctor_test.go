package doctor_test

import (
	"context"
	"errors"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/domains/doctor"
)

type seenProxies []netip.Addr

func (p seenProxies) UntrustedProxies(context.Context, time.Time) ([]netip.Addr, error) {
	return p, nil
}

func TestTheServersFindingsNameTheirRemedies(t *testing.T) {
	works := func(context.Context) error { return nil }
	fails := func(context.Context) error { return errors.New("connection refused") }
	proxy := seenProxies{netip.MustParseAddr("10.0.0.7")}
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for remedy, parts := range map[string]doctor.Parts{
		"CREATE EXTENSION":                         {Database: works, Mail: works, Proxies: seenProxies{}},
		"Check SIGNPOST_DATABASE_URL":              {Database: fails, Mail: works, Proxies: proxy, TrustedProxies: trusted},
		"Set SIGNPOST_SMTP_URL":                    {Database: works, Proxies: seenProxies{}},
		"password in SIGNPOST_SMTP_URL":            {Database: works, Mail: fails, Proxies: seenProxies{}},
		"add 10.0.0.7 to SIGNPOST_TRUSTED_PROXIES": {Database: works, Mail: works, Proxies: proxy},
	} {
		parts.HasSearchIndex = func(context.Context) (bool, error) { return remedy != "CREATE EXTENSION", nil }
		findings, err := doctor.NewService(parts).CheckServer(t.Context(), account.Console())
		require.NoError(t, err)
		var remedies []string
		for _, finding := range findings {
			if finding.Level != doctor.OK {
				remedies = append(remedies, finding.Remedy)
			}
		}
		require.Len(t, remedies, 1, remedy)
		assert.Contains(t, remedies[0], remedy)
	}
}

func TestOnlyTheOperatorSeesTheServersFindings(t *testing.T) {
	service, owner := doctor.NewService(doctor.Parts{Proxies: seenProxies{netip.MustParseAddr("10.0.0.7")}}), account.Console()
	owner.Operator = false
	_, err := service.CheckServer(t.Context(), owner)
	assert.True(t, fault.Is(err, fault.Forbidden))
	assert.Empty(t, service.CheckProxies(t.Context(), owner))
}
