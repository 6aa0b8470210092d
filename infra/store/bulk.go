package store

import (
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"
)

// bulk is an INSERT of many rows. It goes around GORM, whose reflection would cost more than the insert.
type bulk struct {
	table   string
	count   int
	columns []column
	// tail is an ON CONFLICT clause, a RETURNING clause for one integer column, or both.
	tail string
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

func into(table string, count int) *bulk {
	return &bulk{table: table, count: count}
}

func (b *bulk) number(name string, value func(row int) int64) *bulk {
	b.columns = append(b.columns, newColumn(name, "bigint", value))
	return b
}

func (b *bulk) flag(name string, value func(row int) bool) *bulk {
	b.columns = append(b.columns, newColumn(name, "boolean", value))
	return b
}

func (b *bulk) text(name string, value func(row int) string) *bulk {
	b.columns = append(b.columns, newColumn(name, "text", value))
	return b
}

// optionalText is for a column that is empty by default. If no row has a value it is left out, since each costs time to send.
func (b *bulk) optionalText(name string, value func(row int) string) *bulk {
	for row := range b.count {
		if value(row) != "" {
			return b.text(name, value)
		}
	}
	return b
}

// bytes stores a nil slice as NULL.
func (b *bulk) bytes(name string, value func(row int) []byte) *bulk {
	b.columns = append(b.columns, newColumn(name, "bytea", value))
	return b
}

func (b *bulk) ending(tail string) *bulk {
	b.tail = tail
	return b
}

func (b *bulk) sql(verb, source string) string {
	names := make([]string, len(b.columns))
	for i, column := range b.columns {
		names[i] = column.name
	}
	return verb + " INTO " + b.table + " (" + strings.Join(names, ", ") + ") " + source + " " + b.tail
}

func (t *tx) insert(rows *bulk) error {
	_, err := t.insertReturning(rows)
	return err
}

func (t *tx) insertReturning(rows *bulk) ([]int64, error) {
	if rows.count == 0 {
		return nil, nil
	}
	returned, err := t.store.dialect.insert(t, rows)
	return returned, t.store.translate(err)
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

// scanEach runs a query through eachRow.
func (s *Store) scanEach(query *gorm.DB, use func(), variables ...any) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	return s.translate(eachRow(rows, use, variables...))
}

// numbersOf returns a map's keys in order, as a dialect's in takes them.
func numbersOf[Key ~int64, Value any](set map[Key]Value) []int64 {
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
