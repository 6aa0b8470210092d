// Package table writes rows as a stream of CSV, XLSX, JSON Lines or Parquet.
package table

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// Format is a kind of file. Its value is the file's extension.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	XLSX      Format = "xlsx"
	JSONLines Format = "jsonl"
	Parquet   Format = "parquet"
)

// MediaType returns the format's Content-Type.
func (f Format) MediaType() string {
	switch f {
	case CSV:
		return "text/csv; charset=utf-8"
	case XLSX:
		return sheetTypes + "sheet"
	case Parquet:
		return "application/vnd.apache.parquet"
	default:
		return "application/x-ndjson"
	}
}

// Column is one column of a file. It holds text, unless Integer, Boolean or Time made it.
type Column[Row any] struct {
	Name  string
	Cell  func(*Row) string
	node  parquet.Node
	value func(*Row) parquet.Value
}

// Write writes rows until they end or fail. JSON Lines holds each row's own JSON, and needs no columns.
func Write[Row any](out io.Writer, format Format, columns []Column[Row], rows iter.Seq2[Row, error]) error {
	switch format {
	case CSV:
		return writeCSV(out, columns, rows)
	case XLSX:
		return writeXLSX(out, columns, rows)
	case Parquet:
		return writeParquet(out, columns, rows)
	default:
		return writeJSONLines(out, rows)
	}
}

func writeJSONLines[Row any](out io.Writer, rows iter.Seq2[Row, error]) error {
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
	err := eachLine(columns, rows, func(cells []string) error {
		for i, cell := range cells {
			cells[i] = Guard(cell)
		}
		return writer.Write(cells)
	})
	if err != nil {
		return err
	}
	writer.Flush()
	return writer.Error()
}

// eachLine passes write the columns' names, and then each row's cells.
func eachLine[Row any](columns []Column[Row], rows iter.Seq2[Row, error], write func(cells []string) error) error {
	cells := make([]string, len(columns))
	for i, column := range columns {
		cells[i] = column.Name
	}
	if err := write(cells); err != nil {
		return err
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		for i, column := range columns {
			cells[i] = column.Cell(&row)
		}
		if err := write(cells); err != nil {
			return err
		}
	}
	return nil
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
