package table

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
)

// MaxWorkbookRows is the most that a sheet holds below its header.
const MaxWorkbookRows = 1<<20 - 1

const (
	officeSchemas = "http://schemas.openxmlformats.org/"
	sheetSchema   = officeSchemas + "spreadsheetml/2006/main"
	relatedSchema = officeSchemas + "officeDocument/2006/relationships"
	sheetTypes    = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// workbookParts are all that a workbook needs beside its one sheet.
var workbookParts = []struct{ name, content string }{
	{"[Content_Types].xml", `<Types xmlns="` + officeSchemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + sheetTypes + `sheet.main+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + sheetTypes + `worksheet+xml"/></Types>`},
	{"_rels/.rels", relationship("officeDocument", "xl/workbook.xml")},
	{"xl/_rels/workbook.xml.rels", relationship("worksheet", "worksheets/sheet1.xml")},
	{"xl/workbook.xml", `<workbook xmlns="` + sheetSchema + `" xmlns:r="` + relatedSchema + `">` +
		`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
}

func relationship(kind, target string) string {
	return `<Relationships xmlns="` + officeSchemas + `package/2006/relationships">` +
		`<Relationship Id="rId1" Type="` + relatedSchema + "/" + kind + `" Target="` + target + `"/></Relationships>`
}

// writeXLSX writes every cell as text, which no spreadsheet runs as a formula. A workbook library would first
// put the whole sheet in memory, or in a temporary file.
func writeXLSX[Row any](out io.Writer, columns []Column[Row], rows iter.Seq2[Row, error]) error {
	archive := zip.NewWriter(out)
	for _, part := range workbookParts {
		entry, err := archive.Create(part.name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(entry, xml.Header+part.content); err != nil {
			return err
		}
	}
	entry, err := archive.Create("xl/worksheets/sheet1.xml")
	if err != nil {
		return err
	}
	sheet := &sheetWriter{Writer: bufio.NewWriter(entry)}
	fmt.Fprintf(sheet, `%s<worksheet xmlns="%s"><sheetData>`, xml.Header, sheetSchema)
	if err := eachLine(columns, rows, sheet.writeRow); err != nil {
		return err
	}
	fmt.Fprint(sheet, "</sheetData></worksheet>")
	if err := sheet.Flush(); err != nil {
		return err
	}
	return archive.Close()
}

// sheetWriter checks only a row's last write, since a bufio.Writer keeps its first error.
type sheetWriter struct {
	*bufio.Writer
	rows int
}

func (w *sheetWriter) writeRow(cells []string) error {
	w.rows++
	fmt.Fprintf(w, `<row r="%d">`, w.rows)
	for i, cell := range cells {
		fmt.Fprintf(w, `<c r="%s%d" t="inlineStr"><is><t xml:space="preserve">`, ColumnLetters(i), w.rows)
		_ = xml.EscapeText(w, []byte(cell))
		fmt.Fprint(w, "</t></is></c>")
	}
	_, err := w.WriteString("</row>")
	return err
}

// ColumnLetters counts from 0 as a spreadsheet names its columns: A to Z, then AA.
func ColumnLetters(index int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	last := alphabet[index%len(alphabet):][:1]
	if index < len(alphabet) {
		return last
	}
	return ColumnLetters(index/len(alphabet)-1) + last
}
