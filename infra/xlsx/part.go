package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/transfer/linkfile"
)

// maxDepth is several times what Excel writes.
const maxDepth = 64

var (
	errTooLong = tooLarge("a row or a text of the workbook is longer than %d MiB", linkfile.MaxRowBytes>>20)
	errTooDeep = tooLarge("the workbook's XML is nested more than %d levels deep", maxDepth)

	// escapedCharacter is how a workbook writes what XML cannot hold, such as _x000D_.
	escapedCharacter = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)
)

// partReader reads a part's XML, and refuses what would take much memory.
type partReader struct {
	io.ReadCloser
	decoder *xml.Decoder
	// budget is how much more may be read of the present element, with all that is inside it.
	budget     int
	depth      int
	read, size int64
}

func openPart(part *zip.File) (*partReader, error) {
	if part == nil {
		return nil, errDamaged
	}
	content, err := part.Open()
	if err != nil {
		return nil, errDamaged
	}
	p := &partReader{ReadCloser: content, size: int64(min(part.UncompressedSize64, maxUnzippedBytes))}
	p.decoder = xml.NewDecoder(p)
	return p, nil
}

func (p *partReader) Read(into []byte) (int, error) {
	if p.budget <= 0 {
		return 0, errTooLong
	}
	n, err := p.ReadCloser.Read(into)
	p.budget, p.read = p.budget-n, p.read+int64(n)
	return n, err
}

// token returns io.EOF only at the end of a whole document.
func (p *partReader) token() (xml.Token, error) {
	token, err := p.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		p.depth++
	case xml.EndElement:
		p.depth--
	}
	switch {
	case p.depth > maxDepth:
		return nil, errTooDeep
	case p.depth >= 0 && (err == nil || fault.As(err) != nil), errors.Is(err, io.EOF) && p.depth == 0:
		return token, err
	}
	return nil, errDamaged
}

// each visits the part's elements at any depth. Those that visit reads with inside are not visited.
func (p *partReader) each(visit func(xml.StartElement) error) error {
	for {
		p.budget = linkfile.MaxRowBytes
		token, err := p.token()
		if element, ok := token.(xml.StartElement); ok {
			err = visit(element)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// inside reads to the end of the element that has just started, and visits the tokens on the way.
func (p *partReader) inside(visit func(xml.Token) error) error {
	for depth := p.depth; ; {
		token, err := p.token()
		if err != nil || p.depth < depth {
			return err
		}
		if err := visit(token); err != nil {
			return err
		}
	}
}

// text reads the element that has just started: its own text, or else that of its runs, without phonetic guides.
func (p *partReader) text() (string, error) {
	var own, runs strings.Builder
	depth, inRun, hasChildren := p.depth, false, false
	err := p.inside(func(token xml.Token) error {
		switch token := token.(type) {
		case xml.StartElement:
			if hasChildren, inRun = true, token.Name.Local == "t"; token.Name.Local == "rPh" {
				return p.inside(func(xml.Token) error { return nil })
			}
		case xml.EndElement:
			inRun = false
		case xml.CharData:
			if inRun {
				runs.Write(token)
			} else if p.depth == depth {
				own.Write(token)
			}
		}
		return nil
	})
	if hasChildren {
		return unescape(runs.String()), err
	}
	return unescape(own.String()), err
}

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escaped string) string {
		code, _ := strconv.ParseInt(escaped[2:6], 16, 32) // the pattern has checked it
		return string(rune(code))
	})
}

func (w *workbook) eachElement(name string, maxBytes int64, visit func(xml.StartElement) error) error {
	part, err := openPart(w.parts[name])
	if err != nil {
		return err
	}
	defer part.Close()
	if part.size > maxBytes {
		return tooLarge("the workbook's list of sheets or of hyperlinks is larger than %d MiB", maxBytes>>20)
	}
	return part.each(visit)
}

func attribute(element xml.StartElement, name string) string {
	for _, found := range element.Attr {
		if found.Name.Local == name {
			return found.Value
		}
	}
	return ""
}
