package storetest

import (
	"context"
	"log/slog"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/change"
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

// Settings loads the settings of the store's workspaces, and keeps them up to date.
func Settings(t testing.TB, opened *store.Stores) *team.Directory {
	t.Helper()
	directory, err := team.NewDirectory(t.Context(), opened.Accounts)
	require.NoError(t, err)
	opened.Listen(change.Settings, func(ctx context.Context, _ string) error { return directory.Reload(ctx) })
	return directory
}

// Audit returns the audit log in a store.
func Audit(opened *store.Stores) *account.AuditLog {
	return account.NewAuditLog(opened.Accounts, slog.Default())
}
