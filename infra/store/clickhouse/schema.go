package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"signpost/infra/store/visitstore"
)

// dimensionColumns can be NULL, as in the first release's rows of expired_visits.
func dimensionColumns() []string {
	columns := visitstore.DimensionColumns()
	for i, name := range columns {
		switch name {
		case "destination_id":
			columns[i] += " Nullable(Int64)"
		case "qr":
			columns[i] += " Bool"
		case "suspect":
			columns[i] += " LowCardinality(String)"
		default:
			// The default is what the rows from before a new dimension have for it.
			columns[i] += " LowCardinality(Nullable(String)) DEFAULT ''"
		}
	}
	return columns
}

// addDimensions gives the tables of an earlier version the columns that they lack, once after the start.
func (s *Store) addDimensions(ctx context.Context) error {
	if s.hasDimensions.Load() {
		return nil
	}
	const add = " ADD COLUMN IF NOT EXISTS "
	for _, table := range []string{"visits", "conversions"} {
		if err := s.client.exec(ctx, "ALTER TABLE "+table+add+strings.Join(dimensionColumns(), ","+add)); err != nil {
			return err
		}
	}
	s.hasDimensions.Store(true)
	return nil
}

// tables take the engine, and the dimensions' columns. Of the rows with one key, FINAL reads that with the highest version.
var tables = []string{
	// at is the start of a quarter of an hour. The first release's counts have the id 0, and are told apart by count_id.
	`visits (
		id Int64 CODEC(Delta, ZSTD), count_id Int64, workspace_id Int64, link_id Int64, at Int64, visitor Nullable(Int64),
		visits Int64, new_on_link Int64, new_in_workspace Int64, kind LowCardinality(String), bot Bool,
		only_for LowCardinality(String), %[2]s, version UInt8 MATERIALIZED suspect != ''
	) ENGINE = %[1]s(version) PARTITION BY toYYYYMM(toDateTime(intDiv(at, 1000), 'UTC')) ORDER BY (workspace_id, at, id, count_id)`,
	`conversions (
		id Int64, workspace_id Int64, link_id Int64, at Int64, type LowCardinality(String), amount Int64,
		currency LowCardinality(String), click_pending Bool, %[2]s, version UInt8 MATERIALIZED (NOT click_pending) + (suspect != '')
	) ENGINE = %[1]s(version) ORDER BY (workspace_id, at, id)`,
	// Last, because its absence is what has the schema created.
	`positions (
		database_id String, lineage String, visits Int64, expired_visits Int64, conversions Int64, pending Array(Int64), missing_before Int64
	) ENGINE = %[1]s(visits) ORDER BY database_id`,
}

// createSchema replicates the tables where the operator has made a database with the engine Replicated.
func (s *Store) createSchema(ctx context.Context) error {
	server := client{address: s.client.address}
	found, err := selectRows[struct{ Engine string }](ctx, server, "SELECT engine FROM system.databases WHERE name = '"+s.client.database+"'")
	if err == nil && len(found) == 0 {
		err = server.exec(ctx, "CREATE DATABASE IF NOT EXISTS `"+s.client.database+"`")
	}
	engine := "ReplacingMergeTree"
	if len(found) > 0 && found[0].Engine == "Replicated" {
		engine = "ReplicatedReplacingMergeTree"
	}
	for _, table := range tables {
		if err == nil {
			// A replicated table would drop a batch that it has seen, though Adopt has deleted its rows since.
			// Without fsync, a power cut could keep a position and lose the rows before it.
			err = s.client.exec(ctx, "CREATE TABLE IF NOT EXISTS "+fmt.Sprintf(table, engine, strings.Join(dimensionColumns(), ", "))+
				" SETTINGS replicated_deduplication_window = 0, fsync_after_insert = 1, fsync_part_directory = 1")
		}
	}
	return err
}
