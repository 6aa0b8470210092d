//go:build unix

package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// containers maps a container's name to its release and status.
type containers map[string]string

type deployment struct {
	output, calls string
	left          containers
	err           error
}

// deploy runs deploy.sh against testdata/docker, which stands in for an engine.
func deploy(t *testing.T, before containers, release, envFile string) deployment {
	t.Helper()
	engine := t.TempDir()
	folder := filepath.Join(engine, "containers")
	require.NoError(t, os.Mkdir(folder, 0o700))
	for name, state := range before {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(state+"\n"), 0o600))
	}
	for _, name := range []string{"signpost.env", "calls"} {
		require.NoError(t, os.WriteFile(filepath.Join(engine, name), nil, 0o600))
	}
	root, err := filepath.Abs("..")
	require.NoError(t, err)

	script := exec.Command(filepath.Join(root, "deploy.sh"), envFile)
	script.Dir = engine
	script.Env = []string{
		"PATH=" + filepath.Join(root, "scripts", "testdata") + ":" + os.Getenv("PATH"),
		"ENGINE=" + engine, "SOURCE=" + release, "DEPLOY_HEALTH_SECONDS=1",
	}
	output, err := script.CombinedOutput()
	result := deployment{output: string(output), calls: contents(t, engine, "calls"), left: containers{}, err: err}
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		result.left[entry.Name()] = contents(t, folder, entry.Name())
	}
	return result
}

func contents(t *testing.T, folder, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(t, err)
	return strings.TrimSpace(string(data))
}

func TestDeployLeavesTheRightContainerRunning(t *testing.T) {
	old, upgraded := containers{"signpost": "old running"}, containers{"signpost": "new running"}
	for _, c := range []struct {
		name, release, says string
		before, after       containers
	}{
		{"first deployment", "new", "is healthy", nil, upgraded},
		{"upgrade", "new", "is healthy", old, upgraded},
		{"failed build", "unbuildable", "the build failed", old, old},
		{"failed start", "unstartable", "rolled back to", old, old},
		{"crash", "crashing", "log of crashing", old, old},
		{"failed health check", "unhealthy", "rolled back to", old, old},
		{"never ready", "starting", "rolled back to", old, old},
		{"failed first deployment", "unhealthy", "did not become healthy", nil, containers{}},
		{"both unhealthy", "crashing", "not healthy either", containers{"signpost": "unhealthy running"}, containers{"signpost": "unhealthy running"}},
		{"after an interruption", "crashing", "cut short", containers{"signpost": "unhealthy running", "signpost-previous": "old exited"}, old},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got := deploy(t, c.before, c.release, "signpost.env")
			assert.Equal(t, c.after, got.left)
			assert.Contains(t, got.output, c.says)
			assert.Equal(t, c.release == "new", got.err == nil, "exit: %v\n%s", got.err, got.output)
		})
	}
}

func TestDeployDrainsAndKeepsDataAndSettings(t *testing.T) {
	got := deploy(t, containers{"signpost": "old running"}, "new", "signpost.env")
	require.NoError(t, got.err, got.output)
	assert.Regexp(t, `(?s)build .*stop -t 60 signpost-previous.*run .*--env-file signpost.env .*--volume signpost-data:/data`, got.calls)
	assert.Contains(t, got.calls, "--env SIGNPOST_TRUSTED_PROXIES=172.17.0.1 ")
}

func TestDeployNeedsItsSettings(t *testing.T) {
	got := deploy(t, nil, "new", "absent.env")
	require.Error(t, got.err)
	assert.Contains(t, got.output, "absent.env is missing")
	assert.Empty(t, got.calls)
}
