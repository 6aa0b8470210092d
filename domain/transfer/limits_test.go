package transfer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

func TestASilentImportCountsAsCutOff(t *testing.T) {
	assert.False(t, Report{UpdatedAt: time.Now()}.failIfStale().Done)
	silent := Report{UpdatedAt: time.Now().Add(-time.Minute)}
	assert.True(t, silent.failIfStale().Done)
	assert.Contains(t, silent.failIfStale().Error, "cut off")
	silent.Done = true
	assert.Empty(t, silent.failIfStale().Error)
}

func TestRunningImportsAreBounded(t *testing.T) {
	bound := newJobLimiter()
	for range maxRunningInWorkspace {
		require.NoError(t, bound.take(1))
	}
	assert.True(t, fault.Is(bound.take(1), fault.RateLimited))
	for other := range account.WorkspaceID(maxRunning - maxRunningInWorkspace) {
		require.NoError(t, bound.take(2+other))
	}
	assert.Error(t, bound.take(99))
	bound.free(1)
	assert.NoError(t, bound.take(1))
}
