package linkfile

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// text reads a file from its start: as UTF-8, or as what its byte order mark says.
type text struct {
	io.Reader
	raw *io.SectionReader
}

func textOf(file File) text {
	raw := io.NewSectionReader(file, 0, file.Size())
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	return text{Reader: transform.NewReader(raw, decoder), raw: raw}
}

func (t text) percent() int {
	read, _ := t.raw.Seek(0, io.SeekCurrent) // asking for the position cannot fail
	return int(read * 100 / max(t.raw.Size(), 1))
}

// explainText turns an error in reading a row into advice.
func explainText(err error, row int) error {
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return unreadable(`line %d is not UTF-8 text; save the file with the encoding UTF-8 (in Excel: "CSV UTF-8", or .xlsx)`, row)
	case errors.Is(err, bufio.ErrBufferFull):
		return unreadable("row %d is longer than %d MiB", row, MaxRowBytes>>20)
	}
	return err
}

// lineReader reads lines, and can look ahead.
type lineReader struct {
	from  *bufio.Reader
	ahead []string
	err   error
}

// peek returns a line that is yet to be read, of which the next is 0.
func (l *lineReader) peek(index int) (string, bool) {
	for len(l.ahead) <= index && l.err == nil {
		var line []byte
		if line, l.err = l.from.ReadSlice('\n'); l.err == nil || errors.Is(l.err, io.EOF) {
			// Excel's "CSV (Macintosh)" ends lines with a lone CR.
			l.ahead = append(l.ahead, strings.Split(strings.TrimRight(string(line), "\r\n"), "\r")...)
		}
	}
	if len(l.ahead) <= index {
		return "", false
	}
	return l.ahead[index], true
}

func (l *lineReader) skip(count int) {
	l.ahead = l.ahead[count:]
}

// lineRows makes a row of each line with cut, which may take further lines from the reader.
func lineRows(file File, cut func(line string, rest *lineReader) ([]string, error)) rows {
	return func(yield func(RawRow, error) bool) {
		content := textOf(file)
		lines := &lineReader{from: bufio.NewReaderSize(content, int(min(MaxRowBytes, 2*file.Size()+1)))}
		for number := 1; ; number++ {
			line, ok := lines.peek(0)
			if !ok {
				if !errors.Is(lines.err, io.EOF) {
					yield(RawRow{}, explainText(lines.err, number))
				}
				return
			}
			lines.skip(1)
			r := RawRow{Number: number, Percent: content.percent()}
			if r.Cells, r.err = cut(line, lines); (r.err != nil || !blank(r.Cells)) && !yield(r, nil) {
				return
			}
		}
	}
}
