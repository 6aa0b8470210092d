package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
)

var newRelease = flag.String("release", "", "the name under which TestMakeReleaseFixtures keeps this build's data")

const releases = "testdata/releases"

// A release's files are never made again once it is out: if this fails, users' data would not open.
func TestTheDataOfEveryReleaseOpens(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob(filepath.Join(rig.RepoRoot(), "e2e", releases, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	// The fixtures' webhook names a port that may be anyone's by now.
	const noDeliveries = "SIGNPOST_OUTBOUND_ALLOW="
	for _, folder := range folders {
		var known sample
		described, err := os.ReadFile(filepath.Join(folder, "sample.json"))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(described, &known))

		t.Run(filepath.Base(folder)+" data directory", func(t *testing.T) {
			t.Parallel()
			server := rig.New(t, onSQLite, noDeliveries)
			require.NoError(t, os.CopyFS(server.DataDir, os.DirFS(filepath.Join(folder, "data"))))
			require.Less(t, column[int](t, database(t, server), "SELECT COALESCE(SUM(size), 0) FROM visit_blocks")[0], sampleClicks, "the journal has the rest")
			checkSample(t, server.Start(), known)
		})
		t.Run(filepath.Base(folder)+" backup", func(t *testing.T) {
			t.Parallel()
			server := rig.New(t, noDeliveries)
			server.MustRun("restore", filepath.Join(folder, "signpost.backup"))
			checkSample(t, server.Start(), known)
		})
	}
}

// TestMakeReleaseFixtures is the body of scripts/fixtures.
func TestMakeReleaseFixtures(t *testing.T) {
	if *newRelease == "" {
		t.Skip("scripts/fixtures runs it")
	}
	require.Regexp(t, `^\w[\w.-]*$`, *newRelease)
	server := rig.Start(t, onSQLite)
	known, release := fillSample(t, server, rig.NewReceiver(t))
	server.Kill()
	release()
	db := database(t, server)
	execute(t, db, "VACUUM")
	require.NoError(t, db.Close())

	folder := filepath.Join(rig.RepoRoot(), "e2e", releases, *newRelease)
	require.NoError(t, os.RemoveAll(folder))
	require.NoError(t, os.CopyFS(filepath.Join(folder, "data"), os.DirFS(server.DataDir)))
	server.MustRun("backup", filepath.Join(folder, "signpost.backup"))
	described, err := json.MarshalIndent(known, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "sample.json"), append(described, '\n'), 0o644))
}
