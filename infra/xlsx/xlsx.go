// Package xlsx reads Excel workbooks a row at a time.
package xlsx

import (
	"archive/zip"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"signpost/domain/fault"
	"signpost/domain/linkfile"
)

const (
	maxUnzippedBytes = 1 << 30
	// Sheets and shared strings above streamAboveBytes are unzipped to disk. Excelize holds all else in memory.
	streamAboveBytes = 4 << 20
	maxHeldBytes     = 128 << 20
)

var errDamaged = fault.New(fault.Invalid, "the file is a zip archive, but no readable XLSX workbook; unzip it, or save it again as .xlsx or CSV")

// Opener returns a function that opens workbooks, and unzips their large parts to a folder. "" is the system's.
func Opener(folder string) linkfile.WorkbookOpener {
	return func(file linkfile.File) (linkfile.Workbook, error) {
		if err := checkSize(file); err != nil {
			return nil, err
		}
		book := &workbook{}
		err := guarded(func() (err error) {
			book.file, err = excelize.OpenFile(file.Name(), excelize.Options{
				RawCellValue: true, TmpDir: folder, UnzipSizeLimit: maxUnzippedBytes, UnzipXMLSizeLimit: streamAboveBytes,
			})
			if err != nil {
				return err
			}
			return book.describe()
		})
		if err == nil {
			return book, nil
		}
		if book.file != nil {
			err = errors.Join(err, book.Close())
		}
		return nil, err
	}
}

// checkSize trusts the sizes in the archive's directory, since archive/zip fails a part that outgrows its own.
func checkSize(file linkfile.File) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return errDamaged
	}
	var unzipped, held uint64
	for _, part := range archive.File {
		size, name := min(part.UncompressedSize64, maxUnzippedBytes+1), strings.ToLower(part.Name)
		streams := strings.HasPrefix(name, "xl/worksheets/sheet") || name == "xl/sharedstrings.xml"
		if unzipped += size; !streams || size <= streamAboveBytes {
			held += size
		}
	}
	if unzipped > maxUnzippedBytes || held > maxHeldBytes {
		return fault.New(fault.TooLarge, "unzipped, the workbook is larger than %d GiB, or holds over %d MiB besides its rows; save the sheet as CSV", maxUnzippedBytes>>30, maxHeldBytes>>20)
	}
	return nil
}

// guarded blames the file for whatever goes wrong in reading it, since excelize panics on some damaged ones.
func guarded(read func() error) (err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = errDamaged
		}
	}()
	return read()
}

type workbook struct {
	file    *excelize.File
	sheets  []string
	dayZero time.Time
}

func (w *workbook) describe() error {
	for _, sheet := range w.file.GetSheetList() {
		if visible, _ := w.file.GetSheetVisible(sheet); visible {
			w.sheets = append(w.sheets, sheet)
		}
	}
	if len(w.sheets) == 0 {
		return errDamaged
	}
	properties, err := w.file.GetWorkbookProps()
	w.dayZero = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if properties.Date1904 != nil && *properties.Date1904 {
		w.dayZero = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return err
}

func (w *workbook) Close() error {
	return w.file.Close()
}

func (w *workbook) Sheets() []string {
	return slices.Clone(w.sheets)
}

func (w *workbook) DayZero() time.Time {
	return w.dayZero
}

func (w *workbook) Height(sheet string) (height int) {
	_ = guarded(func() error { // a sheet need not say
		area, _ := w.file.GetSheetDimension(sheet)
		_, corner, _ := strings.Cut(area, ":")
		_, height, _ = excelize.SplitCellName(corner)
		return nil
	})
	return max(height, 0)
}

func (w *workbook) Rows(sheet string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		var rows *excelize.Rows
		if err := guarded(func() (err error) { rows, err = w.file.Rows(sheet); return err }); err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for {
			var cells []string
			more := false
			err := guarded(func() (err error) {
				if more = rows.Next(); !more {
					return rows.Error()
				}
				cells, err = rows.Columns()
				return err
			})
			if !more && err == nil || !yield(cells, err) || err != nil {
				return
			}
		}
	}
}
