package picture_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/base/fault"
	"signpost/domain/link/qr"
	"signpost/infra/picture"
)

func file(t *testing.T, width, height int, format imaging.Format) []byte {
	var content bytes.Buffer
	require.NoError(t, imaging.Encode(&content, imaging.New(width, height, color.Black), format))
	return content.Bytes()
}

func TestAnUploadKeepsOnlyItsPixels(t *testing.T) {
	// An EXIF segment whose one tag says that the camera was held on its side.
	const sideways = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	clearDot, err := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	require.NoError(t, err)
	for name, c := range map[string]struct {
		uploaded []byte
		format   string
		size     image.Point
	}{
		"turned photo": {slices.Insert(file(t, 40, 20, imaging.JPEG), 2, []byte(sideways)...), "jpeg", image.Pt(20, 40)},
		"stowaway":     {append(file(t, 40, 20, imaging.PNG), "<script>"...), "png", image.Pt(40, 20)},
		"GIF":          {file(t, 4, 4, imaging.GIF), "png", image.Pt(4, 4)},
		"clear WebP":   {clearDot, "png", image.Pt(1, 1)},
		"long strip":   {file(t, 8000, 1, imaging.PNG), "png", image.Pt(1600, 1)},
	} {
		kept, err := picture.NewProcessor().Redraw(t.Context(), c.uploaded)
		require.NoError(t, err, name)
		header, format, err := image.DecodeConfig(bytes.NewReader(kept.Content))
		require.NoError(t, err, name)
		assert.Equal(t, []string{c.format, "image/" + c.format}, []string{format, kept.MediaType}, name)
		assert.Equal(t, []image.Point{c.size, c.size}, []image.Point{{header.Width, header.Height}, {kept.Width, kept.Height}}, name)
		assert.NotRegexp(t, "Exif|script", string(kept.Content), name)
	}
}

func TestWhatIsNoUsableImageIsRefused(t *testing.T) {
	whole, claimsTooMuch := file(t, 40, 20, imaging.PNG), file(t, 4, 4, imaging.GIF)
	copy(claimsTooMuch[len("GIF89a"):], "\x10\x27\x10\x27")
	for cause, uploaded := range map[string][]byte{
		"is not a PNG":   file(t, 4, 4, imaging.TIFF),
		"cut short":      whole[:len(whole)-20],
		"10000 by 10000": claimsTooMuch,
	} {
		_, err := picture.NewProcessor().Redraw(t.Context(), uploaded)
		require.NotNil(t, fault.As(err), cause)
		assert.ErrorContains(t, err, cause)
	}
}

func TestACodeOfAnyLengthScansWithALogo(t *testing.T) {
	options := qr.RenderOptions{Format: qr.PNG, Size: 512, Margin: 4, Color: color.Black, Background: color.White, Logo: file(t, 9, 9, imaging.PNG)}
	for length := 1; length <= 200; length += 11 {
		text := "https://go.example/" + strings.Repeat("k", length)
		code, err := picture.NewProcessor().RenderCode(t.Context(), text, options)
		require.NoError(t, err)
		drawn, err := imaging.Decode(bytes.NewReader(code.Content))
		require.NoError(t, err)
		bitmap, err := gozxing.NewBinaryBitmapFromImage(drawn)
		require.NoError(t, err)
		scanned, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
		if assert.NoError(t, err, length) {
			assert.Equal(t, text, scanned.GetText())
		}
	}
}

func TestAnImageIsBoundedByWhatDecodingTakes(t *testing.T) {
	pngHeader := func(depth, interlace byte) []byte {
		chunk := append([]byte("IHDR\x00\x00\x13\x88\x00\x00\x13\x88"), depth, 6, 0, 0, interlace) // 5,000 by 5,000, RGBA
		return binary.BigEndian.AppendUint32(append([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\x0d"), chunk...), crc32.ChecksumIEEE(chunk))
	}
	jpegHeader := func(frame, sampling byte) []byte {
		const jfif = "\xff\xd8\xff\xe0\x00\x07JFIF\x00"
		return append([]byte(jfif), 0xff, frame, 0, 17, 8, 0x13, 0x88, 0x13, 0x88, 3, 1, sampling, 0, 2, 0x11, 0, 3, 0x11, 0)
	}
	// A header that passes is followed by no pixels, so it ends as a damaged file.
	for name, c := range map[string]struct {
		file []byte
		want fault.Kind
	}{
		"8 bits, interlaced":           {pngHeader(8, 1), fault.Invalid},
		"16 bits":                      {pngHeader(16, 0), fault.Invalid},
		"16 bits, interlaced":          {pngHeader(16, 1), fault.TooLarge},
		"baseline, full colour":        {jpegHeader(0xc0, 0x11), fault.Invalid},
		"progressive, as cameras save": {jpegHeader(0xc2, 0x22), fault.Invalid},
		"progressive, full colour":     {jpegHeader(0xc2, 0x11), fault.TooLarge},
	} {
		_, err := picture.NewProcessor().Redraw(t.Context(), c.file)
		assert.True(t, fault.Is(err, c.want), "%s: %v", name, err)
		assert.NotContains(t, err.Error(), "is not a PNG", name)
	}
}
