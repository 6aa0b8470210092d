package journal

import (
	"bufio"
	"bytes"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// closedWith leaves a journal of one segment, and returns the position of its end.
func closedWith(t *testing.T, records ...string) (dir, segmentPath string, end int64) {
	t.Helper()
	dir = t.TempDir()
	j := open(t, dir, noCap, quiet)
	write(t, j, records...)
	_, end = read(t, j, 0, len(records))
	require.NoError(t, j.Close())
	return dir, segmentFiles(t, dir)[0], end
}

func TestATornTailIsSkippedAndLoggedOnce(t *testing.T) {
	for _, left := range []int{1, headerBytes, headerBytes + 3} {
		dir, path, _ := closedWith(t, "whole", "torn")
		require.NoError(t, os.Truncate(path, int64(headerBytes+len("whole")+left)))
		var log bytes.Buffer
		j := open(t, dir, noCap, slog.New(slog.NewTextHandler(&log, nil)))
		write(t, j, "later")

		read(t, j, 0, 9)
		records, next := read(t, j, 0, 9)
		assert.Equal(t, []string{"whole", "later"}, records)
		assert.Equal(t, 1, strings.Count(log.String(), "skipped"))
		require.NoError(t, j.Release(next))
		assert.NoFileExists(t, path)
	}
}

func TestAFlippedByteCostsOneRecord(t *testing.T) {
	lookAlike := string(appendFrame(nil, []byte("never appended"), 0))
	records := []string{"first", marker + lookAlike, "last"}
	dir, path, _ := closedWith(t, records...)
	intact, err := os.ReadFile(path)
	require.NoError(t, err)
	j := open(t, dir, noCap, quiet)

	at := 0
	for victim, record := range records {
		for range headerBytes + len(record) {
			damaged := slices.Clone(intact)
			damaged[at] ^= 0x21
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			got, _ := read(t, j, 0, 9)
			require.Equal(t, slices.Delete(slices.Clone(records), victim, victim+1), got, "byte %d", at)
			at++
		}
	}
}

func TestACommittedPositionNeverHidesLaterRecords(t *testing.T) {
	dir, path, committed := closedWith(t, "read and committed", "then lost in a power cut")
	require.NoError(t, os.Truncate(path, 3))
	j := open(t, dir, noCap, quiet)
	require.NoError(t, j.Release(committed))
	assert.Zero(t, j.Backlog())
	write(t, j, "new")
	records, _ := read(t, j, committed, 9)
	assert.Equal(t, []string{"new"}, records)
}

func TestAFolderRestoredFromABackupGoesOn(t *testing.T) {
	dir, _, _ := closedWith(t, "before the backup")
	backup := t.TempDir()
	require.NoError(t, os.CopyFS(backup, os.DirFS(dir)))
	original := open(t, dir, noCap, quiet)
	write(t, original, "after the backup")
	_, committed := read(t, original, 0, 9)
	require.Eventually(t, func() bool { return segmentAfter(nil).start() > committed }, time.Minute, 10*time.Millisecond)

	restored := open(t, backup, noCap, quiet)
	write(t, restored, "new")
	records, _ := read(t, restored, committed, 9)
	assert.Equal(t, []string{"new"}, records)
}

func TestDeletedSegments(t *testing.T) {
	dir, path, _ := closedWith(t, "gone")
	j := open(t, dir, noCap, quiet)
	require.NoError(t, os.Remove(path))
	write(t, j, "kept")
	records, _ := read(t, j, 0, 9)
	assert.Equal(t, []string{"kept"}, records)
	require.NoError(t, j.Close())

	require.NoError(t, os.Remove(segmentFiles(t, dir)[0]))
	require.FileExists(t, filepath.Join(dir, "db", "id"))
	assert.NotEqual(t, j.ID(), open(t, dir, noCap, quiet).ID(), "a journal with no segments is a new one")
}

// FuzzReader puts any bytes between two frames, both of which must be found.
func FuzzReader(f *testing.F) {
	f.Add([]byte(marker))
	f.Add([]byte(marker + "\x00\x00\x00\x00\x00\x00\x01\x00"))
	f.Add([]byte(marker + "\x00\x00\x00\x00\xff\xff\xff\xff"))
	f.Add(make([]byte, 4096))
	f.Fuzz(func(t *testing.T, damage []byte) {
		data := append(appendFrame(nil, []byte("before"), 0), damage...)
		data = append(data, appendFrame(nil, []byte("after"), int64(len(data)))...)
		r := reader{buffer: bufio.NewReaderSize(bytes.NewReader(data), maxFrameBytes)}

		var records []string
		for offset := int64(0); ; {
			frame, at, err := r.nextFrame(offset)
			if err != nil {
				require.ErrorIs(t, err, io.EOF)
				break
			}
			offset = at + int64(len(frame))
			require.Equal(t, data[at:offset], frame)
			records = append(records, string(frame[headerBytes:]))
		}
		require.Equal(t, "before", records[0])
		require.Equal(t, "after", records[len(records)-1])
	})
}
