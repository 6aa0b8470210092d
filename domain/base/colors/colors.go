// Package colors reads the colours that users choose, and measures their contrast as WCAG does.
package colors

import (
	"regexp"
	"strings"

	"github.com/lucasb-eyer/go-colorful"

	"signpost/domain/base/fault"
)

var hexadecimal = regexp.MustCompile(`^([[:xdigit:]]{3}){1,2}$`)

// Parse reads a colour like #1a2b3c or #abc, with or without the #.
func Parse(field, text string) (colorful.Color, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(text), "#")
	if !hexadecimal.MatchString(digits) {
		return colorful.Color{}, fault.Field(field, "is not a colour like 1a2b3c")
	}
	return colorful.Hex("#" + digits)
}

// Contrast is the ratio of two colours' luminances. It is above 1 where the first is the lighter.
func Contrast(first, second colorful.Color) float64 {
	const flare = 0.05
	_, firstLuminance, _ := first.Xyz()
	_, secondLuminance, _ := second.Xyz()
	return (firstLuminance + flare) / (secondLuminance + flare)
}
