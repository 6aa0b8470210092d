package storetest

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/domains"
	"signpost/infra/store"
)

// Directory loads the store's domains, with https://go.example as the base.
func Directory(t testing.TB, opened *store.Stores) *domains.Directory {
	t.Helper()
	directory, err := domains.NewDirectory(t.Context(), opened.Domains, &url.URL{Scheme: "https", Host: "go.example"})
	require.NoError(t, err)
	return directory
}

// Member enrols an address, and returns it as an actor with every scope. It never becomes the operator.
func Member(t testing.TB, opened *store.Stores, email string) account.Actor {
	t.Helper()
	actor, err := opened.Accounts.Enrol(t.Context(), email, account.JoinedOrNew, account.NoClaim)
	require.NoError(t, err)
	actor.Credential = account.Credential{Scopes: account.Scopes}
	return actor
}
