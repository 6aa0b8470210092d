// Package storetest gives a test an empty database: on the PostgreSQL server that
// SIGNPOST_TEST_DATABASE_URL names, and otherwise in a SQLite file.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"signpost/infra/store"
	"signpost/infra/store/db"
)

// OnPostgres reports whether this run of the tests is the one on PostgreSQL.
func OnPostgres() bool {
	return os.Getenv("SIGNPOST_TEST_DATABASE_URL") != ""
}

// NeedPostgres skips a test in the run on SQLite. CI makes both runs.
func NeedPostgres(t testing.TB) {
	t.Helper()
	if !OnPostgres() {
		t.Skip("needs PostgreSQL: set SIGNPOST_TEST_DATABASE_URL")
	}
}

// DatabaseURL makes a database that is dropped when the test ends. It returns "" in the run on SQLite.
func DatabaseURL(t testing.TB) string {
	t.Helper()
	if !OnPostgres() {
		return ""
	}
	server, err := url.Parse(os.Getenv("SIGNPOST_TEST_DATABASE_URL"))
	require.NoError(t, err)
	administer := func(statement string) {
		conn, err := pgx.Connect(context.Background(), server.String())
		require.NoError(t, err)
		defer conn.Close(context.Background())
		_, err = conn.Exec(context.Background(), statement)
		require.NoError(t, err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	administer("CREATE DATABASE " + name)
	t.Cleanup(func() { administer("DROP DATABASE " + name + " WITH (FORCE)") })

	database := *server
	database.Path = "/" + name
	return database.String()
}

// Options returns the place of an empty store, for a test that opens it more than once.
func Options(t testing.TB) store.Options {
	t.Helper()
	return store.Options{Options: db.Options{DatabaseURL: DatabaseURL(t), DataDir: t.TempDir()}}
}

// OpenAt opens a store that is closed when the test ends.
func OpenAt(t testing.TB, options store.Options) *store.Stores {
	t.Helper()
	opened, err := store.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, opened.Close()) })
	return opened
}

// Open returns an empty store.
func Open(t testing.TB) *store.Stores {
	t.Helper()
	return OpenAt(t, Options(t))
}
