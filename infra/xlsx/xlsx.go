// Package xlsx reads Excel workbooks a row at a time.
//
// It parses the few parts that hold cells itself. Workbook libraries load the styles, and a whole sheet for its
// hyperlinks, and put no bound on a cell's size or on nesting, so a small upload could fill the server's memory.
package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/transfer/linkfile"
)

const (
	maxUnzippedBytes = 1 << 30
	maxParts         = 10_000
	// A part above smallPartBytes may unzip to maxRatio times its size. Real sheets reach about 30.
	smallPartBytes = 8 << 20
	maxRatio       = 100
	// maxListBytes bounds the lists of sheets and of relationships, which are kept in memory.
	maxListBytes = 32 << 20
)

var errDamaged = fault.New(fault.Invalid,
	"the file is a zip archive, but no readable XLSX workbook; unzip it, or save it again as .xlsx or CSV")

func tooLarge(format string, args ...any) error {
	return fault.New(fault.TooLarge, format+"; save the sheet as CSV", args...)
}

type workbook struct {
	// parts are by their names in lower case.
	parts   map[string]*zip.File
	sheets  []*sheet
	strings sharedStrings
	dayZero time.Time
	// dateLayouts has an element for each cell style, which is "" unless it shows a date or a time.
	dateLayouts []string
	// hyperlinks are those of linkedSheet.
	hyperlinks  hyperlinks
	linkedSheet *sheet
}

// Opener returns a function that opens workbooks, and keeps their texts in a folder. "" is the system's.
func Opener(folder string) linkfile.WorkbookOpener {
	return func(file linkfile.File) (linkfile.Workbook, error) {
		parts, err := listParts(file)
		if err != nil {
			return nil, err
		}
		book := &workbook{parts: parts, dayZero: linkfile.ExcelDayZero}
		if err := book.open(folder); err != nil {
			return nil, errors.Join(err, book.Close())
		}
		return book, nil
	}
}

// listParts trusts the sizes in the archive's directory, since archive/zip fails a part that outgrows its own.
func listParts(file linkfile.File) (map[string]*zip.File, error) {
	directory := &limitedFile{File: file, left: maxParts * 400}
	archive, err := zip.NewReader(directory, file.Size())
	if directory.left < 0 || err == nil && len(archive.File) > maxParts {
		return nil, tooLarge("the workbook has more than %d parts", maxParts)
	}
	if err != nil {
		return nil, errDamaged
	}
	directory.unlimited = true
	parts, unzipped := map[string]*zip.File{}, uint64(0)
	for _, part := range archive.File {
		size := min(part.UncompressedSize64, maxUnzippedBytes+1)
		if unzipped += size; unzipped > maxUnzippedBytes {
			return nil, tooLarge("unzipped, the workbook is larger than %d GiB", maxUnzippedBytes>>30)
		}
		if size > smallPartBytes && size/maxRatio > part.CompressedSize64 {
			return nil, tooLarge("a part of the workbook unzips to more than %d times its size", maxRatio)
		}
		parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	return parts, nil
}

// limitedFile bounds how much archive/zip reads of the directory, all of which it keeps in memory.
type limitedFile struct {
	linkfile.File
	left      int
	unlimited bool
}

func (f *limitedFile) ReadAt(into []byte, offset int64) (int, error) {
	if !f.unlimited {
		if f.left -= len(into); f.left < 0 {
			return 0, errDamaged
		}
	}
	return f.File.ReadAt(into, offset)
}

func (w *workbook) open(folder string) error {
	top, err := w.relationships("")
	if err != nil {
		return err
	}
	name := top.partOfType("officeDocument")
	related, err := w.relationships(name)
	if err != nil {
		return err
	}
	err = w.eachElement(name, maxListBytes, func(element xml.StartElement) error {
		switch element.Name.Local {
		case "workbookPr":
			if flag := attribute(element, "date1904"); flag == "1" || flag == "true" {
				w.dayZero = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
			}
		case "sheet":
			state, to := attribute(element, "state"), related[attribute(element, "id")]
			if (state == "" || state == "visible") && to.kind == "worksheet" && len(w.sheets) < maxParts {
				w.sheets = append(w.sheets, &sheet{name: attribute(element, "name"), part: to.target})
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(w.sheets) == 0 {
		return errDamaged
	}
	if styles := related.partOfType("styles"); w.parts[styles] != nil && w.loadDateStyles(styles) != nil {
		w.dateLayouts = nil // the cells can be read without them
	}
	if shared := related.partOfType("sharedStrings"); w.parts[shared] != nil {
		return w.strings.load(w.parts[shared], folder)
	}
	return nil
}

// relationship leads to a part, or to a hyperlink's URL.
type relationship struct{ kind, target string }

type relationships map[string]relationship

// relationships returns what a part refers to, by id. The empty name is the archive itself.
func (w *workbook) relationships(part string) (relationships, error) {
	folder, name := path.Split(part)
	found, list := relationships{}, folder+"_rels/"+name+".rels"
	if w.parts[list] == nil {
		return found, nil
	}
	return found, w.eachElement(list, maxListBytes, func(element xml.StartElement) error {
		to := relationship{kind: path.Base(attribute(element, "Type")), target: attribute(element, "Target")}
		switch {
		case to.kind == "hyperlink":
		case strings.HasPrefix(to.target, "/"):
			to.target = strings.ToLower(to.target[1:])
		default:
			to.target = strings.ToLower(path.Join(folder, to.target))
		}
		if found[attribute(element, "Id")] = to; len(found) > maxHyperlinks {
			return errTooManyHyperlinks
		}
		return nil
	})
}

func (r relationships) partOfType(kind string) string {
	for _, to := range r {
		if to.kind == kind {
			return to.target
		}
	}
	return ""
}

func (w *workbook) Close() error {
	return w.strings.close()
}

func (w *workbook) Sheets() (names []string) {
	for _, s := range w.sheets {
		names = append(names, s.name)
	}
	return names
}

func (w *workbook) sheetNamed(name string) *sheet {
	return w.sheets[slices.IndexFunc(w.sheets, func(s *sheet) bool { return s.name == name })]
}

func (w *workbook) DayZero() time.Time {
	return w.dayZero
}
