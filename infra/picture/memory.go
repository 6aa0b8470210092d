package picture

import (
	"encoding/binary"
	"image"
	"image/color"
)

// maxDecodingBytes is what a photo of maxPixels takes in the usual encodings.
const maxDecodingBytes = 8 * maxPixels

// decodingBytes estimates the memory that decoding a file takes at its peak.
func decodingBytes(file []byte, format string, header image.Config) int {
	perPixel := 4
	if header.ColorModel == color.RGBA64Model || header.ColorModel == color.NRGBA64Model || header.ColorModel == color.Gray16Model {
		perPixel = 8
	}
	const pngInterlaceOffset = 28
	switch {
	case format == "png" && file[pngInterlaceOffset] != 0, format == "webp":
		perPixel *= 2 // passes or planes are decoded apart, and then merged
	case format == "jpeg":
		return int(jpegBytesPerPixel(file) * float64(header.Width*header.Height))
	}
	return perPixel * header.Width * header.Height
}

// jpegBytesPerPixel reads the frame header, which image.DecodeConfig has found but does not pass on.
// A sample takes a byte, and in a progressive file four more for its coefficient.
func jpegBytesPerPixel(file []byte) float64 {
	const (
		baseline, extended, progressive = 0xc0, 0xc1, 0xc2
		componentsOffset                = 9
		worstCase, turnedCopy           = 20, 4
	)
	for file = file[2:]; len(file) > componentsOffset && file[0] == 0xff; {
		marker, length := file[1], 2+int(binary.BigEndian.Uint16(file[2:]))
		switch {
		case marker == 0xff:
			length = 1 // padding
		case length > len(file):
			return worstCase
		case marker == baseline || marker == extended || marker == progressive:
			blocks, most := 0, 1
			for at := componentsOffset + 2; at < length; at += 3 {
				sampled := int(file[at]>>4) * int(file[at]&0xf)
				blocks, most = blocks+sampled, max(most, sampled)
			}
			samples := float64(blocks) / float64(most)
			if marker == progressive {
				return max(5*samples, samples+turnedCopy)
			}
			return samples + turnedCopy
		}
		file = file[length:]
	}
	return worstCase
}
