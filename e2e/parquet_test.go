package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
)

func TestDuckDBReadsVisitsAndConversionsAsParquet(t *testing.T) {
	t.Parallel()
	duckdb, server := rig.Program(t, "duckdb"), rig.Start(t)
	member := server.Member("ada@example.com")
	ask := func(export, query string) string {
		folder := t.TempDir()
		file := member.Get("/api/v1/exports/" + export + "?format=parquet").Expect(http.StatusOK)
		require.NoError(t, os.WriteFile(filepath.Join(folder, "rows.parquet"), []byte(file.Body), 0o600))
		command := exec.Command(duckdb, "-list", "-noheader", "-c", query+" FROM 'rows.parquet'")
		command.Dir = folder
		printed, err := command.CombinedOutput()
		require.NoError(t, err, string(printed))
		return strings.TrimSpace(string(printed))
	}
	assert.Equal(t, "0", ask("visits", "SELECT count(*)"))

	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "trackConversions": true})
	click := clickIDOf(t, server.Visitor(rig.Windows), made.ShortURL+"?utm_source=%3D봄")
	server.Visitor(rig.Curl).Get(made.ShortURL)
	visits := member.WaitVisits(2)
	convert(member, saleOf("order-1", rig.JSON{"clickId": click}), http.StatusCreated)

	assert.Equal(t, fmt.Sprintf("%s|%d|false|=봄\n%s|%d|true|", visits[0].ID, visits[0].At.UnixMilli(), visits[1].ID, visits[1].At.UnixMilli()),
		ask("visits", `SELECT id, epoch_ms("at"), bot, "utm.source"`))
	assert.Equal(t, "BIGINT|TIMESTAMP WITH TIME ZONE|BIGINT|VARCHAR|BOOLEAN",
		ask("visits", "SELECT DISTINCT typeof(#1), typeof(#2), typeof(#3), typeof(#4), typeof(qr)"))
	assert.Equal(t, "12901|EUR|=봄|"+click, ask("conversions", `SELECT amount + 1, currency, "utm.source", clickId`))
}
