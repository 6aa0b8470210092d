package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/browser"
)

// TestMappingColumnsInABrowser takes the desktop too when screenshots are wanted.
func TestMappingColumnsInABrowser(t *testing.T) {
	t.Parallel()
	devices := map[string]browser.Device{"phone": browser.Phone}
	if os.Getenv("SIGNPOST_TEST_SCREENSHOTS") != "" {
		devices["desktop"] = browser.Desktop
	}
	for name, device := range devices {
		t.Run(name, func(t *testing.T) {
			server := startTeamServer(t)
			ada, s := server.Member("ada@example.com"), startSettingsTour(t, server, name, device)
			file := filepath.Join(t.TempDir(), "links.csv")
			upload := func(content string) {
				require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
				s.open("import")
				s.Upload("[name=file]", file)
				s.Click("#import-form button:not([data-import-preview])")
			}
			s.signIn("ada@example.com")

			upload("Kürzel;Ziel;Notes;Valid till\nblog;https://shop.example/blog;news;2099-01-01\nbad;javascript:f();old;\n")
			s.WaitFor("#import-preview #columns")
			s.says("Needs your choice")
			assert.Empty(t, exportedLinks(t, ada))
			s.inspect("import-undecided")

			s.Select("#column-3", "Valid till:expiresAt")
			s.WaitFor("#columns li:nth-child(4):not(:has(.badge))")
			s.Select("#column-2", "Notes:key")
			s.WaitFor("#sample")
			assert.Contains(t, s.Text("#sample"), "/news")
			s.Select("#column-0", "Kürzel:key")
			s.WaitFor(`#column-0:has([data-field=key][selected])`)
			assert.Contains(t, s.Text("#sample"), "/blog")
			assert.NotContains(t, s.Text("#sample"), "/bad")
			s.inspect("import-mapped")

			s.Click("[data-import-now]")
			s.WaitFor("#old-urls")
			s.says("Partly imported")
			s.says("lead where the file said: 1 of 2")
			assert.Equal(t, 2099, exportedLinks(t, ada)["blog"].ExpiresAt.Year())
			s.inspect("import-done")

			s.confirm("/undo")
			s.WaitFor("#undone")
			assert.Empty(t, exportedLinks(t, ada))
			s.inspect("import-undone")

			upload("key,url\nbad,nothing\n")
			s.WaitFor("#failed-rows")
			s.says("Nothing imported")
			s.open("import")
			assert.NotContains(t, s.Text("#imports"), "Preview")
			s.inspect("import-list")

			s.DisableScripts()
			upload("Kürzel;Ziel\nplain;https://shop.example/plain\n")
			s.Select("#column-0", "Kürzel:key")
			s.Upload("[name=file]", file)
			s.Click("#import-form button:not([data-import-preview])")
			assert.Contains(t, exportedLinks(t, ada), "plain")
		})
	}
}
