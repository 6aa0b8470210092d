package table

import (
	"io"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
)

// A Parquet writer holds one group of rows in memory, which ends at either limit.
const (
	rowGroup      = 50_000
	rowGroupBytes = 16 << 20
)

// Integer returns a column that Parquet keeps as numbers.
func Integer[Row any](name string, field func(*Row) int64) Column[Row] {
	return Column[Row]{
		Name: name, Cell: func(row *Row) string { return strconv.FormatInt(field(row), 10) },
		node: parquet.Int(64), value: func(row *Row) parquet.Value { return parquet.Int64Value(field(row)) },
	}
}

// Boolean returns a column that Parquet keeps as true or false.
func Boolean[Row any](name string, field func(*Row) bool) Column[Row] {
	return Column[Row]{
		Name: name, Cell: func(row *Row) string { return strconv.FormatBool(field(row)) },
		node: parquet.Leaf(parquet.BooleanType), value: func(row *Row) parquet.Value { return parquet.BooleanValue(field(row)) },
	}
}

// Time returns a column that Parquet keeps as timestamps, to the millisecond.
func Time[Row any](name string, field func(*Row) time.Time) Column[Row] {
	return Column[Row]{
		Name: name, Cell: func(row *Row) string { return field(row).Format(time.RFC3339Nano) },
		node:  parquet.Timestamp(parquet.Millisecond),
		value: func(row *Row) parquet.Value { return parquet.Int64Value(field(row).UnixMilli()) },
	}
}

// orderedGroup keeps the columns in their order, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func writeParquet[Row any](out io.Writer, columns []Column[Row], rows iter.Seq2[Row, error]) error {
	columns = slices.Clone(columns)
	group := orderedGroup{Group: parquet.Group{}}
	for i := range columns {
		column := &columns[i]
		if column.node == nil {
			column.node = parquet.String()
			column.value = func(row *Row) parquet.Value { return parquet.ByteArrayValue([]byte(column.Cell(row))) }
		}
		group.Group[column.Name] = column.node
		group.fields = append(group.fields, parquet.Group{column.Name: column.node}.Fields()...)
	}
	// Every reader knows Snappy and the plain encoding.
	writer := parquet.NewWriter(out, parquet.NewSchema("row", group), parquet.MaxRowsPerRowGroup(rowGroup),
		parquet.Compression(&parquet.Snappy), parquet.DefaultEncoding(&parquet.Plain))
	values, held := make(parquet.Row, len(columns)), 0
	for row, err := range rows {
		if err != nil {
			return err
		}
		for i, column := range columns {
			values[i] = column.value(&row).Level(0, 0, i)
			if values[i].Kind() == parquet.ByteArray {
				held += len(values[i].ByteArray())
			}
		}
		if _, err = writer.WriteRows([]parquet.Row{values}); err == nil && held > rowGroupBytes {
			held, err = 0, writer.Flush()
		}
		if err != nil {
			return err
		}
	}
	return writer.Close()
}
