package journal

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// A frame is the marker, a checksum of the rest, the record's length, and the
// record. After damage, the reader looks for the next marker.
const (
	marker        = "\xf5SJ\xc0" // not valid UTF-8, so rare inside a record
	checksumAt    = len(marker)
	lengthAt      = checksumAt + 4
	headerBytes   = lengthAt + 4
	maxFrameBytes = headerBytes + MaxRecordBytes
)

// appendFrame fills an empty frame with a record, for an offset in a segment.
func appendFrame(frame, record []byte, offset int64) []byte {
	frame = append(frame, marker...)
	frame = binary.LittleEndian.AppendUint32(frame, 0)
	frame = binary.LittleEndian.AppendUint32(frame, uint32(len(record)))
	frame = append(frame, record...)
	binary.LittleEndian.PutUint32(frame[checksumAt:], checksum(frame, offset))
	return frame
}

// checksum ties a frame to its offset, so that a record which merely contains
// a frame is not taken for one after damage.
func checksum(frame []byte, offset int64) uint32 {
	return crc32.Update(uint32(offset), crc32.IEEETable, frame[lengthAt:])
}

// frameSize is the size that the frame at the start of data claims, or 0 if
// none starts there.
func frameSize(data []byte) int {
	if len(data) < headerBytes || string(data[:checksumAt]) != marker {
		return 0
	}
	length := binary.LittleEndian.Uint32(data[lengthAt:])
	if length > MaxRecordBytes {
		return 0
	}
	return headerBytes + int(length)
}

func isIntact(frame []byte, offset int64) bool {
	return binary.LittleEndian.Uint32(frame[checksumAt:]) == checksum(frame, offset)
}

// distanceToMarker is how much of data, which starts with damage, cannot hold
// the start of a frame.
func distanceToMarker(data []byte) int {
	if i := bytes.IndexByte(data[1:], marker[0]); i >= 0 {
		return 1 + i
	}
	return len(data)
}
