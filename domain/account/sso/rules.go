package sso

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/ident"
)

// OperatorsWorkspace stands in a Rule for the workspace that holds the base domain.
const OperatorsWorkspace account.WorkspaceID = 0

// Rule lets the people of a mail domain, or else of a group, join a workspace.
type Rule struct {
	Domain, Group string
	Role          account.Role
	WorkspaceID   account.WorkspaceID
}

// ParseRules reads a list such as "domain:example.com=viewer; group:Marketing=editor@2".
func ParseRules(text string) (rules []Rule, err error) {
	for part := range strings.SplitSeq(text, ";") {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		rule, err := parseRule(part)
		if err != nil {
			return nil, fmt.Errorf("holds %q, which %w", part, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func parseRule(text string) (Rule, error) {
	// A group's name may hold = and commas, as one from LDAP does.
	equals := strings.LastIndexByte(text, '=')
	kind, name, _ := strings.Cut(text[:max(equals, 0)], ":")
	role, workspace, _ := strings.Cut(strings.TrimSpace(text[equals+1:]), "@")
	rule := Rule{Role: account.Role(role), WorkspaceID: ident.Parse[account.WorkspaceID](workspace)}
	switch name = strings.TrimSpace(name); {
	case kind == "domain" && name != "" && !strings.ContainsAny(name, "@=:, *"):
		rule.Domain = strings.ToLower(name)
	case kind == "group" && name != "":
		rule.Group = name
	default:
		return Rule{}, errors.New("is not like domain:example.com=viewer or group:Marketing=editor, with ; between rules")
	}
	if !slices.Contains(account.Roles, rule.Role) {
		return Rule{}, errors.New("names no role; use owner, editor or viewer")
	}
	if rule.WorkspaceID < 0 {
		return Rule{}, errors.New("has no workspace's id after its @")
	}
	return rule, nil
}

// matches lets Marketing stand for Keycloak's /Marketing, but for no subgroup of that name.
func (r Rule) matches(person Person) bool {
	if r.Group != "" {
		return slices.Contains(person.Groups, r.Group) || slices.Contains(person.Groups, "/"+r.Group)
	}
	return person.EmailVerified && strings.HasSuffix(person.Email, "@"+r.Domain)
}

// grantsOf returns what the rules give a person in each workspace that they name. The highest role wins.
func grantsOf(rules []Rule, person Person) map[account.WorkspaceID]team.Grant {
	grants := map[account.WorkspaceID]team.Grant{}
	for _, rule := range rules {
		grant := grants[rule.WorkspaceID]
		if rule.matches(person) {
			if grant.Role == "" || slices.Index(account.Roles, rule.Role) < slices.Index(account.Roles, grant.Role) {
				grant.Role = rule.Role
			}
			grant.ByGroup = grant.ByGroup || rule.Group != ""
		}
		grants[rule.WorkspaceID] = grant
	}
	return grants
}

// NeedGroups reports whether any rule needs to know a person's groups.
func NeedGroups(rules []Rule) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.Group != "" })
}
