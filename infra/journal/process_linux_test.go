package journal

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const childDirVariable = "SIGNPOST_TEST_JOURNAL_DIR"

// The limit on file size holds for a whole process, so a child bears it. The
// child then dies without closing the journal.
func TestRecordsOutliveAFullDiskAndAKill(t *testing.T) {
	if dir := os.Getenv(childDirVariable); dir != "" {
		fillDiskAndDie(t, dir)
	}
	dir := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childDirVariable+"="+dir)
	output, err := child.CombinedOutput()
	require.EqualError(t, err, "signal: killed", "%s", output)

	records, _ := read(t, open(t, dir, noCap, quiet), 0, 9)
	assert.Equal(t, []string{"before", "small", "after"}, records)
}

func fillDiskAndDie(t *testing.T, dir string) {
	j := open(t, dir, noCap, quiet)
	write(t, j, "before")

	var roomy syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: roomy.Max}))
	for range 5 {
		require.ErrorIs(t, j.Append([]byte(strings.Repeat("cut short", 20))), syscall.EFBIG)
	}
	require.Len(t, segmentFiles(t, dir), 2, "refusals do not pile up files")
	write(t, j, "small")

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
	write(t, j, "after")
	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
}
