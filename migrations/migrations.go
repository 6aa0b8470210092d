// Package migrations holds the schema of each database as plain SQL.
//
// A migration only adds, so that the release before it still runs during a rolling update or a rollback.
// Times are milliseconds since 1970 in both databases, unless a column says otherwise.
package migrations

import "embed"

// Files holds the folders sqlite and postgres.
//
//go:embed sqlite postgres
var Files embed.FS
