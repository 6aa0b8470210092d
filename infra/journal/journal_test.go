package journal

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/e2e/seeded"
)

const noCap = math.MaxInt64

var quiet = slog.New(slog.DiscardHandler)

func open(t testing.TB, dir string, maxBytes int64, log *slog.Logger) *Journal {
	t.Helper()
	j, err := Open(dir, "db", maxBytes, log)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, j.Close()) })
	return j
}

func write(t require.TestingT, j *Journal, records ...string) {
	for _, record := range records {
		require.NoError(t, j.Append([]byte(record)))
	}
}

func read(t require.TestingT, j *Journal, from int64, limit int) (records []string, next int64) {
	next, err := j.Read(from, limit, func(record []byte) { records = append(records, string(record)) })
	require.NoError(t, err)
	return records, next
}

func segmentFiles(t testing.TB, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "db", "*"+segmentSuffix))
	require.NoError(t, err)
	return paths
}

func TestBehavesAsAQueueAcrossReopening(t *testing.T) {
	root := t.TempDir()
	seeded.Check(t, func(t *rapid.T) {
		const maxBytes = 400
		dir, err := os.MkdirTemp(root, "")
		require.NoError(t, err)
		j, err := Open(dir, "db", maxBytes, quiet)
		require.NoError(t, err)
		defer func() { require.NoError(t, j.Close()) }()
		id := j.ID()
		var waiting []string
		var committed int64
		backlog := func() int64 { return int64(len(strings.Join(waiting, "")) + len(waiting)*headerBytes) }

		t.Repeat(map[string]func(*rapid.T){
			"append": func(t *rapid.T) {
				for _, record := range rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, 150), 1, 9).Draw(t, "records") {
					if backlog()+int64(headerBytes+len(record)) > maxBytes {
						require.ErrorIs(t, j.Append(record), ErrFull)
						continue
					}
					require.NoError(t, j.Append(record))
					waiting = append(waiting, string(record))
				}
			},
			"read": func(t *rapid.T) {
				limit := rapid.IntRange(1, 9).Draw(t, "limit")
				records, next := read(t, j, committed, limit)
				require.Len(t, records, min(limit, len(waiting)))
				for i, record := range records {
					require.Equal(t, waiting[i], record)
				}
				require.GreaterOrEqual(t, next, committed)
				require.Equal(t, len(records) == 0, next == committed)
				if rapid.Bool().Draw(t, "commit") {
					committed, waiting = next, waiting[len(records):]
					require.NoError(t, j.Release(committed))
				}
			},
			"reopen": func(t *rapid.T) {
				if rapid.IntRange(0, 7).Draw(t, "seldom, as it syncs") != 5 {
					return
				}
				require.NoError(t, j.Close())
				j, err = Open(dir, "db", maxBytes, quiet)
				require.NoError(t, err)
				require.Equal(t, id, j.ID())
				require.NoError(t, j.Release(committed))
			},
			"": func(t *rapid.T) { require.Equal(t, backlog(), j.Backlog()) },
		})
	})
}

func TestConcurrentAppendsArriveOnceAndInOrder(t *testing.T) {
	const writers, each = 8, 2000
	dir := t.TempDir()
	j := open(t, dir, 1<<19, quiet)
	var group sync.WaitGroup
	defer group.Wait()
	for writer := range writers {
		group.Go(func() {
			for n := range each {
				assert.NoError(t, j.Append(fmt.Appendf(nil, "%d %d", writer, n)))
			}
		})
	}

	var seen [writers]int
	var position int64
	for total := 0; total < writers*each && !t.Failed(); {
		var records []string
		records, position = read(t, j, position, 500)
		for _, record := range records {
			writer := record[0] - '0'
			require.Equal(t, fmt.Sprintf("%d %d", writer, seen[writer]), record)
			seen[writer]++
		}
		total += len(records)
		require.NoError(t, j.Release(position))
	}
	assert.Zero(t, j.Backlog())
	assert.Len(t, segmentFiles(t, dir), 1)
}

func TestRecordSizes(t *testing.T) {
	j := open(t, t.TempDir(), noCap, quiet)
	largest := strings.Repeat("x", MaxRecordBytes)
	want := []string{"", largest, largest, largest}
	write(t, j, want...)
	require.ErrorIs(t, j.Append([]byte(largest+"x")), ErrTooLarge)
	records, _ := read(t, j, 0, 9)
	assert.Equal(t, want, records)
}

func TestACapOfOneRecordClearsAgainAndAgain(t *testing.T) {
	dir := t.TempDir()
	j := open(t, dir, int64(headerBytes+len("visit")), quiet)
	var position int64
	for range 3 {
		write(t, j, "visit")
		require.ErrorIs(t, j.Append([]byte("visit")), ErrFull)
		_, position = read(t, j, position, 9)
		require.NoError(t, j.Release(position))
		assert.Len(t, segmentFiles(t, dir), 1)
	}
}

func TestAppendDoesNotAllocate(t *testing.T) {
	j := open(t, t.TempDir(), noCap, quiet)
	assert.Zero(t, testing.AllocsPerRun(1000, func() {
		var record [200]byte
		if err := j.Append(record[:]); err != nil {
			t.Fatal(err)
		}
	}))
}

func TestAnotherDatabasesJournalIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir, noCap, quiet)
	write(t, first, "first's")
	require.NoError(t, first.Close())

	var log bytes.Buffer
	WarnOfOthers(dir, "other", slog.New(slog.NewTextHandler(&log, nil)))
	second, err := Open(dir, "other", noCap, quiet)
	require.NoError(t, err)
	write(t, second, "second's")
	records, next := read(t, second, 0, 9)
	require.NoError(t, second.Release(next))
	require.NoError(t, second.Close())
	assert.Equal(t, []string{"second's"}, records)
	assert.NotEqual(t, first.ID(), second.ID())
	assert.Contains(t, log.String(), "another database")

	records, _ = read(t, open(t, dir, noCap, quiet), 0, 9)
	assert.Equal(t, []string{"first's"}, records)
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	for _, databaseID := range []string{"", ".", "..", "a/b"} {
		_, err := Open(dir, databaseID, noCap, quiet)
		require.ErrorContains(t, err, "cannot name a folder")
	}

	j := open(t, dir, noCap, quiet)
	_, err := Open(dir, "db", noCap, quiet)
	require.ErrorContains(t, err, "another process")
	require.ErrorContains(t, j.Release(math.MaxInt64), "beyond the end")
	require.NoError(t, j.Close())
	require.ErrorIs(t, j.Append(nil), ErrClosed)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "db", "000000000007.v2.segment"), nil, 0o600))
	_, err = Open(dir, "db", noCap, quiet)
	require.ErrorContains(t, err, `has format "v2"`)
}

func BenchmarkAppend(b *testing.B) {
	record := make([]byte, 200)
	b.Run("journal", func(b *testing.B) {
		j := open(b, b.TempDir(), noCap, quiet)
		b.ReportAllocs()
		for b.Loop() {
			if err := j.Append(record); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bare write", func(b *testing.B) {
		file, err := os.Create(filepath.Join(b.TempDir(), "file"))
		require.NoError(b, err)
		defer file.Close()
		for b.Loop() {
			if _, err := file.Write(record); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkRead1000(b *testing.B) {
	j := open(b, b.TempDir(), noCap, quiet)
	for range 1000 {
		write(b, j, strings.Repeat("x", 200))
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := j.Read(0, 1000, func([]byte) {}); err != nil {
			b.Fatal(err)
		}
	}
}
