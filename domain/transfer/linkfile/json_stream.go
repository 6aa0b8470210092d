package linkfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// jsonStream is a decoder that knows its line, and holds no more than one item in memory.
type jsonStream struct {
	decoder *json.Decoder
	content text
	// newlines counts those that the decoder has been given.
	newlines int
	// budget is how much more the decoder may read for its present token or item.
	budget int
}

func newJSONStream(file File) *jsonStream {
	stream := &jsonStream{content: textOf(file), budget: MaxRowBytes}
	stream.decoder = json.NewDecoder(stream)
	stream.decoder.UseNumber()
	return stream
}

func (s *jsonStream) Read(into []byte) (int, error) {
	if s.budget <= 0 {
		return 0, bufio.ErrBufferFull
	}
	n, err := s.content.Read(into)
	s.budget, s.newlines = s.budget-n, s.newlines+bytes.Count(into[:n], []byte{'\n'})
	return n, err
}

func (s *jsonStream) more() bool {
	return s.decoder.More()
}

func (s *jsonStream) token() (json.Token, error) {
	s.budget = MaxRowBytes
	return s.decoder.Token()
}

func (s *jsonStream) item() (item json.RawMessage, err error) {
	s.budget = MaxRowBytes
	err = s.decoder.Decode(&item)
	return item, err
}

// member reads the name of an object's next member.
func (s *jsonStream) member() (string, error) {
	token, err := s.token()
	name, _ := token.(string) // the decoder allows nothing else here
	return name, err
}

// skip reads past the next value, which may be of any size.
func (s *jsonStream) skip() error {
	for depth := 0; ; {
		token, err := s.token()
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
		if depth > maxJSONDepth {
			return errTooDeep
		}
		if err != nil || depth == 0 {
			return err
		}
	}
}

func (s *jsonStream) ahead() []byte {
	ahead, _ := io.ReadAll(s.decoder.Buffered()) // it is in memory
	return ahead
}

func (s *jsonStream) line() int {
	return s.newlines - bytes.Count(s.ahead(), []byte{'\n'}) + 1
}

func (s *jsonStream) explain(err error) error {
	nextItemLine := s.newlines - bytes.Count(bytes.TrimLeft(s.ahead(), ", \t\r\n"), []byte{'\n'}) + 1
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return unreadable("the file is not valid JSON at or after line %d: %s", nextItemLine, syntax)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return unreadable("the JSON breaks off after line %d", s.line())
	}
	if errors.Is(err, bufio.ErrBufferFull) {
		return explainText(err, nextItemLine)
	}
	return explainText(err, s.newlines+1)
}
