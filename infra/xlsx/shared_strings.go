package xlsx

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"os"
)

// maxSharedStrings bounds their index, of four bytes each. A sheet has about a million rows at most.
const maxSharedStrings = 8_000_000

// sharedStrings keeps a workbook's texts on disk, where cells find them by number.
type sharedStrings struct {
	file *os.File
	// offsets has the start of each text, and the end of the last.
	offsets []uint32
}

func (s *sharedStrings) load(from *zip.File, folder string) error {
	part, err := openPart(from)
	if err != nil {
		return err
	}
	defer part.Close()
	if s.file, err = os.CreateTemp(folder, "strings-"); err != nil {
		return err
	}
	out := bufio.NewWriter(s.file)
	s.offsets = []uint32{0}
	err = part.each(func(element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		if len(s.offsets) > maxSharedStrings {
			return tooLarge("the workbook holds more than %d different texts", maxSharedStrings)
		}
		text, err := part.text()
		if err != nil {
			return err
		}
		s.offsets = append(s.offsets, s.offsets[len(s.offsets)-1]+uint32(len(text))) //nolint:gosec // a part is at most 1 GiB
		_, err = out.WriteString(text)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (s *sharedStrings) get(index int) (string, error) {
	if index < 0 || index >= len(s.offsets)-1 {
		return "", errDamaged
	}
	text := make([]byte, s.offsets[index+1]-s.offsets[index])
	_, err := s.file.ReadAt(text, int64(s.offsets[index]))
	return string(text), err
}

func (s *sharedStrings) close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}
