// Package oidc signs people in at an OpenID Connect provider, by the code flow with PKCE.
package oidc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"signpost/domain/account/sso"
	"signpost/domain/base/fault"
)

const (
	// discoveryTimeout is as long as the sign-in page waits for a provider that hangs.
	discoveryTimeout = 3 * time.Second
	// discoveryKept is short, so that the sign-in page knows at once of a provider that has gone or come back.
	discoveryKept  = time.Second
	requestTimeout = 10 * time.Second
)

// Options are the operator's settings.
type Options struct {
	Issuer, ClientID, ClientSecret string
	RedirectURL                    string
	// Scopes is nil for the usual ones.
	Scopes []string
	// GroupsClaim is "" where nothing depends on groups.
	GroupsClaim string
}

// Provider implements sso.Provider. It asks the provider nothing until someone wants to sign in.
type Provider struct {
	options Options
	client  *http.Client
	log     *slog.Logger

	mutex        sync.Mutex
	discovered   *discovery
	discoveryErr error
	discoveredAt time.Time
}

// New returns a provider. Its requests pass no guard, since the operator chose it, and it may be on their own network.
func New(options Options, log *slog.Logger) *Provider {
	return &Provider{options: options, client: &http.Client{Timeout: requestTimeout}, log: log}
}

// discovery is what the provider publishes about itself.
type discovery struct {
	*oidc.Provider   `json:"-"`
	Scopes           []string `json:"scopes_supported"`
	AuthMethods      []string `json:"token_endpoint_auth_methods_supported"`
	ChallengeMethods []string `json:"code_challenge_methods_supported"`
}

func (p *Provider) discover(ctx context.Context) (*discovery, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Since(p.discoveredAt) > discoveryKept {
		p.discovered, p.discoveryErr = p.fetchDiscovery(context.WithoutCancel(ctx))
		p.discoveredAt = time.Now()
	}
	return p.discovered, p.discoveryErr
}

func (p *Provider) fetchDiscovery(ctx context.Context) (*discovery, error) {
	ctx, cancel := context.WithTimeout(oidc.ClientContext(ctx, p.client), discoveryTimeout)
	defer cancel()
	provider, err := oidc.NewProvider(ctx, p.options.Issuer)
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return nil, fault.New(fault.Unavailable, "single sign-on is set up for the issuer %s, but the provider calls itself %.200s",
			p.options.Issuer, mismatch.Discovered)
	}
	if err != nil {
		return nil, p.unavailable(err)
	}
	found := &discovery{Provider: provider}
	if err := provider.Claims(found); err != nil {
		return nil, p.unavailable(err)
	}
	return found, nil
}

// unavailable keeps the cause for the log and the doctor.
func (p *Provider) unavailable(cause error) error {
	shown := fault.New(fault.Unavailable, "single sign-on is unavailable, since the provider at %s does not answer as it should", p.options.Issuer)
	firstLine, _, _ := strings.Cut(cause.Error(), "\n") // the rest is the provider's error page
	return fmt.Errorf("%w: %.300s", shown, firstLine)
}

func (p *Provider) config(found *discovery) *oauth2.Config {
	config := &oauth2.Config{
		ClientID: p.options.ClientID, ClientSecret: p.options.ClientSecret, RedirectURL: p.options.RedirectURL,
		Endpoint: found.Endpoint(), Scopes: p.options.Scopes,
	}
	// Left to guess, the library would send a refused code a second time.
	config.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	if p.options.ClientSecret == "" || len(found.AuthMethods) > 0 && !slices.Contains(found.AuthMethods, "client_secret_basic") {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	if config.Scopes == nil {
		config.Scopes = []string{oidc.ScopeOpenID, "email", "profile"}
		// Okta sends groups only for this scope, and others refuse a scope that they do not know.
		if p.options.GroupsClaim != "" && slices.Contains(found.Scopes, "groups") {
			config.Scopes = append(config.Scopes, "groups")
		}
	}
	return config
}

// Ping implements sso.Provider.
func (p *Provider) Ping(ctx context.Context) error {
	_, err := p.discover(ctx)
	return err
}

// AuthorizationURL implements sso.Provider.
func (p *Provider) AuthorizationURL(ctx context.Context, attempt sso.Attempt) (string, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return p.config(found).AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.CodeVerifier)), nil
}

// Redeem implements sso.Provider.
func (p *Provider) Redeem(ctx context.Context, code string, attempt sso.Attempt) (sso.Person, error) {
	ctx = oidc.ClientContext(ctx, p.client)
	found, err := p.discover(ctx)
	if err != nil {
		return sso.Person{}, err
	}
	tokens, err := p.config(found).Exchange(ctx, code, oauth2.VerifierOption(attempt.CodeVerifier))
	if err != nil {
		return sso.Person{}, p.explainExchange(err)
	}
	raw, _ := tokens.Extra("id_token").(string) // a missing token fails as a malformed one
	token, err := found.Verifier(&oidc.Config{ClientID: p.options.ClientID}).Verify(ctx, raw)
	if err == nil && (token.Nonce != attempt.Nonce || token.Subject == "") {
		err = errors.New("the nonce is not this sign-in's, or there is no subject")
	}
	if err != nil {
		p.log.Warn("an ID token was refused", "error", err)
		return sso.Person{}, errInvalidToken
	}
	return p.personOf(ctx, found, token, tokens)
}

var (
	errInvalidToken = fault.New(fault.Unauthenticated,
		"your provider's answer has expired, or is not meant for this server or this sign-in; the server's log says which")
	errCodeRefused   = fault.New(fault.Unauthenticated, "your provider refused this sign-in, which has expired or been used; start again")
	errClientRefused = fault.New(fault.Unavailable, "single sign-on is set up wrongly: the provider refuses this server's client id or secret")
)

func (p *Provider) explainExchange(err error) error {
	failure, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !answered || failure.Response.StatusCode >= http.StatusInternalServerError:
		return p.unavailable(err)
	case failure.ErrorCode == "invalid_client" || failure.ErrorCode == "unauthorized_client":
		return errClientRefused
	}
	return errCodeRefused
}

// Check is for the doctor. It redeems a made-up code, since a provider judges the client before the code.
func (p *Provider) Check(ctx context.Context) error {
	found, err := p.discover(ctx)
	if err != nil {
		return err
	}
	if len(found.ChallengeMethods) > 0 && !slices.Contains(found.ChallengeMethods, "S256") {
		return errors.New("the provider does not offer PKCE with S256")
	}
	_, err = p.config(found).Exchange(oidc.ClientContext(ctx, p.client), "signpost-doctor", oauth2.VerifierOption(oauth2.GenerateVerifier()))
	if err == nil || errors.Is(p.explainExchange(err), errCodeRefused) {
		return nil
	}
	return p.explainExchange(err)
}
