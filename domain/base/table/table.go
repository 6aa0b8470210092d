// Package table writes rows as a stream of CSV or JSON Lines.
package table

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"strings"
)

// Format is a kind of file. Its value is the file's extension.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// MediaType returns the format's Content-Type.
func (f Format) MediaType() string {
	if f == CSV {
		return "text/csv; charset=utf-8"
	}
	return "application/x-ndjson"
}

// Column is one column of a CSV file.
type Column[Row any] struct {
	Name string
	Cell func(*Row) string
}

// Write writes rows until they end or fail. JSON Lines holds each row's own JSON, and needs no columns.
func Write[Row any](out io.Writer, format Format, columns []Column[Row], rows iter.Seq2[Row, error]) error {
	if format == CSV {
		return writeCSV(out, columns, rows)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for row, err := range rows {
		if err != nil {
			return err
		}
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return nil
}

func writeCSV[Row any](out io.Writer, columns []Column[Row], rows iter.Seq2[Row, error]) error {
	writer := csv.NewWriter(out)
	cells := make([]string, len(columns))
	for i, column := range columns {
		cells[i] = column.Name
	}
	if err := writer.Write(cells); err != nil {
		return err
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		for i, column := range columns {
			cells[i] = Guard(column.Cell(&row))
		}
		if err := writer.Write(cells); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

// Guard puts an apostrophe before a cell that a spreadsheet would run as a formula.
// It guards a guarded cell again, so that Unguard always gives back the text.
func Guard(cell string) string {
	if looksLikeFormula(cell) {
		return "'" + cell
	}
	return cell
}

// Unguard undoes Guard.
func Unguard(cell string) string {
	if looksLikeFormula(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

func looksLikeFormula(cell string) bool {
	bare := strings.TrimLeft(cell, "' ")
	return bare != "" && strings.ContainsRune("=+-@\t\r\n", rune(bare[0]))
}
