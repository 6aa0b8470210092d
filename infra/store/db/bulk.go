package db

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"
)

// Rows is an INSERT of many rows. It goes around GORM, whose reflection would cost more than the insert.
type Rows struct {
	table   string
	count   int
	columns []column
	tail    string
}

// column gives one column's values the way each driver wants them.
type column struct {
	name         string
	postgresType string
	at           func(row int) any
	between      func(from, to int) any
}

func newColumn[Value any](name, postgresType string, value func(row int) Value) column {
	return column{
		name:         name,
		postgresType: postgresType,
		at:           func(row int) any { return value(row) },
		between: func(from, to int) any {
			values := make([]Value, to-from)
			for i := range values {
				values[i] = value(from + i)
			}
			return values
		},
	}
}

// Add adds a column of any type that the driver can encode.
func Add[Value any](b *Rows, name, postgresType string, value func(row int) Value) *Rows {
	b.columns = append(b.columns, newColumn(name, postgresType, value))
	return b
}

// Into starts an INSERT of count rows.
func Into(table string, count int) *Rows {
	return &Rows{table: table, count: count}
}

// Number adds a column of integers.
func (b *Rows) Number(name string, value func(row int) int64) *Rows {
	return Add(b, name, "bigint", value)
}

// Flag adds a column of booleans.
func (b *Rows) Flag(name string, value func(row int) bool) *Rows {
	return Add(b, name, "boolean", value)
}

// Text adds a column of texts.
func (b *Rows) Text(name string, value func(row int) string) *Rows {
	return Add(b, name, "text", value)
}

// OptionalText is for a column that is empty by default. If no row has a value it is left out, since each costs time to send.
func (b *Rows) OptionalText(name string, value func(row int) string) *Rows {
	for row := range b.count {
		if value(row) != "" {
			return b.Text(name, value)
		}
	}
	return b
}

// Bytes stores a nil slice as NULL.
func (b *Rows) Bytes(name string, value func(row int) []byte) *Rows {
	return Add(b, name, "bytea", value)
}

// Ending sets an ON CONFLICT clause, a RETURNING clause for one integer column, or both.
func (b *Rows) Ending(tail string) *Rows {
	b.tail = tail
	return b
}

func (b *Rows) sql(verb, source string) string {
	names := make([]string, len(b.columns))
	for i, column := range b.columns {
		names[i] = column.name
	}
	return verb + " INTO " + b.table + " (" + strings.Join(names, ", ") + ") " + source + " " + b.tail
}

// InsertRows stores the rows of each table in turn.
func (t *Tx) InsertRows(tables ...*Rows) error {
	for _, rows := range tables {
		if _, err := t.InsertReturning(rows); err != nil {
			return err
		}
	}
	return nil
}

// InsertReturning is InsertRows for rows whose ending has a RETURNING clause.
func (t *Tx) InsertReturning(rows *Rows) ([]int64, error) {
	if rows.count == 0 {
		return nil, nil
	}
	returned, err := t.Conn.dialect.insert(t, rows)
	return returned, t.Conn.Translate(err)
}

// appendNumbers runs a query, and adds its one column to numbers.
func appendNumbers(numbers []int64, query func() (*sql.Rows, error)) ([]int64, error) {
	rows, err := query()
	if err != nil {
		return nil, err
	}
	var number int64
	err = eachRow(rows, func() { numbers = append(numbers, number) }, &number)
	return numbers, err
}

// eachRow scans each row into the same variables and calls use, for reads too large for GORM's reflection.
func eachRow(rows *sql.Rows, use func(), variables ...any) error {
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(variables...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

// ScanEach runs a query through eachRow.
func (s *DB) ScanEach(query *gorm.DB, use func(), variables ...any) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	return s.Translate(eachRow(rows, use, variables...))
}

// LookUpEach is ScanEach for the reads of a click, where GORM would take a quarter of the time. Parameters are $1, $2.
func (s *DB) LookUpEach(ctx context.Context, query string, arguments []any, use func(), variables ...any) error {
	conn, err := s.pools.lookUp.Conn(ctx) // the wait for a connection keeps its deadline on SQLite too
	if err != nil {
		return s.Translate(err)
	}
	defer conn.Close()
	rows, err := conn.QueryContext(s.forShortStatements(ctx), query, arguments...)
	if err == nil {
		err = eachRow(rows, use, variables...)
	}
	return s.Translate(err)
}

// NumbersOf returns a map's keys in order, as a dialect's in takes them.
func NumbersOf[Key ~int64, Value any](set map[Key]Value) []int64 {
	numbers := make([]int64, 0, len(set))
	for key := range set {
		numbers = append(numbers, int64(key))
	}
	slices.Sort(numbers)
	return numbers
}

func joinNumbers(numbers []int64) string {
	var joined []byte
	for _, number := range numbers {
		joined = append(strconv.AppendInt(joined, number, 10), ',')
	}
	return strings.TrimSuffix(string(joined), ",")
}
