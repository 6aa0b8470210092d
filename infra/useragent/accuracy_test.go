package useragent

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/click/agent"
)

type tally struct{ hits, total int }

func (t *tally) add(hit bool) {
	t.total++
	if hit {
		t.hits++
	}
}

func (t *tally) percent() float64 {
	return 100 * float64(t.hits) / float64(t.total)
}

func TestAccuracyOnLabelledAgents(t *testing.T) {
	path := os.Getenv("SIGNPOST_TEST_AGENTS")
	if path == "" {
		t.Skip("SIGNPOST_TEST_AGENTS names no file of lines with a label (ios, android, desktop or bot), a tab and a user agent")
	}
	rows, err := os.ReadFile(path)
	require.NoError(t, err)

	var phonesRouted, botsCaught, peopleAsBots tally
	classifier := NewClassifier()
	for row := range strings.Lines(string(rows)) {
		label, header, ok := strings.Cut(strings.TrimRight(row, "\r\n"), "\t")
		require.True(t, ok, "no tab in %q", row)
		got := classifier.Classify(header)
		if label == "bot" {
			botsCaught.add(got.Bot)
			continue
		}
		peopleAsBots.add(got.Bot)
		if platform := agent.Platform(label); platform != agent.Desktop {
			phonesRouted.add(got.Platform == platform)
		}
	}

	t.Logf("phones routed %+v, bots caught %+v, people taken for bots %+v", phonesRouted, botsCaught, peopleAsBots)
	assert.GreaterOrEqual(t, phonesRouted.percent(), 99.9)
	assert.GreaterOrEqual(t, botsCaught.percent(), 98.0)
	assert.LessOrEqual(t, peopleAsBots.percent(), 0.1)
}
