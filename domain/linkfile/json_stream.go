package linkfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
)

var (
	// listNames hold the links in the answers of Kutt, of Signpost and of Bitly.
	listNames = []string{"data", "items", "links"}

	errItemTooLong = errors.New("the item is too long")
)

// jsonStream is a decoder that knows its line, and holds no more than one item in memory.
type jsonStream struct {
	*json.Decoder
	content text
	lines   lineCounter
	budget  int
	// depth counts the brackets around the list's items.
	depth int
}

func newJSONStream(file File) *jsonStream {
	stream := &jsonStream{content: textOf(file), budget: maxRowBytes}
	stream.Decoder = json.NewDecoder(io.TeeReader(stream, &stream.lines))
	return stream
}

func (s *jsonStream) Read(into []byte) (int, error) {
	if s.budget <= 0 {
		return 0, errItemTooLong
	}
	n, err := s.content.Read(into)
	s.budget -= n
	return n, err
}

func (s *jsonStream) read(item *json.RawMessage) error {
	s.budget = maxRowBytes
	return s.Decode(item)
}

func (s *jsonStream) line() int {
	var ahead lineCounter
	_, _ = io.Copy(&ahead, s.Buffered()) // neither side can fail
	return int(s.lines-ahead) + 1
}

// nextItemLine is where the item that could not be read begins.
func (s *jsonStream) nextItemLine() int {
	ahead, _ := io.ReadAll(s.Buffered()) // it is in memory
	return int(s.lines) - bytes.Count(bytes.TrimLeft(ahead, ", \t\r\n"), []byte{'\n'}) + 1
}

// enterList moves to the first item of the file's list, and reports whether it has one.
func (s *jsonStream) enterList() bool {
	opening, _ := s.Token()
	for s.depth = 1; opening == json.Delim('{') && s.More(); {
		name, _ := s.Token()
		if name, ok := name.(string); ok && slices.Contains(listNames, name) {
			opening, _ = s.Token()
			s.depth++
			break
		}
		if s.read(new(json.RawMessage)) != nil {
			break
		}
	}
	return opening == json.Delim('[')
}

// end makes sure that the file was not cut short, and that no second list follows unread.
func (s *jsonStream) end() error {
	for depth := s.depth; depth > 0; {
		token, err := s.Token()
		if err != nil {
			return err
		}
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
	}
	if _, err := s.Token(); !errors.Is(err, io.EOF) {
		return unreadable("more follows the end of the list at line %d; give each list a file of its own", s.line())
	}
	return nil
}

func (s *jsonStream) explain(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return unreadable("the file is not valid JSON at or after line %d: %s", s.nextItemLine(), syntax)
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return unreadable("the JSON breaks off after line %d", s.line())
	case errors.Is(err, errItemTooLong):
		return rowTooLong(s.nextItemLine())
	}
	return err
}
