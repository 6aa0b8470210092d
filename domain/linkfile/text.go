package linkfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// text reads a file as UTF-8 from its start.
type text struct {
	io.Reader
	raw *io.SectionReader
}

func textOf(file File) text {
	raw := io.NewSectionReader(file, 0, file.Size())
	return text{Reader: transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), raw: raw}
}

func (t text) percent() int {
	read, _ := t.raw.Seek(0, io.SeekCurrent) // asking for the position cannot fail
	return int(read * 100 / max(t.raw.Size(), 1))
}

// checkText reads the whole file, so that none of it goes in garbled, and returns how it opens.
func checkText(file File) (opening string, err error) {
	var lines lineCounter
	_, err = io.Copy(&lines, transform.NewReader(textOf(file), encoding.UTF8Validator))
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return "", notUTF8(int(lines) + 1)
	}
	if err != nil {
		return "", err
	}
	start, err := io.ReadAll(io.LimitReader(textOf(file), 64<<10))
	if firstLine, _, _ := bytes.Cut(start, []byte{'\n'}); bytes.IndexByte(firstLine, 0) >= 0 {
		return "", notUTF8(1)
	}
	return strings.TrimSpace(string(start)), err
}

func notUTF8(line int) error {
	return unreadable(`line %d is not UTF-8 text; save the file with the encoding UTF-8 (in Excel: "CSV UTF-8", or .xlsx)`, line)
}

// lineCounter counts the line ends written to it.
type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte{'\n'}))
	return len(data), nil
}

// lineReader reads lines, and can look ahead.
type lineReader struct {
	scanner *bufio.Scanner
	ahead   []string
}

func newLineReader(from io.Reader) *lineReader {
	scanner := bufio.NewScanner(from)
	scanner.Buffer(nil, maxRowBytes)
	scanner.Split(splitLines())
	return &lineReader{scanner: scanner}
}

// peek returns a line that is yet to be read, of which the next is 0.
func (l *lineReader) peek(index int) (string, bool) {
	for len(l.ahead) <= index {
		// After an error the scanner hands over what it has, which is no whole line.
		if !l.scanner.Scan() || l.scanner.Err() != nil {
			return "", false
		}
		l.ahead = append(l.ahead, l.scanner.Text())
	}
	return l.ahead[index], true
}

func (l *lineReader) skip(count int) {
	l.ahead = l.ahead[count:]
}

func (l *lineReader) next() (string, bool) {
	line, ok := l.peek(0)
	if ok {
		l.skip(1)
	}
	return line, ok
}

// err says why the lines ended before the given row.
func (l *lineReader) err(row int) error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return rowTooLong(row)
	}
	return l.scanner.Err()
}

func rowTooLong(row int) error {
	return unreadable("row %d is longer than %d MiB", row, maxRowBytes>>20)
}

// splitLines is bufio.ScanLines with the lone CR that Excel for Mac writes.
func splitLines() bufio.SplitFunc {
	// A long line comes again after each read, and searching all of it each time would cost the square of its length.
	searched := 0
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		found := bytes.IndexAny(data[searched:], "\r\n")
		if found < 0 && !atEOF {
			searched = len(data)
			return 0, nil, nil
		}
		end := searched + found
		searched = 0
		if found < 0 || data[end] == '\n' || end == len(data)-1 || data[end+1] == '\n' {
			return bufio.ScanLines(data, atEOF)
		}
		return end + 1, data[:end], nil
	}
}
