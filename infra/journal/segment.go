package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// A position is a segment's number, followed by this many bits of offset.
	offsetBits      = 24
	maxSegmentBytes = 8 << 20

	// A segment is named NUMBER.VERSION.segment. With the version in the name
	// there is no header to be torn, or to be refused by a full disk.
	formatVersion = "v1"
	segmentSuffix = ".segment"
)

// segment is one file of frames.
type segment struct {
	number int64
	size   int64
}

func (s segment) start() int64 { return s.number << offsetBits }
func (s segment) end() int64   { return s.start() + s.size }

func (s segment) path(folder string) string {
	return filepath.Join(folder, fmt.Sprintf("%012d.%s%s", s.number, formatVersion, segmentSuffix))
}

// segmentAfter numbers a segment by the clock, in tenths of a second, so that
// even in a folder restored from a backup it lies beyond every position that
// was committed since.
func segmentAfter(segments []segment) segment {
	number := time.Now().UnixMilli() / 100
	if len(segments) > 0 {
		number = max(number, segments[len(segments)-1].number+1)
	}
	return segment{number: number}
}

func bytesAfter(segments []segment, position int64) (total int64) {
	for _, s := range segments {
		total += max(0, s.end()-max(s.start(), position))
	}
	return total
}

// listSegments returns a folder's segments, oldest first.
func listSegments(folder string) ([]segment, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var segments []segment
	for _, entry := range entries {
		stem, isSegment := strings.CutSuffix(entry.Name(), segmentSuffix)
		digits, version, _ := strings.Cut(stem, ".")
		number, err := strconv.ParseInt(digits, 10, 64-offsetBits)
		if !isSegment || err != nil {
			continue
		}
		if version != formatVersion {
			return nil, fmt.Errorf("%s has format %q, and this release reads only %q: run the release that wrote it",
				filepath.Join(folder, entry.Name()), version, formatVersion)
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue // a View lists while the owner deletes
		}
		if err != nil {
			return nil, err
		}
		segments = append(segments, segment{number: number, size: min(info.Size(), maxSegmentBytes)})
	}
	return segments, nil
}
