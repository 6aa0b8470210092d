package storetest

import (
	"database/sql"
	"path/filepath"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver
	"github.com/stretchr/testify/require"

	"signpost/infra/store"
)

// Exec runs a statement on a database that no server has open, such as to make rows look older.
func Exec(t testing.TB, options store.Options, statement string, args ...any) {
	t.Helper()
	driver, source := "pgx", options.DatabaseURL
	if source == "" {
		driver, source = "sqlite", filepath.Join(options.DataDir, "signpost.db")
	}
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statement, args...)
	require.NoError(t, err)
}
