package store_test

import (
	"bytes"
	"crypto/rand"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/visit"
	"signpost/infra/store/storetest"
)

func TestOldSaltsAreDestroyed(t *testing.T) {
	options := storetest.Options(t)
	opened := storetest.OpenAt(t, options)
	rotate := func(today visit.Day) map[visit.Day]visit.Salt {
		var first, second visit.Salt
		rand.Read(first[:])
		rand.Read(second[:])
		salts, err := opened.Visits.RotateSalts(t.Context(), map[visit.Day]visit.Salt{today: first, today + 1: second})
		require.NoError(t, err)
		return salts
	}
	onDisk := func(salt visit.Salt) bool {
		files, err := filepath.Glob(filepath.Join(options.DataDir, "*"))
		require.NoError(t, err)
		for _, file := range files {
			// Another process reads them, since closing a file here would release SQLite's locks on it.
			content, err := exec.Command("cat", file).Output()
			require.NoError(t, err)
			if bytes.Contains(content, salt[:]) {
				return true
			}
		}
		return false
	}

	first := rotate(100)
	assert.Equal(t, first, rotate(100))
	second := rotate(101)
	assert.NotEqual(t, first[100], first[101])
	assert.Equal(t, first[101], second[101], "replicas agree on a day's salt")
	assert.NotContains(t, second, visit.Day(100))
	assert.False(t, onDisk(first[100]))
	assert.Equal(t, !storetest.OnPostgres(), onDisk(second[101]))
	assert.NotContains(t, rotate(200), visit.Day(101))
}
