// Package migrations holds the schema of each database as plain SQL, and in Go the steps that SQL cannot take.
//
// A migration only adds, so that the release before it still runs during a rolling update or a rollback.
// One that cannot keep to this raises compatibility.needs, and earlier releases then refuse the database.
// Times are milliseconds since 1970 in both databases, unless a column says otherwise.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"io/fs"
	"log/slog"
	"regexp"

	"signpost/migrations/unpack"

	"github.com/pressly/goose/v3"
)

// Files holds the folders sqlite and postgres.
//
//go:embed sqlite postgres
var Files embed.FS

// Target is a database to migrate.
type Target struct {
	DB       *sql.DB
	Postgres bool
	// Folder holds SQLite's file.
	Folder string
	Log    *slog.Logger
}

// NewProvider returns all migrations for a database.
func NewProvider(target Target) (*goose.Provider, error) {
	dialect, folder := goose.DialectSQLite3, "sqlite"
	if target.Postgres {
		dialect, folder = goose.DialectPostgres, "postgres"
	}
	upgrade := unpack.Upgrade(target)
	return goose.NewProvider(dialect, target.DB, must(fs.Sub(Files, folder)), goose.WithGoMigrations(
		goose.NewGoMigration(16, &goose.GoFunc{RunDB: upgrade.CheckDisk}, nil),
		goose.NewGoMigration(18, &goose.GoFunc{RunDB: upgrade.Run}, nil),
		goose.NewGoMigration(27, &goose.GoFunc{RunTx: fillCampaigns}, nil),
		goose.NewGoMigration(30, &goose.GoFunc{RunTx: unpack.EventIDs}, nil),
	))
}

// CountVisits returns how many visits a database holds, whichever schema it is at.
func CountVisits(ctx context.Context, db unpack.Querier, schema int64) (rows int64, err error) {
	const rowsBegin, blocksEnd = 17, 19
	var packed int64
	if schema >= rowsBegin {
		err = db.QueryRowContext(ctx, "SELECT COUNT(*) FROM visits").Scan(&rows)
	}
	if err == nil && schema < blocksEnd {
		packed, err = unpack.CountVisits(ctx, db)
	}
	return rows + packed, err
}

// Latest is the number of this release's last migration, which is always a file.
func Latest() int64 {
	names := must(fs.Glob(Files, "sqlite/*.sql"))
	return must(goose.NumericComponent(names[len(names)-1]))
}

// Tables names every table that a migration creates, which tells them from others in the same database.
func Tables() (tables []string) {
	creation := regexp.MustCompile(`(?m)^CREATE (?:VIRTUAL )?TABLE (\w+)`)
	for _, name := range must(fs.Glob(Files, "sqlite/*.sql")) {
		for _, match := range creation.FindAllSubmatch(must(Files.ReadFile(name)), -1) {
			tables = append(tables, string(match[1]))
		}
	}
	return tables
}

// must is for reading Files, which cannot fail in a binary that passes its tests.
func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}
