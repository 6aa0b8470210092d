package picture

import (
	"bytes"
	"context"
	"image"
	"runtime/debug"
	"slices"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // registers its decoder

	"signpost/domain/base/fault"
	"signpost/domain/upload"
)

const (
	// maxPixels fits a phone's photo. It is checked on the header, before memory is spent on them.
	maxPixels = 25_000_000
	maxSide   = 16_000
	// keptSide is more than any chat app shows.
	keptSide    = 1600
	jpegQuality = 85
)

// Redraw implements upload.Redrawer. It turns a photo upright, and keeps the first frame of a GIF.
func (p *Processor) Redraw(ctx context.Context, uploaded []byte) (upload.File, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(uploaded))
	if err != nil || !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format) {
		return upload.File{}, fault.New(fault.Invalid, "the file is not a PNG, JPEG, GIF or WebP image")
	}
	if max(header.Width, header.Height) > maxSide || header.Width*header.Height > maxPixels {
		return upload.File{}, fault.New(fault.TooLarge, "the image is %d by %d pixels; it may have %d million, and %d on a side",
			header.Width, header.Height, maxPixels/1_000_000, maxSide)
	}
	needed := decodingBytes(uploaded, format, header)
	if needed > maxDecodingBytes {
		return upload.File{}, fault.New(fault.TooLarge, "the image would take %d MB to read, and may take %d; "+
			"scale it down, or save it with 8 bits a channel and not interlaced or progressive", needed/1e6, int(maxDecodingBytes/1e6))
	}
	if err := acquire(ctx, p.uploads); err != nil {
		return upload.File{}, err
	}
	defer p.uploads.Release(1)
	if needed > maxDecodingBytes/10 {
		defer debug.FreeOSMemory() // or the next image's pixels would come on top of this one's
	}

	decoded, err := imaging.Decode(bytes.NewReader(uploaded), imaging.AutoOrientation(true))
	if err != nil || decoded.Bounds().Empty() {
		return upload.File{}, fault.New(fault.Invalid, "the image is damaged, cut short, or an animated WebP")
	}
	kept := fit(decoded, min(keptSide, max(decoded.Bounds().Dx(), decoded.Bounds().Dy())))
	described := upload.Image{MediaType: "image/png", Width: kept.Rect.Dx(), Height: kept.Rect.Dy()}
	encoding := imaging.PNG
	if isPhoto := format == "jpeg" || format == "webp" && kept.Opaque(); isPhoto {
		described.MediaType, encoding = "image/jpeg", imaging.JPEG
	}
	var content bytes.Buffer
	err = imaging.Encode(&content, kept, encoding, imaging.JPEGQuality(jpegQuality))
	return upload.File{Image: described, Content: content.Bytes()}, err
}

// fit scales an image, up or down, until its longer side is side.
func fit(source image.Image, side int) *image.NRGBA {
	const inProportion = 0
	if size := source.Bounds().Size(); size.X < size.Y {
		return imaging.Resize(source, inProportion, side, imaging.CatmullRom)
	}
	return imaging.Resize(source, side, inProportion, imaging.CatmullRom)
}
