package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/domains"
	"signpost/e2e/rig"
)

func TestAWorkspaceHasItsOwnDomains(t *testing.T) {
	t.Parallel()
	const host = "go.shop.example"
	server := rig.Start(t)
	ada, bob := server.Member("ada@example.com"), server.Member("bob@example.com")
	onBase, onShop := server.Visitor(rig.Windows), server.Visitor(rig.Windows).With("Host", "GO.shop.example:443")
	sale := rig.JSON{"url": "https://shop.example/bob", "key": "sale", "domain": host}

	claimed := rig.Decode[domains.Domain](bob.Post("/api/v1/domains", rig.JSON{"host": "https://Go.Shop.example/"}).Expect(http.StatusCreated))
	path := bob.DomainPath(host)
	assert.Contains(t, server.MustRun("domain", "add", host, "--email", "bob@example.com"), `_signpost.go.shop.example TXT "`+claimed.Proof.Value+`"`)
	bob.Post("/api/v1/links", sale).Expect(http.StatusUnprocessableEntity)
	bob.Patch(path, rig.JSON{"default": true}).Expect(http.StatusUnprocessableEntity)
	for _, bad := range []string{"", "shop", "192.0.2.1", "a b.example", "shop.example/path", "shop.example:8080"} {
		assert.Contains(t, bob.Post("/api/v1/domains", rig.JSON{"host": bad}).Expect(http.StatusUnprocessableEntity).Body, "host", bad)
	}

	server.VerifyDomain("bob@example.com", host)
	_, stderr, err := server.Run("domain", "verify", host, "--email", "ada@example.com")
	assert.Error(t, err)
	assert.Contains(t, stderr, "another workspace has verified")
	ada.Post("/api/v1/links", sale).Expect(http.StatusUnprocessableEntity)
	ada.Get(path).Expect(http.StatusNotFound)
	bob.Patch(bob.DomainPath("127.0.0.1"), rig.JSON{"notFoundUrl": "https://shop.example/"}).Expect(http.StatusForbidden)

	bob.Patch(path, rig.JSON{"default": true}).Expect(http.StatusOK)
	made := bob.CreateLink(rig.JSON{"url": "https://shop.example/bob", "key": "sale"})
	ada.CreateLink(rig.JSON{"url": "https://shop.example/ada", "key": "sale"})
	assert.Equal(t, "https://go.shop.example/sale", made.ShortURL)
	assert.Equal(t, "https://shop.example/bob", onShop.Get("/sale").Location())
	assert.Equal(t, "https://shop.example/ada", onBase.Get("/sale").Location())

	for _, dashboard := range []string{"/", "/-/signin", "/-/links"} {
		assert.Empty(t, onShop.Get(dashboard).Expect(http.StatusNotFound).Header.Get("Set-Cookie"))
	}
	bob.Patch(path, rig.JSON{"rootUrl": "shop.example", "notFoundUrl": "https://shop.example/404"}).Expect(http.StatusOK)
	assert.Equal(t, "https://shop.example", onShop.Get("/").Location())
	assert.Equal(t, "https://shop.example/404", onShop.Get("/missing").Location())
	onShop.Get(domains.AssetLinksPath).Expect(http.StatusNotFound)
	onBase.Get("/missing").Expect(http.StatusNotFound)

	bob.Patch(path, rig.JSON{"rootUrl": made.ShortURL}).Expect(http.StatusUnprocessableEntity)
	bob.Patch(path, rig.JSON{"rootUrl": "https://later.shop.example/x"}).Expect(http.StatusOK)
	assert.Equal(t, "https://later.shop.example/x", onShop.Get("/").Location())
	server.MustRun("domain", "verify", "later.shop.example", "--email", "bob@example.com")
	rig.Eventually(t, "a root that has come to lead here is passed over", func() bool {
		return onShop.Get("/").Location() == "https://shop.example/404"
	})

	bob.Delete(path).Expect(http.StatusConflict)
	bob.Delete("/api/v1/links/" + made.ID.String()).Expect(http.StatusNoContent)

	bob.RegisterShop()
	bob.Delete(path).Expect(http.StatusNoContent)
	assert.True(t, strings.HasPrefix(bob.CreateLink(rig.JSON{"url": "https://shop.example/"}).ShortURL, server.URL))
}

func TestEachDomainOfAnAppServesItsAssociationFiles(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	ada, bob := server.Member("ada@example.com"), server.Member("bob@example.com")
	file := func(host, path string) string {
		response := server.Visitor("AASA-Bot/1.0.0").With("Host", host).Get(path).Expect(http.StatusOK)
		assert.Equal(t, "application/json", response.Header.Get("Content-Type"))
		return response.Body
	}
	const exclusions = `{"/": "/-/*", "exclude": true}, {"/": "/api/*", "exclude": true}, {"/": "/v1/*", "exclude": true},
		{"/": "/.well-known/*", "exclude": true}, {"/": "/*+", "exclude": true}, {"/": "/*%2B", "exclude": true},
		{"/": "/", "exclude": true}, `
	apple := func(claim string) string {
		return `{"applinks": {"details": [{"appIDs": ["ABCDE12345.example.shop"], "components": [` + exclusions + claim + `]}]}}`
	}
	android := func(claim string) string {
		return `[{"relation": ["delegate_permission/common.handle_all_urls"], "target": {"namespace": "android_app",
			"package_name": "example.shop", "sha256_cert_fingerprints": ["` + strings.ToUpper(rig.Fingerprint) + `"]},
			"relation_extensions": {"delegate_permission/common.handle_all_urls": {"dynamic_app_link_components": [
			` + exclusions + claim + `]}}}]`
	}

	bob.Post("/api/v1/apps", rig.JSON{"name": "Squatter", "android": rig.JSON{"package": "example.bob"}}).Expect(http.StatusForbidden)
	app := ada.RegisterShop()
	bob.Get(app).Expect(http.StatusNotFound)
	assert.JSONEq(t, apple(`{"/": "/*"}`), file("", domains.AppleAssociationPath))
	assert.JSONEq(t, android(`{"/": "/*"}`), file("", domains.AssetLinksPath))

	server.VerifyDomain("ada@example.com", "go.shop.example")
	server.VerifyDomain("ada@example.com", "open.shop.example")
	ada.Patch(ada.DomainPath("go.shop.example"), rig.JSON{"secondHost": "open.shop.example"}).Expect(http.StatusOK)
	ada.Patch(app, rig.JSON{"domains": []string{"go.shop.example"}, "keyPrefixes": []string{"/app/"}}).Expect(http.StatusOK)
	for _, host := range []string{"go.shop.example", "open.shop.example"} {
		assert.JSONEq(t, apple(`{"/": "/app/*", "caseSensitive": false}`), file(host, domains.AppleAssociationPath))
		assert.JSONEq(t, android(`{"/": "/app/*"}`), file(host, domains.AssetLinksPath))
	}
	server.Visitor(rig.Curl).Get(domains.AppleAssociationPath).Expect(http.StatusNotFound)

	for field, patch := range map[string]rig.JSON{
		"ios.teamId":                    {"ios": rig.JSON{"teamId": "short"}},
		"android.package":               {"android": rig.JSON{"package": "shop;end"}},
		"android.sha256Fingerprints[0]": {"android": rig.JSON{"sha256Fingerprints": []string{"14:6D"}}},
		"keyPrefixes[0]":                {"keyPrefixes": []string{"a*"}},
		"domains[0]":                    {"domains": []string{"open.shop.example"}},
		"iconUrl":                       {"iconUrl": "javascript:alert(1)"},
	} {
		assert.Contains(t, ada.Patch(app, patch).Expect(http.StatusUnprocessableEntity).Body, field)
	}
	ada.Delete(app).Expect(http.StatusNoContent)
	server.Visitor(rig.Curl).With("Host", "go.shop.example").Get(domains.AssetLinksPath).Expect(http.StatusNotFound)
}
