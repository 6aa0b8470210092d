package xlsx

import (
	"encoding/xml"
	"strings"
)

// maxHyperlinks is for one sheet, in which Excel allows 65,530.
const maxHyperlinks = 200_000

var errTooManyHyperlinks = tooLarge("a sheet has more than %d hyperlinks", maxHyperlinks)

type hyperlink struct {
	column int
	target string
}

// hyperlinks are a sheet's, by row.
type hyperlinks map[int][]hyperlink

// hyperlinksOf takes a pass over a sheet that has any, since they stand below its rows. It remembers the last sheet's.
func (w *workbook) hyperlinksOf(from *sheet) (hyperlinks, error) {
	if w.linkedSheet == from {
		return w.hyperlinks, nil
	}
	related, err := w.relationships(from.part)
	if err != nil || related.partOfType("hyperlink") == "" {
		return nil, err
	}
	found, count, bytes := hyperlinks{}, 0, 0
	err = w.eachElement(from.part, maxUnzippedBytes, func(element xml.StartElement) error {
		to := related[attribute(element, "id")]
		if element.Name.Local != "hyperlink" || to.kind != "hyperlink" {
			return nil
		}
		// Excel keeps a URL's fragment apart.
		if fragment := attribute(element, "location"); fragment != "" {
			to.target += "#" + fragment
		}
		first, last, _ := strings.Cut(attribute(element, "ref"), ":")
		column, top, ok := parseReference(first)
		_, bottom, _ := parseReference(last)
		for row := top; ok && row <= max(top, bottom); row++ {
			if count, bytes = count+1, bytes+len(to.target); count > maxHyperlinks || bytes > maxListBytes {
				return errTooManyHyperlinks
			}
			found[row] = append(found[row], hyperlink{column: column, target: to.target})
		}
		return nil
	})
	if err == nil {
		w.linkedSheet, w.hyperlinks = from, found
	}
	return found, err
}
