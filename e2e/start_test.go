package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
	"signpost/infra/config"
)

func TestABadSettingStopsTheStartWithItsName(t *testing.T) {
	t.Parallel()
	running := rig.Start(t)
	for _, pair := range []string{
		"SIGNPOST_SIGNUP=sometimes", "SIGNPOST_COUNTRY_FILE=missing.mmdb", "SIGNPOST_DATA_DIR=/dev/null/data",
		"SIGNPOST_DATABASE_URL=postgres://user:hunter2@" + rig.FreeAddress(t) + "/links", "SIGNPOST_ADDR=" + strings.TrimPrefix(running.URL, "http://"),
	} {
		name, _, _ := strings.Cut(pair, "=")
		_, stderr, err := rig.New(t, pair).Run("serve")
		require.Error(t, err, pair)
		assert.Contains(t, stderr, name)
		assert.NotContains(t, stderr, "hunter2")
	}
	running.MustRun("health")
	running.Stop()
	_, _, err := running.Run("health")
	assert.Error(t, err)
}

func TestHelpAndDocsListEverySetting(t *testing.T) {
	t.Parallel()
	help := rig.New(t, "SIGNPOST_DATABASE_URL=").MustRun("--help")
	docs, err := os.ReadFile(filepath.Join(rig.RepoRoot(), "docs", "configuration.md"))
	require.NoError(t, err)
	for _, setting := range config.Settings() {
		assert.Contains(t, help, setting.Name)
		assert.Contains(t, string(docs), "`"+setting.Name+"`")
	}
	for _, command := range []string{"serve", "token", "health"} {
		assert.Regexp(t, `(?m)^\s+`+command+`\s`, help)
	}
}

func TestTheOpenAPIFileDescribesTheAPI(t *testing.T) {
	t.Parallel()
	file := rig.Decode[struct {
		OpenAPI string
		Paths   map[string]map[string]struct {
			OperationID string
			Responses   map[string]struct{}
		}
	}](rig.Start(t).Visitor(rig.Curl).Get("/api/v1/openapi.json").Expect(http.StatusOK))
	assert.Equal(t, "3.1.0", file.OpenAPI)
	assert.Subset(t, file.Paths["/api/v1/links"]["post"].Responses, map[string]struct{}{"200": {}, "201": {}, "202": {}, "default": {}})
	released, err := os.ReadFile("testdata/operation-ids.txt")
	require.NoError(t, err)
	var operations []string
	for path, methods := range file.Paths {
		for method, operation := range methods {
			assert.NotEmpty(t, operation.OperationID, path)
			operations = append(operations, operation.OperationID+" "+method+" "+path)
		}
	}
	assert.Subset(t, operations, strings.Split(strings.TrimSpace(string(released)), "\n"), "generated clients name their methods by these")
	for _, path := range []string{"links/{id}", "shorten", "visits", "stats", "exports/visits"} {
		assert.Contains(t, file.Paths["/api/v1/"+path], "get")
	}
}
