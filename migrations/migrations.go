// Package migrations holds the schema of each database as plain SQL.
//
// A migration only adds, so that the release before it still runs during a rolling update or a rollback.
// One that cannot keep to this raises compatibility.needs, and earlier releases then refuse the database.
// Times are milliseconds since 1970 in both databases, unless a column says otherwise.
package migrations

import (
	"embed"
	"io/fs"
	"regexp"

	"github.com/pressly/goose/v3"
)

// Files holds the folders sqlite and postgres.
//
//go:embed sqlite postgres
var Files embed.FS

// Latest is the number of this release's last migration.
func Latest() int64 {
	names := must(fs.Glob(Files, "sqlite/*.sql"))
	return must(goose.NumericComponent(names[len(names)-1]))
}

// Tables names every table that a migration creates, which tells them from others in the same database.
func Tables() (tables []string) {
	creation := regexp.MustCompile(`(?m)^CREATE TABLE (\w+)`)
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
