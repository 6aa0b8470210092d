package qr

import (
	"cmp"
	"image/color"

	"signpost/domain/base/colors"
	"signpost/domain/base/fault"
	"signpost/domain/upload"
)

// Format is the kind of file that a code comes as.
type Format string

// The formats.
const (
	PNG Format = "png"
	SVG Format = "svg"
)

// Limits and defaults of a style.
const (
	MinSize       = 64
	DefaultSize   = 512
	MaxSize       = 2048
	DefaultMargin = 4
	MaxMargin     = 16
	// minContrast is a ratio of luminances as WCAG defines it, and its threshold for graphics.
	minContrast = 3
)

// Style is how a code should look. Its zero value is a PNG in the workspace's saved style.
type Style struct {
	Format Format
	// Size is the width and height in pixels, with the margin.
	Size int
	// Margin is counted in the code's own squares.
	Margin *int
	// Both colours are like #1a2b3c, with or without the #.
	Color, Background string
	// Logo points to 0 for a code with none.
	Logo *upload.ID
}

// RenderOptions is a Style that has been checked.
type RenderOptions struct {
	Format            Format
	Size, Margin      int
	Color, Background color.Color
	// Logo is the content of an uploaded image, or nil.
	Logo []byte
}

// parse takes a style whose defaults have been filled in.
func (s Style) parse() (RenderOptions, error) {
	options := RenderOptions{Format: cmp.Or(s.Format, PNG), Size: s.Size, Margin: *s.Margin}
	dark, darkErr := colors.Parse("color", s.Color)
	light, lightErr := colors.Parse("background", s.Background)
	options.Color, options.Background = color.RGBAModel.Convert(dark), color.RGBAModel.Convert(light)
	switch {
	case options.Format != PNG && options.Format != SVG:
		return RenderOptions{}, fault.Field("format", "must be png or svg")
	case options.Size < MinSize || options.Size > MaxSize:
		return RenderOptions{}, fault.Field("size", "must be from %d to %d", MinSize, MaxSize)
	case options.Margin < 0 || options.Margin > MaxMargin:
		return RenderOptions{}, fault.Field("margin", "must be from 0 to %d", MaxMargin)
	case darkErr != nil || lightErr != nil:
		return RenderOptions{}, cmp.Or(darkErr, lightErr)
	case colors.Contrast(dark, light) >= minContrast:
		return RenderOptions{}, fault.Field("color", "must be darker than the background, since many scanners cannot read a light code")
	case colors.Contrast(light, dark) < minContrast:
		return RenderOptions{}, fault.Field("color", "is too like the background to scan; make it darker, or the background lighter")
	}
	return options, nil
}
