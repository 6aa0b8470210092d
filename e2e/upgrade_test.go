package e2e

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/e2e/rig"
)

// testdata/upgrade holds a database that the first release filled with two weeks of made-up visits, of which the
// first days have expired, and the answers that this release gave to some requests.
func upgradeFixture(t *testing.T, name string) []byte {
	file, err := os.Open(filepath.Join(rig.RepoRoot(), "e2e", "testdata", "upgrade", name+".gz"))
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	content, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	return content
}

const upgradeBase = "SIGNPOST_BASE_URL=https://go.example"

func firstReleaseServer(t *testing.T) *rig.Server {
	server := rig.New(t, onSQLite, upgradeBase)
	require.NoError(t, os.WriteFile(filepath.Join(server.DataDir, "signpost.db"), upgradeFixture(t, "signpost.db"), 0o600))
	return server
}

func expectFirstReleasesAnswers(t *testing.T, server *rig.Server, paths string) {
	t.Helper()
	var answers map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(upgradeFixture(t, "answers.json"), &answers))
	member := server.Member("ada@example.com")
	campaigns := map[link.ID]string{}
	for _, l := range rig.Decode[rig.Page[link.Link]](member.Get("/api/v1/links?archived=all")).Items {
		campaigns[l.ID] = l.UTM.Campaign
	}
	for path, want := range answers {
		if !strings.HasPrefix(path, paths) {
			continue
		}
		got := member.Get("/api/v1" + path).Expect(http.StatusOK)
		if !strings.HasPrefix(path, "/visits") {
			// t.co is now grouped under X.
			require.JSONEq(t, asFirstRelease(t, path, strings.ReplaceAll(string(want), `"t.co"`, `"X"`)), asFirstRelease(t, path, got.Body), path)
			continue
		}
		var wanted rig.Page[visit.Visit]
		require.NoError(t, json.Unmarshal(want, &wanted))
		for i := range wanted.Items {
			if strings.Contains(wanted.Items[i].Destination, "utm_") {
				wanted.Items[i].UTM.Source = "mail"
			}
			wanted.Items[i].UTM.Campaign = campaigns[wanted.Items[i].LinkID]
		}
		require.Equal(t, wanted, rig.Decode[rig.Page[visit.Visit]](got), path)
	}
}

// asFirstRelease takes from a report the figures that the first release did not have, and the order of its lines.
func asFirstRelease(t *testing.T, path, answer string) string {
	if !strings.HasPrefix(path, "/stats") {
		return answer
	}
	var report map[string]any
	require.NoError(t, json.Unmarshal([]byte(answer), &report))
	for _, point := range append(report["series"].([]any), report) {
		maps.DeleteFunc(point.(map[string]any), func(name string, _ any) bool {
			return slices.Contains([]string{"suspects", "leads", "sales", "revenue", "completeFrom"}, name)
		})
	}
	report["breakdown"] = slices.DeleteFunc(report["breakdown"].([]any), func(line any) bool {
		maps.DeleteFunc(line.(map[string]any), func(name string, _ any) bool {
			return !slices.Contains([]string{"value", "clicks", "linkId", "shortUrl"}, name)
		})
		return line.(map[string]any)["clicks"] == 0.0
	})
	slices.SortFunc(report["breakdown"].([]any), func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	written, err := json.Marshal(report)
	require.NoError(t, err)
	return string(written)
}

func TestAnUpgradeThatIsKilledKeepsEveryFigure(t *testing.T) {
	t.Parallel()
	server := firstReleaseServer(t)
	server.Launch()
	for deadline := time.Now().Add(rig.Timeout); !strings.Contains(server.Log(), "upgrading the stored visits"); time.Sleep(time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "no progress was shown")
	}
	server.Kill()
	expectFirstReleasesAnswers(t, server.Start(), "/")
	assert.Equal(t, []int{29}, column[int](t, database(t, server), "SELECT needs FROM compatibility"), "the first release knows 12")
}

func TestAFirstReleasesBackupKeepsEveryFigure(t *testing.T) {
	t.Parallel()
	server := rig.New(t, upgradeBase)
	assert.Contains(t, server.MustRun("restore", backUp(t, firstReleaseServer(t))), "links: 40, visits: 5493.")
	expectFirstReleasesAnswers(t, server.Start(), "/")

	server.Stop()
	server.Settings = append(server.Settings, "SIGNPOST_VISIT_RETENTION=1h")
	server.Start()
	db := database(t, server)
	rig.Eventually(t, "the rest has expired", func() bool { return column[int](t, db, "SELECT COUNT(*) FROM visits")[0] == 0 })
	expectFirstReleasesAnswers(t, server, "/stats")
}

func TestAnUpgradeChecksTheDiskFirst(t *testing.T) {
	t.Parallel()
	server := firstReleaseServer(t)
	db := database(t, server)
	execute(t, db, "UPDATE visit_blocks SET size = 1000000000000")
	assert.Contains(t, refusal(t, server, "serve"), "of free disk")
	assert.Equal(t, []int{8}, column[int](t, db, "SELECT needs FROM compatibility"), "the first release still opens it")
}
