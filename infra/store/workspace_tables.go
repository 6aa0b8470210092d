package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// Each of these queries gives the schema's columns as schemaColumns, a table's key first and in order.
const (
	sqliteColumns = `
		SELECT t.name AS table_name, c.name AS name, c.pk > 0 AS in_key,
			COALESCE(f."table", '') AS parent, COALESCE(f.on_delete = 'CASCADE', FALSE) AS cascades
		FROM sqlite_master t JOIN pragma_table_info(t.name) c
		LEFT JOIN pragma_foreign_key_list(t.name) f ON f."from" = c.name AND f.seq = 0
		WHERE t.type = 'table' ORDER BY c.pk = 0, c.pk`
	postgresColumns = `
		SELECT t.relname AS table_name, c.attname AS name, COALESCE(c.attnum = ANY (k.conkey), FALSE) AS in_key,
			COALESCE(p.relname, '') AS parent, COALESCE(f.confdeltype = 'c', FALSE) AS cascades
		FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
		LEFT JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'p'
		LEFT JOIN pg_constraint f ON f.conrelid = t.oid AND f.contype = 'f' AND f.conkey[1] = c.attnum
		LEFT JOIN pg_class p ON p.oid = f.confrelid
		WHERE t.relkind = 'r' AND t.relnamespace = current_schema()::regnamespace
		ORDER BY array_position(k.conkey, c.attnum)`
)

type schemaColumn struct {
	TableName, Name string
	InKey           bool
	// Parent is the table that a foreign key starting with this column refers to.
	Parent   string
	Cascades bool
}

// ownedTable is a table with rows that belong to a workspace.
type ownedTable struct {
	name string
	key  []string
	// owned is the condition for one workspace's rows. Its one parameter is the workspace's id.
	owned string
}

type schema map[string][]schemaColumn

// ownedTables reads the schema, so that no table added later is forgotten. A table comes
// before any that it refers to, so that no delete cascades to an unbounded number of rows.
func (s *Store) ownedTables(ctx context.Context) (owned []ownedTable, err error) {
	query := sqliteColumns
	if s.options.DatabaseURL != "" {
		query = postgresColumns
	}
	var columns []schemaColumn
	if err := s.read(ctx).Raw(query).Scan(&columns).Error; err != nil {
		return nil, err
	}
	tables := schema{}
	for _, column := range columns {
		if column.Name == "link_id" && column.Parent == "" {
			column.Parent, column.Cascades = "links", true // as good as declared; a constraint would slow every insert
		}
		tables[column.TableName] = append(tables[column.TableName], column)
	}
	// The keys of a workspace's links stay taken, so that no one else can answer for a printed URL.
	delete(tables, "link_keys")

	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if condition := tables.ownership(name); condition != "" {
			owned = append(owned, ownedTable{name: name, key: tables.key(name), owned: condition})
		}
	}
	slices.SortStableFunc(owned, func(a, b ownedTable) int { return tables.depth(b.name) - tables.depth(a.name) })
	return owned, nil
}

func (s schema) key(table string) (key []string) {
	for _, column := range s[table] {
		if column.InKey && !slices.Contains(key, column.Name) {
			key = append(key, column.Name)
		}
	}
	return key
}

// ownership returns the condition for a workspace's rows, or "" for a table that holds none.
func (s schema) ownership(table string) string {
	if slices.ContainsFunc(s[table], func(c schemaColumn) bool { return c.Name == "workspace_id" }) {
		return table + ".workspace_id = ?"
	}
	for _, column := range s[table] {
		if !column.Cascades || column.Parent == table {
			continue
		}
		if owned := s.ownership(column.Parent); owned != "" {
			return fmt.Sprintf("EXISTS (SELECT 1 FROM %[1]s WHERE %[1]s.%s = %s.%s AND %s)",
				column.Parent, s.key(column.Parent)[0], table, column.Name, owned)
		}
	}
	return ""
}

// depth is the length of the longest chain of references from a table.
func (s schema) depth(table string) (depth int) {
	for _, column := range s[table] {
		if column.Parent != "" && column.Parent != table {
			depth = max(depth, 1+s.depth(column.Parent))
		}
	}
	return depth
}
