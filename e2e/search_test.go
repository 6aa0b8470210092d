package e2e

import (
	"crypto/rand"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

func TestSearchWorksWithoutTheRightToCreateAnExtension(t *testing.T) {
	t.Parallel()
	storetest.NeedPostgres(t)
	address, err := url.Parse(storetest.DatabaseURL(t))
	require.NoError(t, err)
	admin := database(t, rig.New(t, "SIGNPOST_DATABASE_URL="+address.String()))
	user, password := "user_"+strings.ToLower(rand.Text()), rand.Text()
	execute(t, admin, "CREATE USER "+user+" PASSWORD '"+password+"'", "GRANT ALL ON SCHEMA public TO "+user)
	t.Cleanup(func() { execute(t, admin, "DROP OWNED BY "+user, "DROP USER "+user) })
	address.User = url.UserPassword(user, password)

	server := rig.Start(t, "SIGNPOST_DATABASE_URL="+address.String())
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "title": "Spring sale"})
	rig.Eventually(t, "the link's text is stored", func() bool {
		return len(column[int](t, admin, "SELECT link_id FROM link_texts")) == 1
	})
	assert.Contains(t, member.Get("/api/v1/links?search=ring").Body, made.ShortURL)

	_, remedy, warned := strings.Cut(server.MustRun("doctor"), "administrator, run: ")
	require.True(t, warned)
	statements, _, _ := strings.Cut(remedy, "\n")
	execute(t, admin, statements)
	assert.NotContains(t, server.MustRun("doctor"), "pg_trgm")
	assert.Contains(t, member.Get("/api/v1/links?search=ring").Body, made.ShortURL)
}
