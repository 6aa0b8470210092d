package e2e

import (
	"database/sql/driver"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/stats"
	"signpost/e2e/rig"
	"signpost/infra/backup"
	"signpost/migrations"
)

func TestABackupRestoresInEveryDirection(t *testing.T) {
	t.Parallel()
	eachDirection(t, func(t *testing.T, from, to []string) {
		source, receiver := rig.Start(t, from...), rig.NewReceiver(t)
		known, release := fillSample(t, source, receiver)
		file := backUp(t, source)
		source.Kill()
		release()
		info, err := os.Stat(file)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())

		target := rig.New(t, to...)
		assert.Contains(t, target.MustRun("restore", file), "Accounts: 1, links: 3, visits: 5.")
		receiver.AnswerWith(http.StatusOK)
		target.Start()
		assert.Len(t, receiver.WaitVisits(known.HookSecret, sampleClicks), sampleClicks)
		checkSample(t, target, known)
	})
}

func TestABackupUnderLoadHasEachAnsweredClickOnce(t *testing.T) {
	t.Parallel()
	source := rig.Start(t)
	member := source.Member("owner@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	var clickers crowd
	stop := clickers.start(source.Visitor(rig.Windows), "/"+made.Key)
	clickers.waitFor(t, 300)
	before := clickers.count()
	file := backUp(t, source)
	stop()
	source.Kill()

	// The old journal, with visits from before and after the backup, is still in the data directory.
	target := rig.New(t)
	require.NoError(t, os.CopyFS(filepath.Join(target.DataDir, "journal"), os.DirFS(filepath.Join(source.DataDir, "journal"))))
	target.MustRun("restore", file)
	stored := column[int](t, database(t, target), "SELECT COUNT(*) FROM visits")[0]
	target.Start().Stop()
	member = target.Start().Bearer(member.Token)

	visits, seen := member.WaitVisits(before), map[string]int{}
	for _, visit := range visits {
		seen[visit.Referrer]++
	}
	require.Len(t, visits, stored, "the old journal is not replayed")
	require.Len(t, seen, stored)
	for _, referrer := range clickers.answered[:before] {
		require.Equal(t, 1, seen[referrer])
	}
	assert.EqualValues(t, stored, member.Link(made.ID).Clicks)
	assert.EqualValues(t, stored, rig.Decode[stats.Report](member.Get("/api/v1/stats")).Clicks)
}

// A new table passes this test with no change to it, unless its rows do not arrive.
func TestEveryTableArrivesOrIsKnownToBeLeftOut(t *testing.T) {
	t.Parallel()
	leftOut := []string{"certificate_locks", "changes", "journals", "salts", "import_sheets", "import_rows", "link_texts", "search_progress",
		"submissions",
		"untrusted_proxies"}
	ofMigrations := []string{"compatibility", "goose_db_version"}
	values := map[string]string{"INTEGER": "1", "SMALLINT": "1", "BOOLEAN": "TRUE", "TEXT": `'ü''"\{,}'`, "VARCHAR": "'NULL'", "BLOB": "x'00ff5c'"}

	source := rig.New(t, onSQLite)
	source.Member("owner@example.com")
	before := database(t, source)
	tables := column[string](t, before, "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"+
		" AND name NOT GLOB 'link_trigrams*'") // FTS5's index of link_texts
	tables = slices.DeleteFunc(tables, func(name string) bool { return slices.Contains(ofMigrations, name) })
	for _, table := range tables {
		var row []string
		for _, declared := range column[string](t, before, "SELECT type FROM pragma_table_info('"+table+"')") {
			kind, _, _ := strings.Cut(declared, "(")
			require.Contains(t, values, kind, "a column of %s has a type that backups do not know", table)
			row = append(row, values[kind])
		}
		execute(t, before, "REPLACE INTO "+table+" VALUES ("+strings.Join(row, ", ")+")")
	}
	execute(t, before, "UPDATE endpoints SET due_at = NULL", "UPDATE tickets SET pending_link = x''",
		"UPDATE links SET request_hash = NULL", "UPDATE attempts SET error = ''", "UPDATE texts SET hash = -9223372036854775808",
		"UPDATE sqlite_sequence SET seq = 70", // as if later rows had been deleted
		"CREATE TABLE operators_notes (weight REAL)")

	between, target := rig.New(t), rig.New(t, onSQLite)
	between.MustRun("restore", backUp(t, source))
	target.MustRun("restore", backUp(t, between))
	after := database(t, target)
	for _, table := range append(tables, "sqlite_sequence") {
		quoted := column[string](t, before, "SELECT 'quote(\"' || name || '\")' FROM pragma_table_info('"+table+"') WHERE name <> 'database_id'")
		query := "SELECT " + strings.Join(quoted, " || ',' || ") + " FROM " + table
		if table == "sqlite_sequence" {
			query += " WHERE name <> 'goose_db_version'"
		}
		if table == "counters" {
			query += " WHERE name NOT IN ('restored', 'visits', 'link_events')" // TestARestoreReusesNoID has these
		}
		if slices.Contains(leftOut, table) {
			assert.Empty(t, column[string](t, after, query), table)
		} else {
			assert.ElementsMatch(t, column[string](t, before, query), column[string](t, after, query), table)
		}
	}
	assert.Equal(t, []int{71}, column[int](t, database(t, between), "INSERT INTO workspaces (name, created_at) VALUES ('', 0) RETURNING id"))
}

func TestABadBackupIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	t.Parallel()
	source, target := rig.New(t), rig.New(t, onSQLite)
	source.Member("owner@example.com")
	file := backUp(t, source)
	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	flipped := slices.Clone(whole)
	flipped[len(whole)/2] ^= 1
	saved := func(content []byte) string {
		path := filepath.Join(t.TempDir(), "bad.backup")
		require.NoError(t, os.WriteFile(path, content, 0o600))
		return path
	}
	later := rewriteBackup(t, file, func(manifest *backup.Manifest, _ map[string][][]driver.Value) {
		manifest.Release, manifest.Schema = "v9.0.0", manifest.Schema+1
	})
	for path, cause := range map[string]string{
		saved(whole[:len(whole)-1]): "damaged or cut short", saved(flipped): "damaged or cut short",
		saved(nil): "not a Signpost backup", saved([]byte("url,key\n")): "not a Signpost backup",
		later: "from a later release (v9.0.0", t.TempDir(): "not a regular file", file + ".missing": "no such file",
	} {
		assert.Contains(t, refusal(t, target, "restore", path), cause)
		written, err := os.ReadDir(target.DataDir)
		require.NoError(t, err)
		assert.Empty(t, written, cause)
	}
}

func TestRestoreTakesOnlyAnEmptyStoreThatIsNotServed(t *testing.T) {
	t.Parallel()
	source := rig.New(t)
	token := source.Member("owner@example.com").Token
	file := backUp(t, source)

	target := rig.Start(t)
	assert.Contains(t, refusal(t, target, "restore", file), "is being served")
	target.Stop()

	failing := rewriteBackup(t, file, func(_ *backup.Manifest, tables map[string][][]driver.Value) {
		tables["credentials"] = append(tables["credentials"], tables["credentials"]...)
	})
	assert.Regexp(t, "nothing was restored .* table credentials", refusal(t, target, "restore", failing))
	assert.Empty(t, column[string](t, database(t, target), "SELECT email FROM users"))

	target.MustRun("restore", file)
	other := target.Member("other@example.com").Token
	assert.Contains(t, refusal(t, target, "restore", file), "not empty")
	target.Start()
	target.Bearer(token).Get("/api/v1/links").Expect(http.StatusOK)
	target.Bearer(other).Get("/api/v1/links").Expect(http.StatusOK)
}

func TestABackupOfAnOlderSchemaIsMigrated(t *testing.T) {
	t.Parallel()
	source := rig.New(t)
	token := source.Member("owner@example.com").Token
	// Schema 1 lacks the counters of webhooks, which a later migration must add to the restored ones.
	older := rewriteBackup(t, backUp(t, source), func(manifest *backup.Manifest, tables map[string][][]driver.Value) {
		then := map[string][]string{
			"instance": {"id", "database_id", "token_secret", "split_key", "operator_id"}, "counters": {"name", "value"},
			"users": {"id", "email", "disabled", "created_at"}, "workspaces": {"id", "name", "created_at"},
			"members": {"workspace_id", "user_id", "role", "created_at"}, "domains": {"id", "workspace_id", "host", "verified", "is_default"},
			"credentials": {"id", "purpose", "workspace_id", "user_id", "name", "scopes", "created_at", "expires_at", "last_used_at"},
		}
		manifest.Schema = 1
		manifest.Tables = slices.DeleteFunc(manifest.Tables, func(table backup.Table) bool { return then[table.Name] == nil })
		for i, table := range manifest.Tables {
			manifest.Tables[i].Columns = then[table.Name]
			for at, row := range tables[table.Name] {
				tables[table.Name][at] = nil
				for _, name := range then[table.Name] {
					tables[table.Name][at] = append(tables[table.Name][at], row[slices.Index(table.Columns, name)])
				}
			}
		}
		tables["counters"] = [][]driver.Value{{"links", int64(0)}, {"visits", int64(0)}, {"texts", int64(0)}, {"changes", int64(0)}}
	})
	target, receiver := rig.Start(t), rig.NewReceiver(t)
	target.Stop()
	target.MustRun("restore", older)
	member := target.Start().Bearer(token)
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "webhookUrl": receiver.URL})
	target.Visitor(rig.Windows).Get("/" + made.Key).Location()
	assert.Len(t, receiver.WaitVisits(member.EndpointAt(receiver.URL).Secret, 1), 1)
}

func TestBackupReplacesOnlyABackupAndNeedsData(t *testing.T) {
	t.Parallel()
	server, folder := rig.New(t), t.TempDir()
	file, notes := filepath.Join(folder, "nightly"), filepath.Join(folder, "notes.txt")
	assert.Contains(t, refusal(t, server, "backup", file), "cannot be backed up")
	assert.NoFileExists(t, filepath.Join(server.DataDir, "signpost.db"))

	server.Member("owner@example.com")
	server.MustRun("backup", file)
	server.Member("other@example.com")
	server.MustRun("backup", file)
	require.NoError(t, os.WriteFile(notes, []byte("keep me"), 0o600))
	assert.Contains(t, refusal(t, server, "backup", notes), "exists and is not a backup")
	assert.Contains(t, refusal(t, server, "backup", folder), "not a regular file")

	execute(t, database(t, server), "ALTER TABLE shares ADD COLUMN weight REAL")
	assert.Contains(t, refusal(t, server, "backup", file), "cannot hold shares.weight")
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, left, 2, "no partial file stays")
	assert.Contains(t, rig.New(t).MustRun("restore", file), "Accounts: 2,")
}

func TestALaterSchemaRunsUnlessItIsMarkedTooNew(t *testing.T) {
	t.Parallel()
	server := rig.New(t)
	member := server.Member("owner@example.com")
	db, next := database(t, server), migrations.Latest()+1
	execute(t, db, "CREATE TABLE later (id BIGINT PRIMARY KEY)", "INSERT INTO later VALUES (1)",
		"ALTER TABLE links ADD COLUMN later TEXT NOT NULL DEFAULT ''",
		fmt.Sprintf("INSERT INTO goose_db_version (version_id, is_applied) VALUES (%d, TRUE)", next))
	server.Start()
	member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	server.Stop()
	require.NoError(t, backup.Load(backUp(t, server), func(file *backup.Reader) error {
		assert.Equal(t, next, file.Manifest.Schema)
		assert.EqualValues(t, 1, file.Manifest.RowsOf("later"))
		return nil
	}))

	execute(t, db, fmt.Sprintf("UPDATE compatibility SET needs = %d", next))
	for _, command := range [][]string{{"serve"}, {"token", "--email", "owner@example.com"}, {"backup", "refused"}} {
		assert.Contains(t, refusal(t, server, command...), "too new for this release")
	}
}

func TestVersionNamesTheReleaseAndItsSchema(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, fmt.Sprintf(`^signpost \S+ \(schema %d, go\S+, \w+/\w+\)$`, migrations.Latest()), rig.New(t, onSQLite).MustRun("version"))
}
