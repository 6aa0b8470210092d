package oidc

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"signpost/domain/account/sso"
	"signpost/domain/base/fault"
)

const googleIssuer = "https://accounts.google.com"

var errTooManyGroups = fault.New(fault.Forbidden,
	"you are in more groups than your provider lists; its administrator can have it send only the groups of this application")

// claims are those of an ID token or of the UserInfo endpoint. They stay raw, since providers differ on their types.
type claims map[string]json.RawMessage

func (c claims) text(name string) (value string) {
	_ = json.Unmarshal(c[name], &value) // any other type counts as missing
	return value
}

// isTrue also takes a text, which some providers send for a boolean.
func (c claims) isTrue(name string) bool {
	return slices.Contains([]string{"true", "1"}, strings.ToLower(strings.Trim(string(c[name]), `"`)))
}

// list also takes a single text, which some providers send for a list of one.
func (c claims) list(name string) (values []string) {
	if one := c.text(name); one != "" {
		return []string{one}
	}
	_ = json.Unmarshal(c[name], &values) // any other type counts as missing
	return values
}

// verifiesEmail reports whether the provider vouches that the address is this person's.
func (c claims) verifiesEmail(issuer string) bool {
	if issuer == googleIssuer {
		// A Google account can be made with any address. Google answers only for Gmail, and for a Workspace, which hd names.
		return c.isTrue("email_verified") && (c.text("hd") != "" || strings.HasSuffix(strings.ToLower(c.text("email")), "@gmail.com"))
	}
	if c["email_verified"] != nil {
		return c.isTrue("email_verified")
	}
	// Entra ID has no email_verified, and lets a tenant give a user any address. This claim says that it owns the domain.
	return c.isTrue("xms_edov")
}

// overflows reports Entra ID's marks for a user with more groups than fit into a token.
func (c claims) overflows(groupsClaim string) bool {
	var elsewhere claims
	_ = json.Unmarshal(c["_claim_names"], &elsewhere) // it is missing from most tokens
	return c[groupsClaim] == nil && (elsewhere[groupsClaim] != nil || c.isTrue("hasgroups"))
}

// personOf asks the UserInfo endpoint for what the ID token leaves out, as Okta's does in the code flow.
func (p *Provider) personOf(ctx context.Context, found *discovery, token *oidc.IDToken, tokens *oauth2.Token) (sso.Person, error) {
	var inToken claims
	if err := token.Claims(&inToken); err != nil {
		return sso.Person{}, errInvalidToken
	}
	if party := inToken.text("azp"); party != "" && party != p.options.ClientID {
		return sso.Person{}, errInvalidToken
	}
	groupsClaim := p.options.GroupsClaim
	if groupsClaim != "" && inToken.overflows(groupsClaim) {
		return sso.Person{}, errTooManyGroups
	}
	lacksEmail := inToken["email"] == nil || inToken["email_verified"] == nil && inToken["xms_edov"] == nil
	lacksGroups := groupsClaim != "" && inToken[groupsClaim] == nil
	// The address and its verified flag come from one source, so that one address cannot vouch for another.
	ofEmail, ofGroups := inToken, inToken
	if (lacksEmail || lacksGroups) && found.UserInfoEndpoint() != "" {
		info, err := userInfo(ctx, found, token.Subject, tokens)
		if err != nil {
			return sso.Person{}, p.unavailable(err)
		}
		if lacksEmail {
			ofEmail = info
		}
		if lacksGroups {
			ofGroups = info
		}
	}
	return sso.Person{
		Identity: sso.Identity{Issuer: p.options.Issuer, Subject: token.Subject},
		Email:    ofEmail.text("email"), EmailVerified: ofEmail.verifiesEmail(p.options.Issuer), Groups: ofGroups.list(groupsClaim),
	}, nil
}

func userInfo(ctx context.Context, found *discovery, subject string, tokens *oauth2.Token) (all claims, err error) {
	info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return nil, err
	}
	if info.Subject != subject {
		return nil, errors.New("the UserInfo endpoint describes another user than the ID token")
	}
	err = info.Claims(&all)
	return all, err
}
