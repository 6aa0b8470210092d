package sso

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
)

func TestRulesAreReadOrRefused(t *testing.T) {
	rules, err := ParseRules(" domain:Example.com=viewer; group:CN=Web team,DC=x = owner@7;")
	require.NoError(t, err)
	assert.Equal(t, []Rule{
		{Domain: "example.com", Role: account.Viewer}, {Group: "CN=Web team,DC=x", Role: account.Owner, WorkspaceID: 7},
	}, rules)
	for _, text := range []string{
		"example.com", "domain:example.com", "domain:=viewer", "domain:*.example.com=viewer", "group:Web=admin", "group:Web=owner@main",
		"domain:a.example=viewer,domain:b.example=viewer",
	} {
		_, err := ParseRules(text)
		assert.Error(t, err, text)
	}
}

func FuzzARuleNamesOneKindOfPersonAndARole(f *testing.F) {
	f.Add("domain:example.com=viewer;group:a=b=editor@2")
	f.Fuzz(func(t *testing.T, text string) {
		rules, _ := ParseRules(text)
		for _, rule := range rules {
			assert.NotEqual(t, rule.Domain == "", rule.Group == "")
			assert.Contains(t, account.Roles, rule.Role)
		}
	})
}
