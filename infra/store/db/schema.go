package db

import (
	"maps"
	"slices"

	"gorm.io/gorm"
)

// catalogue is what each database knows about its own tables.
type catalogue interface {
	// columnsQuery gives every column as a SchemaColumn, a table's key first and in order.
	columnsQuery() string
	// lastID returns the highest id that the database has given to a row of a table, or 0.
	lastID(db *gorm.DB, table string) (int64, error)
	// resume makes a table that was just filled ready for use, with new ids above lastID.
	resume(db *gorm.DB, table string, lastID int64) error
}

// SchemaColumn is a column of any table.
type SchemaColumn struct {
	TableName, Name string
	// Type is in lower case, and may have a length.
	Type  string
	InKey bool
	// Parent is the table that a foreign key starting with this column refers to.
	Parent   string
	Cascades bool
}

// Schema holds each table's columns. One that starts several foreign keys is there once for each.
type Schema map[string][]SchemaColumn

// LastID returns the highest id that the database has given to a row of a table, or 0.
func (s *DB) LastID(db *gorm.DB, table string) (int64, error) {
	return s.dialect.lastID(db, table)
}

// Resume makes a table that was just filled ready for use, with new ids above lastID.
func (t *Tx) Resume(table string, lastID int64) error {
	return t.Conn.dialect.resume(t.DB, table, lastID)
}

// ReadSchema asks the database for its tables.
func (s *DB) ReadSchema(db *gorm.DB) (Schema, error) {
	var columns []SchemaColumn
	if err := db.Raw(s.dialect.columnsQuery()).Scan(&columns).Error; err != nil {
		return nil, err
	}
	tables := Schema{}
	for _, column := range columns {
		if column.Name == "link_id" && column.Parent == "" {
			column.Parent, column.Cascades = "links", true // as good as declared; a constraint would slow every insert
		}
		tables[column.TableName] = append(tables[column.TableName], column)
	}
	return tables, nil
}

// ParentsFirst names the tables, each after those that it refers to.
func (s Schema) ParentsFirst() []string {
	names := slices.Sorted(maps.Keys(s))
	slices.SortStableFunc(names, func(a, b string) int { return s.depth(a) - s.depth(b) })
	return names
}

// depth is the length of the longest chain of references from a table.
func (s Schema) depth(table string) (depth int) {
	for _, column := range s[table] {
		if column.Parent != "" && column.Parent != table {
			depth = max(depth, 1+s.depth(column.Parent))
		}
	}
	return depth
}

// columnsQuery leaves out the shadow tables in which FTS5 keeps an index: they come and go with its virtual table.
func (sqlite) columnsQuery() string {
	return `
		SELECT t.name AS table_name, c.name AS name, lower(c.type) AS type, c.pk > 0 AS in_key,
			COALESCE(f."table", '') AS parent, COALESCE(f.on_delete = 'CASCADE', FALSE) AS cascades
		FROM pragma_table_list t JOIN pragma_table_info(t.name) c
		LEFT JOIN pragma_foreign_key_list(t.name) f ON f."from" = c.name AND f.seq = 0
		WHERE t.type IN ('table', 'virtual') AND t.name NOT GLOB 'sqlite_*' ORDER BY c.pk = 0, c.pk`
}

func (sqlite) lastID(db *gorm.DB, table string) (id int64, err error) {
	err = db.Raw("SELECT seq FROM sqlite_sequence WHERE name = ?", table).Scan(&id).Error
	return id, err
}

func (sqlite) resume(db *gorm.DB, table string, lastID int64) error {
	if lastID == 0 {
		return nil
	}
	if err := db.Exec("DELETE FROM sqlite_sequence WHERE name = ?", table).Error; err != nil {
		return err
	}
	return db.Exec("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", table, lastID).Error
}

func (postgres) columnsQuery() string {
	return `
		SELECT t.relname AS table_name, c.attname AS name, format_type(c.atttypid, NULL) AS type,
			COALESCE(c.attnum = ANY (k.conkey), FALSE) AS in_key,
			COALESCE(p.relname, '') AS parent, COALESCE(f.confdeltype = 'c', FALSE) AS cascades
		FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
		LEFT JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'p'
		LEFT JOIN pg_constraint f ON f.conrelid = t.oid AND f.contype = 'f' AND f.conkey[1] = c.attnum
		LEFT JOIN pg_class p ON p.oid = f.confrelid
		WHERE t.relkind = 'r' AND t.relnamespace = current_schema()::regnamespace
		ORDER BY array_position(k.conkey, c.attnum), c.attnum`
}

// postgresSequence gives the sequence of a table's identity column, if it has one.
const postgresSequence = `
	SELECT pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass AS sequence
	FROM pg_attribute WHERE attrelid = to_regclass(?) AND attidentity <> ''`

// lastID may lie ahead of a snapshot, since sequences are outside transactions. That only leaves a gap.
func (postgres) lastID(db *gorm.DB, table string) (id int64, err error) {
	err = db.Raw("SELECT COALESCE(pg_sequence_last_value(sequence), 0) FROM ("+postgresSequence+") s", table).Scan(&id).Error
	return id, err
}

// resume also gathers statistics, without which the planner takes the table for empty.
func (postgres) resume(db *gorm.DB, table string, lastID int64) error {
	if lastID > 0 {
		if err := db.Exec("SELECT setval(sequence, ?) FROM ("+postgresSequence+") s", lastID, table).Error; err != nil {
			return err
		}
	}
	return db.Exec("ANALYZE " + table).Error
}
