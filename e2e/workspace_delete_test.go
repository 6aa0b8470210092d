package e2e

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/e2e/rig"
)

// doomedDatabase reads a server's database beside it.
type doomedDatabase struct {
	*sql.DB
	t *testing.T
	// tablesQuery lists every table.
	tablesQuery string
}

func openDoomedDatabase(t *testing.T, server *rig.Server) doomedDatabase {
	t.Helper()
	driver, source := "sqlite", "file:"+filepath.Join(server.DataDir, "signpost.db")+"?_pragma=busy_timeout(30000)"
	tablesQuery := "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> 'sqlite_sequence'"
	for _, setting := range server.Settings {
		if url, ok := strings.CutPrefix(setting, "SIGNPOST_DATABASE_URL="); ok && url != "" {
			driver, source, tablesQuery = "pgx", url, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
		}
	}
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return doomedDatabase{DB: db, t: t, tablesQuery: tablesQuery}
}

func (d doomedDatabase) count(from string) (count int) {
	require.NoError(d.t, d.QueryRow("SELECT COUNT(*) FROM "+from).Scan(&count))
	return count
}

// sizes counts the rows of every table, but for those that hold nothing of a workspace's own.
func (d doomedDatabase) sizes() map[string]int {
	shared := []string{"changes", "journals", "link_keys", "link_patterns", "salts", "search_progress", "link_trigrams_data", "link_trigrams_idx", "users", "visit_quarters", "workspaces"}
	rows, err := d.Query(d.tablesQuery)
	require.NoError(d.t, err)
	defer rows.Close()
	sizes := map[string]int{}
	for rows.Next() {
		var table string
		require.NoError(d.t, rows.Scan(&table))
		if !slices.Contains(shared, table) {
			sizes[table] = d.count(table)
		}
	}
	require.NoError(d.t, rows.Err())
	return sizes
}

// fillDoomed gives a workspace some of everything, and returns a link of its that has been visited.
func fillDoomed(t *testing.T, server teamServer, owner *rig.Client, name string, imported int) link.Link {
	t.Helper()
	var file strings.Builder
	file.WriteString("url,key,tags,clicks\n")
	for i := range imported {
		fmt.Fprintf(&file, "https://shop.example/%d,%s-%d,old,7\n", i, name, i)
	}
	owner.Post("/api/v1/imports", file.String())
	rig.Eventually(t, "the import is done", func() bool { return strings.Contains(owner.Get("/api/v1/imports").Body, `"done":true`) })

	receiver := rig.NewReceiver(t)
	endpoint := "/api/v1/webhooks/" + owner.CreateEndpoint(rig.JSON{"url": receiver.URL, "events": []string{"link.visited", "link.created"}}).ID.String()
	owner.Post(endpoint+"/test", nil).Expect(http.StatusOK)
	owner.Post(endpoint+"/pause", nil).Expect(http.StatusOK)
	owner.Post("/api/v1/utm-templates", rig.JSON{"name": "Mail", "utm": rig.JSON{"source": "mail"}}).Expect(http.StatusCreated)
	server.MustRun("domain", "verify", name+".example", "--email", name+"@example.com")
	owner.Post("/api/v1/apps", rig.JSON{"name": "Shop", "domains": []string{name + ".example"}, "android": rig.JSON{"package": "example.shop"}}).Expect(http.StatusCreated)
	owner.Post("/api/v1/invitations", rig.JSON{"email": "guest@example.com", "role": "viewer"}).Expect(http.StatusCreated)

	made := owner.CreateLink(rig.JSON{"url": "https://shop.example/", "key": name, "tags": []string{"new"}})
	owner.Patch("/api/v1/links/"+made.ID.String(), rig.JSON{"title": "Edited"}).Expect(http.StatusOK)
	owner.Do(http.MethodPut, "/api/v1/links/"+made.ID.String()+"/star", nil).Expect(http.StatusNoContent)
	server.Visitor(rig.Windows).Get(made.ShortURL).Expect(http.StatusFound)
	owner.WaitVisits(1)
	return made
}

func TestADeletedWorkspaceLeavesOnlyItsKeys(t *testing.T) {
	t.Parallel()
	server := startTeamServer(t)
	ada, visitor := server.Member("ada@example.com"), server.Visitor(rig.Windows)
	kept := fillDoomed(t, server, ada, "ada", 10)
	db := openDoomedDatabase(t, server.Server)
	allIndexed := func() bool { return db.count("link_texts") == db.count("links") }
	rig.Eventually(t, "the links are indexed", allIndexed)
	before := db.sizes()

	bob := server.Member("bob@example.com")
	editor := server.join(bob, "cy@example.com", account.Editor)
	doomed := fillDoomed(t, server, bob, "bob", 2100)
	rig.Eventually(t, "the links are indexed", allIndexed)
	ada.Delete("/api/v1/workspace?confirm=ada@example.com").Expect(http.StatusConflict)
	editor.Delete("/api/v1/workspace?confirm=bob@example.com").Expect(http.StatusForbidden)
	bob.Delete("/api/v1/workspace?confirm=bob").Expect(http.StatusUnprocessableEntity)

	// Some of these are still in the journal when the workspace goes.
	for range 20 {
		visitor.Get(doomed.ShortURL).Expect(http.StatusFound)
	}
	bob.Delete("/api/v1/workspace?confirm=bob@example.com").Expect(http.StatusNoContent)
	visitor.Get(doomed.ShortURL).Expect(http.StatusNotFound)
	bob.Get("/api/v1/me").Expect(http.StatusUnauthorized)
	editor.Get("/api/v1/me").Expect(http.StatusUnauthorized)

	server.Kill()
	server.Start()
	rig.Eventually(t, "the workspace is emptied", func() bool { return assert.ObjectsAreEqual(before, db.sizes()) })
	assert.Zero(t, db.count("workspaces WHERE name LIKE 'bob%'"))
	ada.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/", "key": "bob"}).Expect(http.StatusConflict)

	visitor.Get(kept.ShortURL).Expect(http.StatusFound)
	ada.WaitVisits(2)
	assert.Equal(t, 2, db.count("visits"))
	assert.NotContains(t, server.Log(), "emptying a deleted workspace failed")
}
