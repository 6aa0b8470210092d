package xlsx

import (
	"encoding/xml"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// notPlaceholders are the parts of a number format that are shown as they are, or that pick a colour or a locale.
var notPlaceholders = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// loadDateStyles notes which cell styles show a number as a date or a time. A workbook stores both as numbers.
func (w *workbook) loadDateStyles(part string) error {
	formats := map[string]string{
		"14": "ymd", "15": "ymd", "16": "md", "17": "ym", "18": "hm", "19": "hms", "20": "hm", "21": "hms", "22": "ymd hm",
	}
	inCellStyles := false
	return w.eachElement(part, maxListBytes, func(element xml.StartElement) error {
		switch id := attribute(element, "numFmtId"); element.Name.Local {
		case "numFmt":
			if !inCellStyles { // later ones belong to conditional formats
				formats[id] = strings.ToLower(notPlaceholders.ReplaceAllString(attribute(element, "formatCode"), ""))
			}
		case "cellXfs":
			inCellStyles = true
		case "xf":
			if inCellStyles {
				w.dateLayouts = append(w.dateLayouts, layoutOf(formats[id]))
			}
		}
		return nil
	})
}

// layoutOf returns "" for a format that is no date or time.
func layoutOf(format string) string {
	var parts []string
	if strings.ContainsAny(format, "yd") {
		parts = append(parts, time.DateOnly)
	}
	if strings.Contains(format, "s") {
		parts = append(parts, time.TimeOnly)
	} else if strings.Contains(format, "h") {
		parts = append(parts, "15:04")
	}
	return strings.Join(parts, " ")
}

// dateOf writes a cell's number as the date or time that its style makes of it, or returns "".
func (w *workbook) dateOf(cell xml.StartElement, value string) string {
	const lastDay, secondsInDay = 2_958_465, 24 * 60 * 60
	style, err := strconv.ParseUint(attribute(cell, "s"), 10, 32)
	if kind := attribute(cell, "t"); err != nil || style >= uint64(len(w.dateLayouts)) || kind != "" && kind != "n" {
		return ""
	}
	days, err := strconv.ParseFloat(value, 64)
	if inRange := days >= 0 && days <= lastDay; err != nil || !inRange {
		return ""
	}
	return time.Unix(w.dayZero.Unix()+int64(math.Round(days*secondsInDay)), 0).UTC().Format(w.dateLayouts[style])
}
