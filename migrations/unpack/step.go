package unpack

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// rowsPerInsert spreads the cost of a statement, without one that is slow to compile.
const rowsPerInsert = 100

// step is one transaction on one workspace. Only numbers are ever written into its statements.
type step struct {
	ctx       context.Context
	tx        *sql.Tx
	postgres  bool
	workspace int64
}

type rowsQuerier interface {
	QueryContext(ctx context.Context, query string, arguments ...any) (*sql.Rows, error)
}

// each scans every row into the same variables, and calls use.
func each(ctx context.Context, db rowsQuerier, query string, use func(), variables ...any) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(variables...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

func (s *step) exec(format string, arguments ...any) error {
	_, err := s.tx.ExecContext(s.ctx, fmt.Sprintf(format, arguments...))
	return err
}

// insert adds rows whose values are in the order of the columns in target. ending may be an ON CONFLICT clause.
func (s *step) insert(target string, rows [][]any, ending string) error {
	statements := map[int]*sql.Stmt{} // the transaction closes them
	for some := range slices.Chunk(rows, rowsPerInsert) {
		if statements[len(some)] == nil {
			statement, err := s.tx.PrepareContext(s.ctx, "INSERT INTO "+target+" VALUES "+s.placeholders(len(some), len(some[0]))+" "+ending)
			if err != nil {
				return err
			}
			statements[len(some)] = statement
		}
		if _, err := statements[len(some)].ExecContext(s.ctx, slices.Concat(some...)...); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) placeholders(rows, columns int) string {
	tuples, marks := make([]string, rows), make([]string, columns)
	for row := range tuples {
		for column := range marks {
			if marks[column] = "?"; s.postgres {
				marks[column] = "$" + strconv.Itoa(row*columns+column+1)
			}
		}
		tuples[row] = "(" + strings.Join(marks, ",") + ")"
	}
	return strings.Join(tuples, ",")
}

// load fills in a table's column for each id.
func (s *step) load(column, table string, values map[int64]string) error {
	var id int64
	var value string
	return each(s.ctx, s.tx, fmt.Sprintf("SELECT id, %s FROM %s WHERE id IN %s", column, table, list(slices.Collect(maps.Keys(values)))),
		func() { values[id] = value }, &id, &value)
}

// list writes numbers for IN. No id is 0, which keeps an empty list valid.
func list(numbers []int64) string {
	written := []byte("(0")
	for _, number := range numbers {
		written = strconv.AppendInt(append(written, ','), number, 10)
	}
	return string(written) + ")"
}
