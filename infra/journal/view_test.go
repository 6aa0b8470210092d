package journal

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAViewKeepsItsMomentWhileTheOwnerGoesOn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := open(t, dir, noCap, quiet)
	write(t, first, "committed", "waiting")
	_, committed := read(t, first, 0, 1)
	require.NoError(t, first.Close())
	owner := open(t, dir, noCap, quiet)
	write(t, owner, "in the next segment")

	view, err := OpenView(dir, "db", quiet)
	require.NoError(t, err)
	defer view.Close()
	write(t, owner, "too late")
	_, end := read(t, owner, 0, 10)
	require.NoError(t, owner.Release(end))
	require.Len(t, segmentFiles(t, dir), 1)

	var seen []string
	require.NoError(t, view.Read(committed, func(record []byte) { seen = append(seen, string(record)) }))
	assert.Equal(t, []string{"waiting", "in the next segment"}, seen)
	assert.Equal(t, owner.ID(), view.ID())
}
