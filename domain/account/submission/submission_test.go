package submission

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/infra/store/storetest"
)

func TestARepeatTakesOverFromAProcessThatDied(t *testing.T) {
	store, fingerprint := storetest.Open(t).Accounts, []byte("token and key")
	id, _, err := derive(fingerprint)
	require.NoError(t, err)
	claimed, err := store.ClaimSubmission(t.Context(), id, time.Now().Add(3*pollInterval))
	require.NoError(t, err)
	require.True(t, claimed)

	service, handled := NewService(store, slog.Default()), 0
	for _, want := range []string{"", "answer"} {
		earlier, err := service.Once(t.Context(), fingerprint, time.Hour, func() []byte {
			handled++
			return []byte("answer")
		})
		require.NoError(t, err)
		assert.Equal(t, want, string(earlier))
		require.NoError(t, store.KeepSubmission(t.Context(), id, nil, time.Now().Add(-time.Hour)), "a renewal that comes late")
	}
	assert.Equal(t, 1, handled)
}
