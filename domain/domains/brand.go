package domains

import (
	"cmp"
	"strings"

	"github.com/lucasb-eyer/go-colorful"

	"signpost/domain/base/colors"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
)

const (
	maxBrandNameChars = 60
	// textContrast is WCAG's 4.5 for text, with room for rounding and for a page's off-white.
	textContrast = 5
)

// Brand is how a domain's pages and shared reports look.
type Brand struct {
	Name    string `json:"name,omitempty"`
	LogoURL string `json:"logoUrl,omitempty" doc:"Such as the url of an uploaded image."`
	Color   string `json:"color,omitempty" example:"#1a2b3c" doc:"Any colour. Text on it and in it is adjusted to stay readable."`
}

func (b *Brand) clean() error {
	if b.Color = strings.TrimSpace(b.Color); b.Color != "" {
		parsed, err := colors.Parse("brand.color", b.Color)
		if err != nil {
			return err
		}
		b.Color = parsed.Hex()
	}
	return cmp.Or(
		plaintext.Line("brand.name", &b.Name, maxBrandNameChars),
		cleanOptional("brand.logoUrl", &b.LogoURL, weburl.CleanWeb),
	)
}

// Palette is a brand's colour and those that go with it, each like #1a2b3c.
type Palette struct {
	// OnFill is for text on Fill.
	Fill, OnFill string
	Light, Dark  Shades
}

// Shades are for one colour scheme. Text is readable on Tint, and on the scheme's own backgrounds.
type Shades struct {
	Text, Tint string
}

// Palette reports false for a brand with no colour.
func (b Brand) Palette() (Palette, bool) {
	fill, err := colorful.Hex(b.Color)
	if err != nil {
		return Palette{}, false
	}
	black, white, darkSurface := colorful.Color{}, colorful.Color{R: 1, G: 1, B: 1}, colorful.Color{R: 0.12, G: 0.14, B: 0.17}
	// One of the two has a contrast of at least 4.58 with any colour.
	onFill := white
	if colors.Contrast(fill, black) > colors.Contrast(white, fill) {
		onFill = black
	}
	return Palette{
		Fill: fill.Hex(), OnFill: onFill.Hex(), Light: shadesOf(fill, white, black), Dark: shadesOf(fill, darkSurface, white),
	}, true
}

// shadesOf moves the colour towards the scheme's text colour, no further than it takes to be readable.
func shadesOf(fill, surface, plainText colorful.Color) Shades {
	const tintShare, step = 0.12, 0.05
	tint, text := surface.BlendRgb(fill, tintShare), fill
	readableOn := func(background colorful.Color) bool {
		return max(colors.Contrast(text, background), colors.Contrast(background, text)) >= textContrast
	}
	for !readableOn(tint) || !readableOn(surface) {
		text = text.BlendRgb(plainText, step)
	}
	return Shades{Text: text.Hex(), Tint: tint.Hex()}
}
