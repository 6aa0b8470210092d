package accountstore

import (
	"context"
	"fmt"
	"slices"

	"signpost/infra/store/db"
)

// ownedTable is a table with rows that belong to a workspace.
type ownedTable struct {
	name string
	key  []string
	// owned is the condition for one workspace's rows. Its one parameter is the workspace's id.
	owned string
}

// ownedTables reads the schema, so that no table added later is forgotten. A table comes
// before any that it refers to, so that no delete cascades to an unbounded number of rows.
func (s *Store) ownedTables(ctx context.Context) (owned []ownedTable, err error) {
	tables, err := s.ReadSchema(s.Read(ctx))
	if err != nil {
		return nil, err
	}
	// The keys of a workspace's links stay taken, so that no one else can answer for a printed URL.
	delete(tables, "link_keys")
	delete(tables, "link_patterns")
	// Reports are the operator's, and whoever is accused must not be able to erase them.
	delete(tables, "abuse_reports")

	for _, name := range slices.Backward(tables.ParentsFirst()) {
		if condition := ownershipOf(tables, name); condition != "" {
			owned = append(owned, ownedTable{name: name, key: keyOf(tables, name), owned: condition})
		}
	}
	return owned, nil
}

func keyOf(s db.Schema, table string) (key []string) {
	for _, column := range s[table] {
		if column.InKey && !slices.Contains(key, column.Name) {
			key = append(key, column.Name)
		}
	}
	return key
}

// ownershipOf returns the condition for a workspace's rows, or "" for a table that holds none.
func ownershipOf(s db.Schema, table string) string {
	if slices.ContainsFunc(s[table], func(c db.SchemaColumn) bool { return c.Name == "workspace_id" }) {
		return table + ".workspace_id = ?"
	}
	for _, column := range s[table] {
		if !column.Cascades || column.Parent == table {
			continue
		}
		if owned := ownershipOf(s, column.Parent); owned != "" {
			return fmt.Sprintf("EXISTS (SELECT 1 FROM %[1]s WHERE %[1]s.%s = %s.%s AND %s)",
				column.Parent, keyOf(s, column.Parent)[0], table, column.Name, owned)
		}
	}
	return ""
}
