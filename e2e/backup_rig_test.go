package e2e

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"image"
	"image/png"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/stats"
	"signpost/domain/link"
	"signpost/domain/upload"
	"signpost/e2e/rig"
	"signpost/infra/backup"
	"signpost/infra/store/storetest"
)

// onSQLite is a setting. Without it a server is on the database of this run of the tests.
const onSQLite = "SIGNPOST_DATABASE_URL="

// database connects to a server's database, behind its back.
func database(t *testing.T, server *rig.Server) *sql.DB {
	t.Helper()
	engine, place := "sqlite", "file:"+filepath.Join(server.DataDir, "signpost.db")+"?_pragma=busy_timeout(30000)"
	for _, setting := range server.Settings {
		if url, ok := strings.CutPrefix(setting, "SIGNPOST_DATABASE_URL="); ok && url != "" {
			engine, place = "pgx", url
		}
	}
	db, err := sql.Open(engine, place)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func execute(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.Exec(statement)
		require.NoError(t, err, statement)
	}
}

func column[Value any](t *testing.T, db *sql.DB, query string) (values []Value) {
	t.Helper()
	rows, err := db.Query(query)
	require.NoError(t, err, query)
	defer rows.Close()
	for rows.Next() {
		var value Value
		require.NoError(t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(t, rows.Err())
	return values
}

// holdVisits keeps a server's visits in its journal until release is called.
func holdVisits(t *testing.T, server *rig.Server) (release func()) {
	t.Helper()
	db := database(t, server)
	holder, err := db.BeginTx(context.Background(), nil)
	require.NoError(t, err)
	_, err = holder.Exec("UPDATE counters SET value = value WHERE name = 'visits'")
	require.NoError(t, err)
	return func() {
		require.NoError(t, holder.Rollback())
		require.NoError(t, db.Close())
	}
}

// eachDirection runs a test with the settings of a source and a target. The run on PostgreSQL has the three directions that need it.
func eachDirection(t *testing.T, test func(t *testing.T, from, to []string)) {
	directions := map[string][2][]string{"within one kind": {}}
	if storetest.OnPostgres() {
		directions["up from SQLite"] = [2][]string{{onSQLite}, nil}
		directions["down to SQLite"] = [2][]string{nil, {onSQLite}}
	}
	for name, settings := range directions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, settings[0], settings[1])
		})
	}
}

func backUp(t *testing.T, server *rig.Server) (file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "signpost.backup")
	server.MustRun("backup", file)
	return file
}

func refusal(t *testing.T, server *rig.Server, args ...string) (stderr string) {
	t.Helper()
	stdout, stderr, err := server.Run(args...)
	require.Error(t, err, stdout)
	assert.NotContains(t, stderr, "goroutine")
	return stderr
}

// rewriteBackup returns a copy with a valid checksum, after change has had its manifest and its rows by table.
func rewriteBackup(t *testing.T, file string, change func(*backup.Manifest, map[string][][]driver.Value)) string {
	t.Helper()
	var manifest backup.Manifest
	tables := map[string][][]driver.Value{}
	require.NoError(t, backup.Load(file, func(reader *backup.Reader) error {
		manifest = reader.Manifest
		require.NoError(t, reader.Journal(func([]byte) error { return nil }))
		return reader.Rows(func(table backup.Table, rows [][]driver.Value) error {
			tables[table.Name] = append(tables[table.Name], rows...)
			return nil
		})
	}))
	change(&manifest, tables)
	for i, table := range manifest.Tables {
		manifest.Tables[i].Rows = int64(len(tables[table.Name]))
	}
	changed := filepath.Join(t.TempDir(), "changed.backup")
	require.NoError(t, backup.Save(changed, backup.Contents{
		Manifest: manifest,
		Journal:  func(func([]byte)) error { return nil },
		Rows: func(table backup.Table, each func([]driver.Value) error) error {
			for _, row := range tables[table.Name] {
				require.NoError(t, each(row))
			}
			return nil
		},
	}))
	return changed
}

// sample is what a user knows of a small installation. The fixtures of past releases hold one, so its fields stay.
type sample struct {
	Token        string `json:"token"`
	HookURL      string `json:"hookUrl"`
	HookSecret   string `json:"hookSecret"`
	ImagePath    string `json:"imagePath"`
	Image        []byte `json:"image"`
	GeneratedKey string `json:"generatedKey"`
}

const sampleClicks = 5

var sampleRequest = rig.JSON{"url": "https://shop.example/plain", "title": "Größe 靴", "tags": []string{"spring"}}

// fillSample leaves three clicks stored, with their deliveries failing, and two in the journal until release is called.
func fillSample(t *testing.T, server *rig.Server, receiver *rig.Receiver) (known sample, release func()) {
	t.Helper()
	member := server.Member("owner@example.com")
	receiver.AnswerWith(http.StatusServiceUnavailable)
	endpoint := member.CreateEndpoint(rig.JSON{"url": receiver.URL, "events": []string{"link.visited"}})
	generated := member.CreateLink(sampleRequest)
	member.CreateLink(rig.JSON{"url": "https://shop.example/sale", "key": "spring", "desktopUrl": "https://shop.example/wide"})
	member.CreateLink(rig.JSON{"url": "https://shop.example/staff", "key": "staff", "password": "open sesame"})

	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	uploaded := rig.Decode[upload.Image](member.With("Content-Type", "image/png").Post("/api/v1/images", &picture).Expect(http.StatusCreated))
	known = sample{
		Token: member.Token, HookURL: receiver.URL, HookSecret: endpoint.Secret, GeneratedKey: generated.Key,
		ImagePath: strings.TrimPrefix(uploaded.URL, server.URL), Image: []byte(member.Get(uploaded.URL).Expect(http.StatusOK).Body),
	}

	for range 3 {
		server.Visitor(rig.Windows).Get("/spring").Location()
	}
	member.WaitVisits(3)
	release = holdVisits(t, server)
	for range sampleClicks - 3 {
		server.Visitor(rig.IPhone).Get("/spring").Location()
	}
	return known, release
}

// checkSample uses a server that should hold the sample as its owner would.
func checkSample(t *testing.T, server *rig.Server, known sample) {
	t.Helper()
	member := server.Bearer(known.Token)
	visits := member.WaitVisits(sampleClicks)
	require.Len(t, visits, sampleClicks)
	assert.Equal(t, rig.Windows, visits[0].UserAgent)
	assert.Equal(t, "https://shop.example/wide", visits[0].Destination)
	assert.Equal(t, rig.IPhone, visits[sampleClicks-1].UserAgent)
	assert.EqualValues(t, sampleClicks, member.Link(visits[0].LinkID).Clicks)

	day := visits[0].At.UTC()
	period := "&from=" + day.AddDate(0, 0, -1).Format("2006-01-02") + "&to=" + day.AddDate(0, 0, 2).Format("2006-01-02")
	report := rig.Decode[stats.Report](member.Get("/api/v1/stats?by=platform" + period).Expect(http.StatusOK))
	assert.EqualValues(t, sampleClicks, report.Clicks)
	require.Len(t, report.Breakdown, 2)
	assert.EqualValues(t, 3, report.Breakdown[0].Clicks)

	assert.Equal(t, known.HookSecret, member.EndpointAt(known.HookURL).Secret)
	assert.Equal(t, known.Image, []byte(server.Visitor(rig.Curl).Get(known.ImagePath).Expect(http.StatusOK).Body))
	found := rig.Decode[rig.Page[link.Link]](member.Get("/api/v1/links?search=靴").Expect(http.StatusOK)).Items
	require.Len(t, found, 1)
	assert.Equal(t, known.GeneratedKey, found[0].Key)

	same := rig.Decode[link.Link](member.Post("/api/v1/links", sampleRequest).Expect(http.StatusOK))
	assert.Equal(t, known.GeneratedKey, same.Key, "the same request gives the same link")
	member.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/other", "key": "spring"}).Expect(http.StatusConflict)
	assert.EqualValues(t, 4, member.CreateLink(rig.JSON{"url": "https://shop.example/new"}).ID)
	assert.Empty(t, rig.Decode[rig.Page[link.Link]](server.Member("newcomer@example.com").Get("/api/v1/links")).Items)

	assert.Equal(t, "https://shop.example/plain", server.Visitor(rig.Curl).Get("/"+known.GeneratedKey).Location())
	locked := server.Visitor(rig.Windows).With("Content-Type", "application/x-www-form-urlencoded")
	assert.Empty(t, locked.Post("/staff", "password=wrong").Header.Get("Location"))
	assert.Equal(t, "https://shop.example/staff", locked.Post("/staff", "password=open+sesame").Header.Get("Location"))
}
