package rig

import (
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"signpost/domain/domains"
)

// The store pages of the app that RegisterShop adds.
const (
	AppStore   = "https://apps.apple.com/app/id123456789"
	GooglePlay = "https://play.google.com/store/apps/details?id=example.shop"
)

// Fingerprint is that app's, as it is typed.
var Fingerprint = strings.Repeat("6d:", 31) + "e5"

// RegisterShop adds an app for both platforms to the default domain, and returns its path in the API.
func (c *Client) RegisterShop() string {
	c.t.Helper()
	return "/api/v1/apps/" + Decode[domains.App](c.Post("/api/v1/apps", JSON{
		"name":    "Shop",
		"ios":     JSON{"teamId": "ABCDE12345", "bundleId": "example.shop", "appStoreId": "123456789"},
		"android": JSON{"package": "example.shop", "sha256Fingerprints": []string{Fingerprint}},
	}).Expect(http.StatusCreated)).ID.String()
}

// DomainPath returns the path in the API of one of the workspace's domains.
func (c *Client) DomainPath(host string) string {
	c.t.Helper()
	all := Decode[Page[domains.Domain]](c.Get("/api/v1/domains").Expect(http.StatusOK)).Items
	found := slices.IndexFunc(all, func(d domains.Domain) bool { return d.Host == host })
	require.GreaterOrEqual(c.t, found, 0, "the workspace has no domain %s", host)
	return "/api/v1/domains/" + all[found].ID.String()
}

// VerifyDomain gives a workspace a domain by the operator's command, and waits until the server has heard of it.
func (s *Server) VerifyDomain(email, host string) {
	s.t.Helper()
	s.MustRun("domain", "verify", host, "--email", email)
	visitor := s.Visitor(Curl).With("Host", host)
	Eventually(s.t, host+" is served", func() bool { return visitor.Get("/-/signin").Status != http.StatusOK })
}
