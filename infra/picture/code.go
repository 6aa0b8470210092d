package picture

import (
	"bytes"
	"context"
	"fmt"
	"image/color"
	"image/png"

	"github.com/disintegration/imaging"
	goqr "github.com/piglig/go-qr"

	"signpost/domain/base/fault"
	"signpost/domain/link/qr"
)

const (
	// minScale is the fewest pixels to a module, one of the code's squares, that scanners read reliably.
	minScale = 2
	// svgScale only sets how sharp an SVG's logo is.
	svgScale = 48
	// logoShare is the logo's part of the code's width. With its padding it hides about a twelfth of the modules.
	logoShare = 0.24
)

// RenderCode implements qr.Renderer. It adds the margin itself, since the library counts that in
// modules for a PNG and a logo but in pixels for an SVG, and cannot reach an exact size.
func (p *Processor) RenderCode(ctx context.Context, text string, options qr.RenderOptions) (qr.Code, error) {
	if err := acquire(ctx, p.codes); err != nil {
		return qr.Code{}, err
	}
	defer p.codes.Release(1)

	correction := goqr.Medium
	if options.Logo != nil {
		correction = goqr.High
	}
	symbol, err := goqr.EncodeText(text, correction)
	if err != nil {
		return qr.Code{}, fault.New(fault.Invalid, "the short URL is too long for a QR code")
	}
	if options.Format == qr.SVG {
		content, err := renderSVG(symbol, options)
		return qr.Code{Content: content, MediaType: "image/svg+xml"}, err
	}
	content, err := renderPNG(symbol, options)
	return qr.Code{Content: content, MediaType: "image/png"}, err
}

// renderPNG gives every module the same whole number of pixels, and what is left over to the margin.
func renderPNG(symbol *goqr.QrCode, options qr.RenderOptions) ([]byte, error) {
	modules := symbol.Size() + 2*options.Margin
	if options.Size < modules*minScale {
		return nil, fault.Field("size", "must be at least %d for this link's code", modules*minScale)
	}
	config, err := configure(symbol, options, options.Size/modules, goqr.WithLight(options.Background))
	if err != nil {
		return nil, err
	}
	bare, err := symbol.ToImage(config)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	err = png.Encode(&content, imaging.PasteCenter(imaging.New(options.Size, options.Size, options.Background), bare))
	return content.Bytes(), err
}

func renderSVG(symbol *goqr.QrCode, options qr.RenderOptions) ([]byte, error) {
	config, err := configure(symbol, options, svgScale, goqr.WithLight(color.Transparent), goqr.WithOptimalSVG())
	if err != nil {
		return nil, err
	}
	bare, err := symbol.ToSVGBytes(config)
	_, afterRootTag, _ := bytes.Cut(bare, []byte(">"))
	background := color.RGBAModel.Convert(options.Background).(color.RGBA)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="%[2]d %[2]d %[3]d %[3]d">`+
		`<rect x="%[2]d" y="%[2]d" width="%[3]d" height="%[3]d" fill="#%[4]X"/>%[5]s`,
		options.Size, -options.Margin*svgScale, (symbol.Size()+2*options.Margin)*svgScale,
		[]byte{background.R, background.G, background.B}, afterRootTag), err
}

// configure hands the library a logo that already has its box's size, since it would stretch one coarsely.
func configure(symbol *goqr.QrCode, options qr.RenderOptions, scale int, extra ...goqr.Option) (*goqr.QrCodeImgConfig, error) {
	extra = append(extra, goqr.WithDark(options.Color))
	if options.Logo != nil {
		logo, err := imaging.Decode(bytes.NewReader(options.Logo))
		if err != nil {
			return nil, err
		}
		// An odd number of modules, like the code's own, sits in its middle.
		modules := (int(float64(symbol.Size())*logoShare) - 1) | 1
		boxed := imaging.OverlayCenter(imaging.New(modules*scale, modules*scale, color.White), fit(logo, modules*scale), 1)
		extra = append(extra, goqr.WithLogo(boxed, (float64(modules)+0.5)/float64(symbol.Size())))
	}
	return goqr.NewQrCodeImgConfig(scale, 0, extra...), nil
}
