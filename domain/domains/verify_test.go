package domains_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/infra/store/storetest"
)

type zone struct {
	records map[string][]string
	err     error
}

func (z *zone) TXT(_ context.Context, name string) ([]string, error) {
	return z.records[name], z.err
}

func TestOnlyTheWorkspaceWhoseProofIsPublishedGetsADomain(t *testing.T) {
	const host = "go.shop.example"
	ctx, store, dns := t.Context(), storetest.OpenAt(t, storetest.Options(t)), &zone{}
	directory := storetest.Directory(t, store)
	service := domains.NewService(store.Domains, directory, dns, nil, storetest.Audit(store))
	claim := func(email string) (verify func() error, proof domains.Proof) {
		actor := storetest.Member(t, store, email)
		claimed, _, err := service.Add(ctx, actor, host)
		require.NoError(t, err)
		return func() error {
			_, err := service.Verify(ctx, actor, claimed.ID)
			return err
		}, claimed.Proof
	}
	isServed := func() bool {
		require.NoError(t, directory.Reload(ctx))
		_, served := directory.Named(host)
		return served
	}
	verifyAda, adas := claim("ada@example.com")
	verifyBob, bobs := claim("bob@example.com")
	assert.Equal(t, "_signpost."+host, adas.Name)

	assert.ErrorContains(t, verifyAda(), adas.Value, "the refusal names the record")
	dns.err = errors.New("timeout")
	assert.True(t, fault.Is(verifyAda(), fault.Unavailable))

	*dns = zone{records: map[string][]string{adas.Name: {"v=spf1", `"` + adas.Value + `"`}}}
	assert.True(t, fault.Is(verifyBob(), fault.Invalid), "another workspace's proof")
	assert.False(t, isServed())
	require.NoError(t, verifyAda())
	assert.True(t, isServed())

	dns.records[bobs.Name] = []string{bobs.Value}
	assert.True(t, fault.Is(verifyBob(), fault.Conflict))
	assert.NoError(t, verifyAda(), "the record may go once the domain is verified")
}
