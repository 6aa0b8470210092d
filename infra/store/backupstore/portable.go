package backupstore

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signpost/infra/backup"
	"signpost/infra/store/db"
	"signpost/migrations"
)

// portableType is a type of column that both databases and a backup can hold, under PostgreSQL's name for it.
type portableType string

const (
	portableInteger portableType = "bigint"
	portableFlag    portableType = "boolean"
	portableText    portableType = "text"
	portableBytes   portableType = "bytea"
)

var portableTypes = map[string]portableType{
	"smallint": portableInteger, "integer": portableInteger, "bigint": portableInteger,
	"boolean": portableFlag,
	"text":    portableText, "varchar": portableText, "character varying": portableText,
	"bytea": portableBytes, "blob": portableBytes,
}

// holder returns something to scan a value into. It converts, since SQLite gives a flag as a number.
func (t portableType) holder() driver.Valuer {
	switch t {
	case portableInteger:
		return new(sql.NullInt64)
	case portableFlag:
		return new(sql.NullBool)
	case portableText:
		return new(sql.NullString)
	default:
		return new(sql.Null[[]byte])
	}
}

// addColumn gives the values their Go type, by which alone the driver can encode them in some of its modes.
func (t portableType) addColumn(rows *db.Rows, name string, value func(row int) driver.Value) {
	switch t {
	case portableInteger:
		db.Add(rows, name, string(t), nullable[int64](value))
	case portableFlag:
		db.Add(rows, name, string(t), nullable[bool](value))
	case portableText:
		db.Add(rows, name, string(t), nullable[string](value))
	default:
		rows.Bytes(name, func(row int) []byte {
			bytes, _ := value(row).([]byte)
			return bytes
		})
	}
}

func nullable[Value any](value func(row int) driver.Value) func(row int) *Value {
	return func(row int) *Value {
		if typed, ok := value(row).(Value); ok {
			return &typed
		}
		return nil
	}
}

// portableTypesOf fails for a table or column that the schema lacks, so a name from a file is safe in SQL after it.
func portableTypesOf(s db.Schema, table backup.Table) ([]portableType, error) {
	columns, types := s[table.Name], make([]portableType, len(table.Columns))
	for i, name := range table.Columns {
		at := slices.IndexFunc(columns, func(c db.SchemaColumn) bool { return c.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("the schema has no column %q", table.Name+"."+name)
		}
		declared, _, _ := strings.Cut(columns[at].Type, "(")
		if types[i] = portableTypes[declared]; types[i] == "" {
			return nil, fmt.Errorf("a backup cannot hold %s.%s, of type %s", table.Name, name, declared)
		}
	}
	return types, nil
}

func columnNamesOf(s db.Schema, table string) (names []string) {
	for _, column := range s[table] {
		if !slices.Contains(names, column.Name) {
			names = append(names, column.Name)
		}
	}
	return names
}

// keepOwn forgets the tables that no migration made, such as an extension's or an operator's.
func keepOwn(s db.Schema) {
	own := migrations.Tables()
	maps.DeleteFunc(s, func(name string, _ []db.SchemaColumn) bool { return !slices.Contains(own, name) })
}
